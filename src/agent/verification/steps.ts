// Reads a check, with the scripts that it calls, for the programs that it is made of.
// It follows what is written out. A task runner such as turbo, or a shell script's file, is one step.
import { z } from 'zod';
import { quoted } from '../../base/quoting';
import { joinPath, nameOf, parentOf } from '../../fs/paths';
import { globMatcher } from '../../fs/glob';
import { textAt, type Snapshot } from '../../fs/snapshot';
import {
  parse,
  type CommandNode,
  type StatementNode,
  type WordPart,
} from '../gate/classify/syntax';
import { manifestsOf, type Manifest } from './declared';

export interface Step {
  /** The program and its arguments, without wrappers such as `npx` or `c8`. */
  readonly argv: readonly string[];
  /** The command with those wrappers, which may hold a threshold. */
  readonly line: string;
  /** The test runner that it is, if it is one whose summary we can read. */
  readonly runner?: string;
  /** The option with which it runs only some of the tests. */
  readonly filter?: string;
  /** It can fail without failing the check, as before `|| true`, a `;` or a pipe. */
  readonly isIgnored: boolean;
  /** It is in a branch that need not be taken. */
  readonly isOptional: boolean;
}

/** Each runner, and its options that choose among the tests. */
const RUNNERS = new Map([
  ['node --test', /^--test-(name-pattern|skip-pattern|only|shard)$/],
  ['mocha', /^(-g|--grep|-f|--fgrep)$/],
  [
    'jest',
    /^(-t|-o|-f|--(testNamePattern|only\w+|changedSince|lastCommit|findRelatedTests|shard))$/,
  ],
  ['vitest', /^(-t|--testNamePattern|--changed|--shard|related)$/],
  ['ava', /^(-m|--match)$/],
  ['tap', /^(-g|--grep|-O|--only|--changed)$/],
  ['jasmine', /^--filter$/],
  ['qunit', /^(-f|--filter|-m|--module)$/],
  ['lab', /^(-g|--grep|-i|--id)$/],
  ['pytest', /^(-k|-m|--(lf|last-failed|deselect|ignore|ignore-glob|co|collect-only))$/],
  ['unittest', /^-k$/],
  ['tape', null],
  ['uvu', null],
]);

const CLIENTS = /^(npm|pnpm|yarn)$/;
const SCRIPT_LISTS = /^(run-[sp]|npm-run-all2?)$/;
const WRAPPERS =
  /^(npx|uv|coverage|c8|nyc|istanbul|env|cross-env|dotenv|env-cmd|time|timeout|exec)$/;
const ALL_WORKSPACES = /^(-ws|--workspaces|-r|--recursive)$/;
const ELSEWHERE = /^(-w|-C|-F|--(workspace|prefix|filter|dir|cwd))(=|$)/;

/** Whether these fail says nothing of the code. */
const CHORES =
  /^(\[|:|cat|cd|chmod|clear|command|cp|echo|exit|export|false|ln|ls|mkdir|mv|printf|pwd|rimraf|rm|set|sleep|tee|test|touch|true|type|unset|which)$/;
/** These read a runner's TAP from a pipe, and fail if it shows a failure. */
const TAP_REPORTERS = /^(tap-\w+|faucet|tnyan)$/;
const FAILS = /^(false$|exit(?! 0$))/;

/** Scripts can call each other without end, and one script can call many. */
const MAX_SCRIPTS = 500;

/** Where a command stands in the check. */
interface Place extends Pick<Step, 'isIgnored' | 'isOptional'> {
  readonly folder: string;
  /** The words of the wrappers around it. */
  readonly wrappers: readonly string[];
}

export async function stepsOf(command: string, snapshot: Snapshot): Promise<Step[]> {
  const manifests = await manifestsOf(snapshot);
  const reader = new StepReader(manifests, await workspacesAmong(manifests, snapshot));
  reader.line(command, { folder: '', wrappers: [], isIgnored: false, isOptional: false });
  return reader.steps;
}

async function workspacesAmong(
  manifests: ReadonlyMap<string, Manifest>,
  snapshot: Snapshot,
): Promise<string[]> {
  const globs = [...(manifests.get('')?.workspaces ?? []), ...(await pnpmWorkspacesOf(snapshot))];
  const holds = (folder: string, sign: string): boolean =>
    globs.some(
      (glob) =>
        glob.startsWith(sign) &&
        globMatcher(`/${glob.slice(sign.length).replace(/^\.\//, '')}`)(folder),
    );
  return [...manifests.keys()].filter((folder) => holds(folder, '') && !holds(folder, '!'));
}

async function pnpmWorkspacesOf(snapshot: Snapshot): Promise<string[]> {
  const text = await textAt(snapshot, 'pnpm-workspace.yaml');
  if (text === null) return [];
  const { parseDocument } = await import('yaml');
  const settings: unknown = parseDocument(text, { schema: 'failsafe' }).toJS();
  const { data } = z.object({ packages: z.array(z.string()) }).safeParse(settings);
  return data?.packages ?? [];
}

class StepReader {
  readonly steps: Step[] = [];
  private scriptsRead = 0;

  constructor(
    private readonly manifests: ReadonlyMap<string, Manifest>,
    private readonly workspaces: readonly string[],
  ) {}

  line(text: string, place: Place): void {
    let statements;
    try {
      ({ statements } = parse(text));
    } catch {
      // The shell will refuse it too, and the check fails.
      return;
    }
    this.statements(statements, place, text);
  }

  private statements(all: readonly StatementNode[], outer: Place, source: string): void {
    const keepsStatus = /\bset +-\w*e|\$\?/.test(source);
    let { folder } = outer;
    for (const statement of all) {
      const isPassedOver = statement.background || (statement !== all.at(-1) && !keepsStatus);
      for (const [index, { commands, negated }] of statement.pipelines.entries()) {
        const isIgnored =
          outer.isIgnored || isPassedOver || (!negated && hasFallback(statement, index));
        for (const [stage, command] of commands.entries()) {
          const readers = commands.slice(stage + 1).map((each) => wordsOf(each)[0] ?? '');
          const isPiped =
            !source.includes('pipefail') && !readers.every((name) => TAP_REPORTERS.test(name));
          this.command(command, { ...outer, folder, isIgnored: isIgnored || isPiped }, source);
          const [name, target = ''] = wordsOf(command);
          if (name === 'cd') folder = target.split('/').reduce(into, folder);
        }
      }
    }
  }

  private command(node: CommandNode, place: Place, source: string): void {
    const unless = (isKept: boolean): Place => (isKept ? place : { ...place, isIgnored: true });
    if (node.type === 'SimpleCommand') {
      const words = wordsOf(node);
      const argv = unwrapped(words);
      this.program(argv, {
        ...place,
        wrappers: [...place.wrappers, ...words.slice(0, -argv.length)],
      });
    } else if (node.type === 'Subshell' || node.type === 'Group') {
      this.statements(node.body, place, source);
    } else if (node.type === 'For' || node.type === 'While') {
      // A loop has the status of its last round.
      this.statements(node.body, unless(/\bset +-\w*e|\|\| *exit\b/.test(source)), source);
    } else if (node.type === 'If') {
      const otherwise = node.elseBody ?? [];
      for (const { condition } of node.clauses) {
        this.statements(condition, unless(FAILS.test(lastCommandOf(otherwise))), source);
      }
      for (const body of [...node.clauses.map((clause) => clause.body), otherwise]) {
        this.statements(body, { ...place, isOptional: true }, source);
      }
    }
  }

  private program(argv: readonly string[], place: Place): void {
    const [name = '', ...args] = argv;
    if (name === '' || CHORES.test(name) || TAP_REPORTERS.test(name)) return;
    if (/^(ba)?sh$/.test(name) && args[0] === '-c') this.line(args[1] ?? '', place);
    else if (SCRIPT_LISTS.test(name)) this.followList(args, place);
    else if (!CLIENTS.test(name) || !this.followClient(name, args, place)) this.add(argv, place);
  }

  private add(argv: readonly string[], { wrappers, isIgnored, isOptional }: Place): void {
    const [name = '', ...args] = argv;
    const runner = /^(node|tsx)$/.test(name) && args.includes('--test') ? 'node --test' : name;
    const filter = args
      .map((arg) => arg.replace(/=.*/s, ''))
      .find((option) => RUNNERS.get(runner)?.test(option));
    this.steps.push({
      argv,
      line: [...wrappers, ...argv].join(' '),
      isIgnored,
      isOptional,
      ...(RUNNERS.has(runner) && { runner, filter }),
    });
  }

  /** Gives whether this call of a package manager could be followed. */
  private followClient(client: string, args: readonly string[], place: Place): boolean {
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    const own = args.slice(0, end);
    if (own.some((arg) => ELSEWHERE.test(arg))) return false;
    const words = own.filter((arg) => !arg.startsWith('-'));
    const [first = '', second = ''] = words;
    const name = /^run(-script)?$/.test(first) ? second : first === 't' ? 'test' : first;
    // npm keeps the options before `--` for itself.
    const passed = client === 'npm' ? args.slice(end + 1) : args.slice(args.indexOf(name) + 1);
    const folders = own.some((arg) => ALL_WORKSPACES.test(arg)) ? this.workspaces : [place.folder];
    const having = folders.filter((folder) => this.manifests.get(folder)?.scripts[name]);
    for (const folder of having) this.script(name, passed, { ...place, folder });
    if (having.length > 0) return true;

    // As in `yarn jest` and `npm exec -- jest`.
    const isExec = /^(exec|dlx|x)$/.test(first);
    if (!isExec && (client === 'npm' || !RUNNERS.has(name))) return false;
    this.program(unwrapped(['npx', ...args]), place);
    return true;
  }

  private followList(patterns: readonly string[], place: Place): void {
    const asPath = (name: string): string => name.replaceAll(':', '/');
    const names = Object.keys(this.manifests.get(place.folder)?.scripts ?? {});
    for (const pattern of patterns.filter((word) => /^[^-]/.test(word))) {
      const matches = globMatcher(`/${asPath(pattern)}`);
      for (const name of names) if (matches(asPath(name))) this.script(name, [], place);
    }
  }

  private script(name: string, args: readonly string[], place: Place): void {
    const scripts = this.manifests.get(place.folder)?.scripts ?? {};
    for (const each of [`pre${name}`, name, `post${name}`]) {
      const text = scripts[each];
      if (text && this.scriptsRead++ < MAX_SCRIPTS)
        this.line(each === name ? [text, ...args.map(quoted)].join(' ') : text, place);
    }
  }
}

function into(folder: string, name: string): string {
  if (name === '..') return parentOf(folder);
  return name === '.' || name === '' ? folder : joinPath(folder, name);
}

/** Whether a later `||` can turn the failure of this pipeline into a success. */
function hasFallback({ operators, pipelines }: StatementNode, index: number): boolean {
  const fallback = pipelines[operators.indexOf('||', index) + 1]?.commands.at(-1);
  if (!operators.includes('||', index) || !fallback) return false;
  const last =
    fallback.type === 'Group' || fallback.type === 'Subshell'
      ? lastCommandOf(fallback.body)
      : wordsOf(fallback).join(' ');
  return !FAILS.test(last);
}

function lastCommandOf(statements: readonly StatementNode[]): string {
  const command = statements.at(-1)?.pipelines.at(-1)?.commands.at(-1);
  return command ? wordsOf(command).join(' ') : '';
}

function wordsOf(node: CommandNode): string[] {
  if (node.type !== 'SimpleCommand' || !node.name) return [];
  return [node.name, ...node.args].map(({ parts }) => parts.map(textOf).join(''));
}

function textOf(part: WordPart): string {
  if (part.type === 'DoubleQuoted') return part.parts.map(textOf).join('');
  if (part.type === 'Glob') return part.pattern;
  return 'value' in part ? part.value : '…';
}

/** `c8 --100 node node_modules/mocha/bin/_mocha.js a.js` comes to `mocha a.js`. */
function unwrapped([first = '', ...args]: readonly string[]): string[] {
  const programOf = (word: string): string => nameOf(word).replace(/^_|\.[cm]?js$|@.*/g, '');
  const isKnown = (name: string): boolean =>
    RUNNERS.has(name) || /^(node|tsx)$/.test(name) || CLIENTS.test(name) || SCRIPT_LISTS.test(name);
  const name = programOf(first);
  const [option, module = ''] = args;
  if (/^python[\d.]*$/.test(name) && option === '-m' && RUNNERS.has(module)) return args.slice(1);
  const inner = args.findIndex(
    (word) =>
      isKnown(programOf(word)) &&
      (WRAPPERS.test(name) || (name === 'node' && word.includes('node_modules/'))),
  );
  return inner < 0 ? [isKnown(name) ? name : first, ...args] : unwrapped(args.slice(inner));
}
