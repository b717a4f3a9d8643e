// What one call may see of the project's secrets: the files that it asks for, and its result.
import { coveredBy } from '../../fs/glob';
import { isWithin, joinPath, nameOf, PROJECT_ROOT } from '../../fs/paths';
import { pathIfAny } from '../../fs/resolve';
import type { Snapshot } from '../../fs/snapshot';
import { lookup } from '../../fs/tree';
import type { SessionEvent } from '../../session/events';
import type { Secret } from '../../settings/private/secret-values';
import type { Result } from '../pipeline/result';
import { MASK, type ProjectSecrets } from './project-secrets';

/** They show or load the files that they are given, so a line's first card can ask about those. */
const READERS =
  /^(cat|tac|nl|head|tail|[ef]?grep|rg|sed|awk|cut|sort|jq|diff|base64|xxd|od|source|\.)$/;
/** Git can show a file of secrets that the project no longer has. */
const FORMER_FILES = '{*.env*,.dev.vars*,id_*}';

const MASKED_NOTE =
  '[Secret values are masked for you. The files and the programs have the real ones.]';

export class CallSecrets {
  /** The files of secrets that the gate was asked about, and those that it let through. */
  private readonly asked = new Set<string>();
  private readonly allowed = new Set<string>();
  /** Every word of the call's line, as written and as expanded, with the folder that it is in. */
  private readonly words: (readonly [cwd: string, word: string])[] = [];
  private runsGit = false;

  constructor(
    readonly project: ProjectSecrets,
    private readonly branch: Snapshot,
  ) {}

  /** Those of the paths that the gate must be asked about. */
  among(paths: Iterable<string>): string[] {
    const found = [...paths].filter(
      (path) => this.project.files.has(path) && lookup(this.branch.tree, path)?.kind === 'file',
    );
    for (const path of found) this.asked.add(path);
    return found;
  }

  allow(paths: readonly string[]): void {
    for (const path of paths) this.allowed.add(path);
  }

  /** Rejects if the model is about to pass a mask off as the value that it stands for. */
  async refuseMasks(input: unknown): Promise<void> {
    const mask = MASK.exec(JSON.stringify(input));
    if (!mask) return;
    await this.project.learn(this.branch);
    if (this.project.files.paths.length === 0) return;
    throw new Error(
      `Refused: ${mask[0]} only stands for a secret that is hidden from you, and would take its place. Nothing was done. Edit around it, have the program read the variable, or read its file, which asks the user.`,
    );
  }

  /** The files of secrets that a line is sure to read, before it runs. */
  readBy(line: string, cwd: string, commands: readonly (readonly string[])[]): string[] {
    for (const word of line.split(/[\s"'`;&|<>()=]+/)) this.words.push([cwd, word]);
    const operands = commands.flatMap(([program = '', ...rest]) =>
      READERS.test(program) ? rest : [],
    );
    return this.among(operands.map((word) => this.pathOf(cwd, word)));
  }

  /** Globs for the paths that a running line must tell of. */
  guardedIn(line: string): string[] {
    const known = this.project.files.paths.map(
      (path) => `/${path.replace(/[*?[\]{}!+@\\]/g, '\\$&')}`,
    );
    return /\bgit\b/.test(line) ? [...known, FORMER_FILES] : known;
  }

  noteCommand(argv: readonly string[], cwd: string): void {
    this.runsGit ||= argv[0] === 'git';
    for (const word of argv) this.words.push([cwd, word]);
  }

  /**
   * Whether a running line's read of a path must be asked about. One that only passes through a file
   * of secrets, as `grep -r` and `tar` do, is masked as a program is. Git always asks, since it shows
   * old versions, whose values no mask knows.
   */
  reached(path: string): string[] {
    if (!this.project.files.has(path)) return [];
    const isNamed = ([cwd, word]: readonly [string, string]): boolean =>
      nameOf(word) === nameOf(path) || this.pathOf(cwd, word) === path;
    if (!this.runsGit && !this.words.some(isNamed)) return [];
    this.asked.add(path);
    return [path];
  }

  /**
   * The result as the model may have it.
   *
   * @param told The conversation so far. To mask a value that the model has had would hide nothing.
   * @param guarded Globs for the files under a rule, which keeps even their names from the model.
   */
  async screen(
    result: Result,
    told: () => readonly SessionEvent[],
    guarded: readonly string[],
  ): Promise<Result> {
    const { project } = this;
    await project.learn(this.branch);
    // The rehearsal for a card reads what the card asks about, whatever the answer then is.
    if (result.outcome === 'denied') this.allowed.clear();
    const allowed = [...this.allowed].flatMap((path) => project.files.secretsIn(path));
    const verdicts = new Map(allowed.map(({ value }) => [value, true]));
    const isShown = ({ value }: Secret): boolean => {
      const verdict = verdicts.get(value) ?? told().some((event) => this.tells(event, value));
      verdicts.set(value, verdict);
      return verdict;
    };
    const text = project.mask(result.text, isShown);
    const isRuled = coveredBy(guarded);
    const refused = [...this.asked].filter((path) => !this.allowed.has(path) && !isRuled(path));
    const notes = [
      ...(MASK.test(text) && project.files.paths.length > 0 ? [MASKED_NOTE] : []),
      ...refused.flatMap((path) => {
        const names = project.files.namesIn(path);
        return names.length > 0 ? `[${path} sets: ${names.join(', ')}.]` : [];
      }),
    ];
    return { ...result, text: [text, ...notes].join('\n') };
  }

  private tells(event: SessionEvent, value: string): boolean {
    if (!['user-message', 'steering', 'reply', 'tool-result'].includes(event.type)) return false;
    const calls = event.type === 'reply' ? event.calls.map((call) => call.arguments) : [];
    const text = ['text' in event ? event.text : '', ...calls].join('\n');
    const { mask } = this.project.files;
    return (
      text.includes(value) && mask.matchesIn(text).some(({ secret }) => secret.value === value)
    );
  }

  private pathOf(cwd: string, word: string): string {
    const written = isWithin(word, PROJECT_ROOT) ? word : joinPath(cwd, word);
    return pathIfAny(this.branch.tree, written) ?? '';
  }
}
