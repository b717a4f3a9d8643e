import { isWithin } from '../../fs/paths';
import { fatal } from '../errors';
import type { Oid } from '../version';
import type { GitFolder } from './folder';

export const BRANCHES = 'refs/heads/';
export const TAGS = 'refs/tags/';
export const REMOTES = 'refs/remotes/';

const SYMBOLIC = 'ref: ';
const HEADS = [
  'HEAD',
  ...['ORIG', 'MERGE', 'FETCH', 'CHERRY_PICK', 'REVERT', 'REBASE'].map((kind) => `${kind}_HEAD`),
];
const MAX_SYMBOLIC_DEPTH = 5;
const BAD_NAME =
  /^[-./]|[./]$|\.\.|\/[./]|@\{|\.lock(\/|$)|[^!-~\u0080-\uffff]|[~^:?*[\\]|^(@|HEAD|)$/;

export const isValidName = (name: string): boolean => !BAD_NAME.test(name);

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads\/|tags\/|remotes\/)?/, '');
}

/** Branches, tags and `HEAD`, by their full names. */
export class Refs {
  private readonly values = new Map<string, string>();
  private packed = '';

  constructor(private readonly folder: GitFolder) {}

  async load(): Promise<void> {
    const { folder, values } = this;
    values.clear();
    this.packed = (await folder.text('packed-refs')) ?? '';
    for (const [, oid = '', name = ''] of this.packed.matchAll(/^(\w{40}) (\S+)/gm)) {
      values.set(name, oid);
    }
    for (const name of [...HEADS, ...folder.filesIn('refs')]) {
      const value = (await folder.text(name))?.match(/^(ref: \S+|\w{40})/)?.[0];
      if (value) values.set(name, value);
    }
  }

  /** The commit that is checked out. A new repository has none. */
  get head(): Oid | undefined {
    return this.get('HEAD');
  }

  /** The short name of the branch that is checked out, unless `HEAD` is detached. */
  get branch(): string | undefined {
    return this.targetOf('HEAD')?.slice(BRANCHES.length);
  }

  get(name: string, depth = 0): Oid | undefined {
    const target = this.targetOf(name);
    if (target === undefined) return this.values.get(name);
    return depth < MAX_SYMBOLIC_DEPTH ? this.get(target, depth + 1) : undefined;
  }

  /** What a symbolic ref points at. */
  targetOf(name: string): string | undefined {
    const value = this.values.get(name);
    return value?.startsWith(SYMBOLIC) ? value.slice(SYMBOLIC.length) : undefined;
  }

  /** The full name that a short one means. */
  expand(name: string): string | undefined {
    const places = ['', 'refs/', TAGS, BRANCHES, REMOTES].map((prefix) => prefix + name);
    return [...places, `${REMOTES}${name}/HEAD`].find((ref) => this.get(ref));
  }

  list(prefix: string): { ref: string; oid: Oid }[] {
    const names = [...this.values.keys()].filter((ref) => ref.startsWith(prefix)).sort();
    return names.flatMap((ref) => {
      const oid = this.get(ref);
      return oid ? [{ ref, oid }] : [];
    });
  }

  set(name: string, value: Oid): void {
    const names = this.values.has(name) ? [] : [...this.values.keys()];
    const other = names.find((ref) => isWithin(ref, name) || isWithin(name, ref));
    if (other) throw fatal(`cannot lock ref '${name}': '${other}' exists; cannot create '${name}'`);
    this.folder.write(name, `${value}\n`);
    this.values.set(name, value);
  }

  point(name: string, target: string): void {
    this.set(name, SYMBOLIC + target);
  }

  delete(name: string): void {
    this.values.delete(name);
    this.folder.delete(name);
    this.folder.delete(`logs/${name}`);
    const packed = this.packed.replace(/^\w{40} (\S+)\n(\^.*\n)?/gm, (lines, ref) =>
      ref === name ? '' : lines,
    );
    if (packed !== this.packed) this.folder.write('packed-refs', (this.packed = packed));
  }
}
