import { Slices } from '../base/slices';
import { resolve } from 'pathe';
import { diffTrees } from '../fs/change-set';
import { messageOf } from '../base/errors';
import type { Bytes } from '../base/hash';
import { PROJECT_ROOT } from '../fs/paths';
import type { Tree } from '../fs/tree';
import { fromRaw, toBytes } from './bytes';
import { assertChangeable } from './checkout/support';
import { now, parseDate } from './dates';
import { fatal } from './errors';
import type { GitHost } from './host';
import type { Given } from './options';
import { quoteName } from './patch/names';
import { Pathspec, relativePath } from './pathspec';
import { Repository } from './repository';
import type { Setting } from './store/config';
import type { Person } from './store/objects';
import { readReflog, stampOf, writeReflog } from './store/reflog';
import type { Oid } from './version';

export interface Subcommand {
  /** As `Given` reads them. Any other is an error. */
  readonly options: string;
  /** Whether it also runs where there is no repository. */
  readonly standsAlone?: true;
  run(git: Git, given: Given): Promise<void> | void;
}

type Role = 'author' | 'committer';

/** One run of `git`: the repository, and where and for whom the command works on it. */
export class Git extends Repository {
  /** From the project's root. */
  readonly cwd: string;
  exitCode = 0;
  /** Drops what `say` and `note` are given. */
  isQuiet = false;
  /** Output waits for `save`, so that nothing is reported that did not happen. */
  private readonly unsaid: ['stdout' | 'stderr', Bytes][] = [];
  private savedFolder: Tree;
  private readonly slices = new Slices();

  constructor(
    readonly host: GitHost,
    overrides: readonly Setting[],
  ) {
    super(host, overrides);
    this.cwd = host.cwd.slice(PROJECT_ROOT.length + 1);
    this.savedFolder = this.folder.tree;
  }

  print(text: string): void {
    this.unsaid.push(['stdout', toBytes(text)]);
  }

  printRaw(raw: string): void {
    this.unsaid.push(['stdout', fromRaw(raw)]);
  }

  /** A line on standard output. */
  say(line: string): void {
    if (!this.isQuiet) this.print(`${line}\n`);
  }

  /** A line on standard error. */
  note(line: string): void {
    if (!this.isQuiet) this.warn(line);
  }

  warn(line: string): void {
    this.unsaid.push(['stderr', toBytes(`${line}\n`)]);
  }

  /** Runs a step of a command without what it would say on its own. */
  async quietly<Result>(step: () => Promise<Result> | Result): Promise<Result> {
    const { isQuiet } = this;
    this.isQuiet = true;
    const result = await step();
    this.isQuiet = isQuiet;
    return result;
  }

  async save(): Promise<void> {
    this.host.signal.throwIfAborted();
    await this.flush(this.host.signal);
    const changes = diffTrees(this.savedFolder, this.folder.tree);
    const { contents } = this.folder.changeSet();
    const files = this.worktree.takeChanges();
    // The config may always change, since that can lift a refusal.
    if (files.changes.length > 0 || changes.some(({ path }) => path !== 'config')) {
      assertChangeable(this);
    }
    await this.host.save(files, { changes, contents });
    this.savedFolder = this.folder.tree;
    for (const [stream, bytes] of this.unsaid.splice(0)) this.host.print(stream, bytes);
  }

  /** Call it in any loop that may be long. */
  async pause(): Promise<void> {
    if (!this.slices.isSpent) return;
    await this.slices.next();
    this.host.signal.throwIfAborted();
  }

  pathspec(words: readonly string[]): Pathspec {
    return new Pathspec(words, this.cwd);
  }

  /** A path from the root as the user would write it here. */
  shown(path: string): string {
    return this.quoted(relativePath(path, this.cwd));
  }

  quoted(path: string): string {
    const isPlain = this.config.flag('core.quotepath') === false && !/["\\\t\n]/.test(path);
    return isPlain ? path : quoteName(path);
  }

  /** A file that an argument names. `-` is standard input. */
  async readArgument(name: string): Promise<Bytes> {
    if (name === '-') return this.host.stdin;
    return this.host.readFile(resolve(this.host.cwd, name)).catch((error: unknown) => {
      throw fatal(`could not read '${name}': ${messageOf(error)}`);
    });
  }

  /** Whether a path's content may be shown. If not, the command says why, and goes on to fail. */
  async mayShow(path: string): Promise<boolean> {
    try {
      await this.host.beforeReading(path);
      return true;
    } catch (error) {
      this.warn(`error: ${path} is left out: ${messageOf(error)}`);
      this.exitCode = 1;
      return false;
    }
  }

  /** Who makes a commit, and when. The user is asked if that is not yet known. */
  async person(role: Role): Promise<Person> {
    const isKnown = ({ name, email }: Person): boolean => name !== '' && email !== '';
    if (!isKnown(this.knownPerson(role))) {
      this.host.beforeChanging();
      await this.host.user.ask({ kind: 'identity' }, this.host.signal);
    }
    const person = this.knownPerson(role);
    if (isKnown(person)) return person;
    throw fatal(
      'a commit needs a name and an email, and the user gave none. They can add them in Settings.',
    );
  }

  /** Moves the branch that is checked out, or a detached `HEAD`. */
  async advance(oid: Oid, reason: string): Promise<void> {
    if (oid === this.refs.head) return;
    this.refs.set(this.refs.targetOf('HEAD') ?? 'HEAD', oid);
    await this.record('HEAD', oid, reason);
  }

  /** `from` is needed only by a log's first line. */
  async record(ref: string, oid: Oid, reason: string, from?: Oid): Promise<void> {
    const move = { oid, from, reason, stamp: stampOf(this.knownPerson('committer')) };
    writeReflog(this.folder, ref, [move, ...(await readReflog(this.folder, ref))]);
  }

  /** Its name and email may be empty. */
  knownPerson(role: Role): Person {
    const { env, user } = this.host;
    const prefix = `GIT_${role.toUpperCase()}_`;
    const field = (name: 'name' | 'email'): string => {
      const value = env[prefix + name.toUpperCase()] ?? this.config.get(`user.${name}`);
      return (value ?? user.settings().identity?.[name] ?? '').replace(/[<>\n]/g, '').trim();
    };
    const date = env[`${prefix}DATE`];
    return { name: field('name'), email: field('email'), ...(date ? parseDate(date) : now()) };
  }
}
