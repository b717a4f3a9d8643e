import { GitError } from '../errors';
import type { GitFolder } from './folder';

export type Setting = readonly [key: string, value: string];

const HEADER = /^\s*\[([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\]/;
const ASSIGNMENT = /^\s*([a-z][a-z\d-]*)\s*(?:=(.*))?/i;
const KEY = /^([a-z\d-]+)\.(?:(.*)\.)?([a-z][a-z\d-]*)$/i;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', b: '\b' };

/** `.git/config`. isomorphic-git can get and set a key, but cannot list or rename. */
export class Config {
  private stored: Setting[] = [];
  /** Where a sparse checkout keeps its settings. They are never written. */
  private ofWorktree: Setting[] = [];

  /** `overrides` are those of `git -c`. They are never written. */
  constructor(
    private readonly folder: GitFolder,
    private readonly overrides: readonly Setting[],
  ) {}

  async load(): Promise<void> {
    this.stored = parseConfig((await this.folder.text('config')) ?? '');
    const own =
      this.flag('extensions.worktreeConfig') && (await this.folder.text('config.worktree'));
    this.ofWorktree = parseConfig(own || '');
  }

  get all(): Setting[] {
    return [...this.stored, ...this.ofWorktree, ...this.overrides];
  }

  get ignoresCase(): boolean {
    return this.flag('core.ignoreCase') ?? false;
  }

  getAll(key: string): string[] {
    const wanted = normalKey(key);
    return this.all.filter(([name]) => name === wanted).map(([, value]) => value);
  }

  get(key: string): string | undefined {
    return this.getAll(key).at(-1);
  }

  flag(key: string): boolean | undefined {
    const value = this.get(key);
    return value === undefined ? undefined : /^(true|yes|on|1)$/i.test(value);
  }

  /** With no values, the key is removed. */
  set(key: string, ...values: string[]): void {
    const wanted = normalKey(key);
    const at = this.stored.findIndex(([name]) => name === wanted);
    const others = this.stored.filter(([name]) => name !== wanted);
    const added = values.map((value): Setting => [wanted, value]);
    this.save(others.toSpliced(at < 0 ? others.length : at, 0, ...added));
  }

  /** With no new name, the section is removed. */
  moveSection(from: string, to?: string): void {
    this.save(
      this.stored.flatMap(([key, value]): Setting[] => {
        if (key.slice(0, key.lastIndexOf('.')) !== from) return [[key, value]];
        return to ? [[to + key.slice(from.length), value]] : [];
      }),
    );
  }

  private save(settings: Setting[]): void {
    if (JSON.stringify(settings) === JSON.stringify(this.stored)) return;
    this.stored = settings;
    const sections = new Map<string, string>();
    for (const [key, value] of settings) {
      const [, section = '', subsection, name = ''] = KEY.exec(key) ?? [];
      const header = `[${section}${subsection ? ` "${escape(subsection)}"` : ''}]\n`;
      const written = /^\s|[#;]|\s$/.test(value) ? `"${escape(value)}"` : escape(value);
      sections.set(header, `${sections.get(header) ?? header}\t${name} = ${written}\n`);
    }
    this.folder.write('config', [...sections.values()].join(''));
  }
}

export function parseConfig(text: string): Setting[] {
  const settings: Setting[] = [];
  let section = '';
  for (const line of text.replace(/\\\r?\n/g, '').split(/\r?\n/)) {
    const [header = '', name, subsection] = HEADER.exec(line) ?? [];
    if (name) section = name.toLowerCase() + (subsection ? `.${unescape(subsection)}` : '');
    const [, key, value = 'true'] = ASSIGNMENT.exec(line.slice(header.length)) ?? [];
    if (key && section) settings.push([`${section}.${key.toLowerCase()}`, parseValue(value)]);
  }
  return settings;
}

/** Only the middle of a key is case-sensitive. */
export function normalKey(key: string): string {
  const [, section, subsection, name] = KEY.exec(key) ?? [];
  if (!section || !name) throw new GitError(`error: invalid key: ${key}`);
  return [section.toLowerCase(), subsection, name.toLowerCase()].filter(Boolean).join('.');
}

function parseValue(written: string): string {
  const beforeComment = /^(?:"(?:[^"\\]|\\.)*"|[^"#;\\]|\\.)*/.exec(written)?.[0] ?? '';
  return unescape(beforeComment.trim());
}

function unescape(text: string): string {
  return text.replace(
    /\\(.)|"/g,
    (_, letter?: string) => (letter && ESCAPES[letter]) ?? letter ?? '',
  );
}

function escape(text: string): string {
  return text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
}
