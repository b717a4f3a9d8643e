import { joinPath, parentOf } from '../../fs/paths';
import { toBytes, toRaw } from '../bytes';
import { unquoteName } from '../patch/names';
import { linesIn, pathTest, type PathTest } from './path-patterns';

/** `text` gives `true`, `-text` gives `false`, and `eol=lf` gives `'lf'`. */
export type PathAttributes = ReadonlyMap<string, string | boolean>;

interface Line {
  readonly matches: PathTest;
  readonly words: readonly string[];
}

export const ATTRIBUTES_FILE = '.gitattributes';

const LINE = /^\s*("(?:[^"\\]|\\.)*"|[^\s#!]\S*)(.*)/;
const MACRO = '[attr]';

/** What the `.gitattributes` of every folder, and `.git/info/attributes`, say of a file. */
export class Attributes {
  private readonly macros = new Map([['binary', ['-diff', '-merge', '-text']]]);
  private readonly folders = new Map<string, Promise<Line[]>>();
  private readonly overriding: readonly Line[];

  constructor(
    private readonly read: (path: string) => Promise<string>,
    overriding: string,
    private readonly ignoresCase: boolean,
  ) {
    this.overriding = this.parse(overriding, '');
  }

  async of(path: string): Promise<PathAttributes> {
    const found = new Map<string, string | boolean>();
    const apply = (word: string, within: readonly string[]): void => {
      const [, sign, name = '', value] = /^([-!]?)([^=]*)(?:=(.*))?/.exec(word) ?? [];
      if (sign === '!') found.delete(name);
      else found.set(name, sign === '-' ? false : (value ?? true));
      if (word !== name || within.includes(name)) return;
      for (const inner of this.macros.get(name) ?? []) apply(inner, [...within, name]);
    };
    for (const { matches, words } of [
      ...(await this.linesFor(parentOf(path))),
      ...this.overriding,
    ]) {
      if (matches(path, false)) for (const word of words) apply(word, []);
    }
    return found;
  }

  /** The outermost first, so that a nearer line overrides it. */
  private linesFor(folder: string): Promise<Line[]> {
    const load = async (): Promise<Line[]> => [
      ...(folder ? await this.linesFor(parentOf(folder)) : []),
      ...this.parse(await this.read(joinPath(folder, ATTRIBUTES_FILE)), folder),
    ];
    const lines = this.folders.get(folder) ?? load();
    this.folders.set(folder, lines);
    return lines;
  }

  private parse(text: string, folder: string): Line[] {
    return linesIn(text).flatMap((line) => {
      const [, pattern, rest = ''] = LINE.exec(line) ?? [];
      if (pattern === undefined) return [];
      const words = rest.split(/\s+/).filter(Boolean);
      if (pattern.startsWith(MACRO)) {
        if (folder === '') this.macros.set(pattern.slice(MACRO.length), words);
        return [];
      }
      const glob = unquoteName(toRaw(toBytes(pattern)));
      return { matches: pathTest(glob, folder, this.ignoresCase), words };
    });
  }
}
