import { linesOf } from '../bytes';
import { GitError } from '../errors';
import { unquoteName } from './names';

export interface Hunk {
  /** Line numbers, from 1. */
  readonly oldStart: number;
  readonly newStart: number;
  /** Raw, each with its mark and its newline. */
  readonly lines: readonly string[];
}

export interface BinaryBlock {
  readonly kind: string;
  readonly lines: readonly string[];
}

/** What a patch does to one file. A path is `null` on the side where there is no file. */
export interface FilePatch {
  from: string | null;
  to: string | null;
  oldMode?: number;
  newMode?: number;
  oldOid?: string;
  newOid?: string;
  isCopy?: boolean;
  /** Its paths start at the repository's root, and not at the current folder. */
  isRooted?: boolean;
  hunks: Hunk[];
  /** Forward, then backward. Empty if the patch only says that the files differ. */
  binary?: BinaryBlock[];
}

export interface ParseOptions {
  /** How many folders to take off the start of each path. */
  readonly strip: number;
  /** Whether to pass over the counts in hunk headers, which patches written by hand get wrong. */
  readonly recount: boolean;
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** Reads git's patches and plain unified diffs, raw. Text between them is passed over. */
export function parsePatch(raw: string, options: ParseOptions): FilePatch[] {
  return new PatchReader(linesOf(raw), options).read();
}

class PatchReader {
  private at = 0;

  constructor(
    private readonly lines: readonly string[],
    private readonly options: ParseOptions,
  ) {}

  read(): FilePatch[] {
    const patches: FilePatch[] = [];
    while (this.at < this.lines.length) {
      if (this.line.startsWith('diff --git ') || this.isAtNames) patches.push(this.file());
      else if (HUNK_HEADER.test(this.line)) throw this.corrupt('patch fragment without header');
      else this.at++;
    }
    return patches;
  }

  private get line(): string {
    return this.lines[this.at] ?? '';
  }

  private get isAtNames(): boolean {
    return this.line.startsWith('--- ') && (this.lines[this.at + 1] ?? '').startsWith('+++ ');
  }

  /** Takes the line if it matches, and gives its groups. */
  private take(pattern: RegExp): string[] | null {
    const match = pattern.exec(this.line.replace(/\r?\n$/, ''));
    if (match) this.at++;
    return match?.slice(1) ?? null;
  }

  private file(): FilePatch {
    const patch: FilePatch = { from: null, to: null, hunks: [] };
    const [names] = this.take(/^diff --git (.*)/) ?? [];
    if (names !== undefined) {
      // Unless the file is renamed, which later lines then say, both halves name the same one.
      patch.from = patch.to = this.pathOf(names.slice(0, Math.floor(names.length / 2)), true);
      patch.isRooted = true;
      while (this.header(patch));
    }
    if (this.isAtNames) {
      const [from = '', to = ''] = [
        this.take(/^--- ([^\t]*)/)?.[0],
        this.take(/^\+\+\+ ([^\t]*)/)?.[0],
      ];
      [patch.from, patch.to] = [this.pathOf(from), this.pathOf(to)];
      // `diff old new` changes one file. Only git's own header renames.
      if (!patch.isRooted && patch.from && patch.to) patch.from = patch.to;
      do patch.hunks.push(this.hunk());
      while (this.line.startsWith('@@'));
    } else if (this.take(/^Binary files |^GIT binary patch/)) {
      patch.binary = [this.block(), this.block()].flat();
    }
    return patch;
  }

  private header(patch: FilePatch): boolean {
    const [key, value = ''] =
      this.take(
        /^((?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:\w*similarity )?index) (.*)/,
      ) ?? [];
    if (key === 'old mode' || key === 'deleted file mode') patch.oldMode = parseInt(value, 8);
    if (key === 'new mode' || key === 'new file mode') patch.newMode = parseInt(value, 8);
    if (key === 'new file mode') patch.from = null;
    if (key === 'deleted file mode') patch.to = null;
    if (key?.endsWith(' from')) patch.from = unquoteName(value);
    if (key?.endsWith(' to')) patch.to = unquoteName(value);
    if (key === 'copy to') patch.isCopy = true;
    if (key === 'index') [patch.oldOid, patch.newOid] = value.split(/\.\.| /);
    return key !== undefined;
  }

  private hunk(): Hunk {
    const header = this.take(HUNK_HEADER);
    if (!header) throw this.corrupt('corrupt patch');
    const [oldStart = '', oldCount = '1', newStart = '', newCount = '1'] = header;
    let [old, fresh] = [Number(oldCount), Number(newCount)];
    const lines: string[] = [];
    const isInHunk = (): boolean => /^([ +-]|\r?\n)/.test(this.line);
    while (this.options.recount ? isInHunk() && !this.isAtNames : old > 0 || fresh > 0) {
      if (!isInHunk()) throw this.corrupt('corrupt patch');
      // Editors strip the space from an empty line of context.
      const line = /^\r?\n/.test(this.line) ? ` ${this.line}` : this.line;
      if (!line.startsWith('+')) old--;
      if (!line.startsWith('-')) fresh--;
      this.at++;
      lines.push(this.take(/^\\/) ? line.replace(/\n$/, '') : line.replace(/\n?$/, '\n'));
    }
    // Lines past the counts would be dropped without a word. `-- ` starts an email's signature.
    const hasMore = /^[+-]/.test(this.line) && !this.isAtNames && this.line !== '-- \n';
    if (!this.options.recount && (old < 0 || fresh < 0 || hasMore))
      throw this.corrupt('corrupt patch');
    return { oldStart: Number(oldStart), newStart: Number(newStart), lines };
  }

  private block(): BinaryBlock[] {
    const [kind] = this.take(/^(literal|delta) \d+$/) ?? [];
    if (!kind) return [];
    const lines: string[] = [];
    for (let row = this.take(/^(\S+)$/); row; row = this.take(/^(\S+)$/)) lines.push(...row);
    this.at++;
    return [{ kind, lines }];
  }

  private pathOf(written: string, isGuess = false): string | null {
    if (written === '/dev/null') return null;
    const names = unquoteName(written).split('/');
    const { strip } = this.options;
    if (names.length > strip) return names.slice(strip).join('/');
    if (isGuess || names.length === 1) return names.join('/');
    throw this.corrupt('unable to find filename in patch');
  }

  private corrupt(what: string): GitError {
    const hint =
      what === 'corrupt patch' ? ' If the counts in its @@ lines are wrong, add --recount.' : '';
    return new GitError(`error: ${what} at line ${this.at + 1}.${hint}`, 128);
  }
}
