// The builtins that just-bash lacks, and those that must reach a descriptor.
import type { ExecResult } from 'just-bash/browser';
import { ExitError, parse } from 'patched:just-bash';
import { resolve } from 'pathe';
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { toBytes, toText } from '../../base/utf8';
import { parseOptions } from '../commands/options';
import { formatted } from '../commands/printf';
import { callProgram } from '../commands/runtime-program';
import { CLOSED, readAll } from '../kernel/descriptors';
import { CommandError, needsTimes, unsupported } from '../kernel/errors';
import { findOnPath } from '../kernel/path';
import type { Process } from '../kernel/process';
import { signalNameOf } from '../kernel/signals';
import type { ShellState } from './syntax';

/** What a builtin needs of its shell. */
interface Shell {
  readonly state: ShellState;
  readonly traps: Map<string, string>;
  assign(name: string, value: string): Promise<ExecResult>;
  runExternal(name: string, args: string[]): Promise<ExecResult>;
}

/** just-bash's builtin of the same name, with other arguments or with an input. */
type Original = (args?: string[], stdin?: string) => Promise<ExecResult>;

type Builtin = (process: Process, shell: Shell, original: Original) => Promise<ExecResult>;

const printing = (stdout: string, exitCode = 0): Promise<ExecResult> =>
  Promise.resolve({ stdout, stderr: '', exitCode });

const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** Enough for most lines. What is read beyond one is handed back. */
const READ_AHEAD_BYTES = 512;
const BACKSLASH = 92;

/** As bash reports a `read` that ran out of time. */
const READ_TIMED_OUT = 142;

/** Takes one record off the descriptor, and has just-bash split it into the variables. */
const read: Builtin = async (process, _shell, original) => {
  const options = parseOptions(process, 'r s e a= d= n= N= p= t= u= i=', { inOrder: true });
  const input = process.descriptors.get(Number(options.get('u') ?? 0)) ?? CLOSED;
  const delimiter = toBytes(options.get('d') ?? '\n')[0] ?? 0;
  const count = options.number('N') ?? options.number('n') ?? Infinity;
  const seconds = Number(options.get('t') ?? Infinity);
  if (seconds === 0) throw unsupported('-t 0');

  const taken: Bytes[] = [];
  let [characters, isEscaped] = [0, false];
  /** Where in a chunk the record ends, if it does. */
  function endIn(chunk: Bytes): number | null {
    for (const [index, byte] of chunk.entries()) {
      const startsCharacter = (byte & 0xc0) !== 0x80;
      if (startsCharacter && characters++ === count) return index;
      if (byte === delimiter && !isEscaped && !options.has('N')) return index + 1;
      isEscaped = byte === BACKSLASH && !isEscaped && !options.has('r');
    }
    return characters >= count ? chunk.length : null;
  }

  const timeout = seconds === Infinity ? undefined : AbortSignal.timeout(seconds * 1000);
  for (let end = null; end === null;) {
    const chunk = await process.wait(input.read(READ_AHEAD_BYTES, timeout));
    if (chunk.length === 0 && timeout?.aborted) return printing('', READ_TIMED_OUT);
    end = chunk.length === 0 ? 0 : endIn(chunk);
    taken.push(chunk.subarray(0, end ?? undefined));
    if (end !== null) input.unread(chunk.subarray(end));
  }
  const passed = options.entries.filter(([name]) => 'radnN'.includes(name));
  const args = passed.flatMap(([name, value]) => (name === 'r' ? ['-r'] : [`-${name}`, value]));
  return original([...args, ...options.operands], toText(concatBytes(taken)));
};

const mapfile: Builtin = async (process, _shell, original) => {
  const options = parseOptions(process, 't d= n= O= s= u=', { inOrder: true });
  const input = process.descriptors.get(Number(options.get('u') ?? 0)) ?? CLOSED;
  const passed = options.entries.filter(([name]) => name !== 'u');
  const args = passed.flatMap(([name, value]) => (name === 't' ? ['-t'] : [`-${name}`, value]));
  return original([...args, ...options.operands], toText(await process.wait(readAll(input))));
};

/** A trap on a signal is kept and never runs, as nothing here sends one. */
const trap: Builtin = (process, { traps }) => {
  const options = parseOptions(process, 'p', { inOrder: true });
  const [source, ...names] = options.operands;
  if (source === undefined || options.has('p')) {
    const lines = [...traps].map(([name, code]) => {
      return `trap -- ${quote(code)} ${['EXIT', 'ERR'].includes(name) ? '' : 'SIG'}${name}\n`;
    });
    return printing(lines.join(''));
  }
  const isReset = source === '-' || names.length === 0;
  for (const written of names.length === 0 ? [source] : names) {
    const event = written === '0' ? 'EXIT' : written.toUpperCase();
    const name = ['EXIT', 'ERR'].includes(event) ? event : signalNameOf(written);
    if (!name) throw unsupported(`A trap on ${written}`, 1);
    if (isReset) traps.delete(name);
    else traps.set(name, source);
  }
  return printing('');
};

const exec: Builtin = async (process, shell) => {
  const [name, ...args] = parseOptions(process, '', { inOrder: true }).operands;
  if (name === undefined) return printing('');
  shell.traps.clear();
  throw new ExitError((await shell.runExternal(name, args)).exitCode);
};

const printf: Builtin = async ({ args }, shell) => {
  const [option, name, ...rest] = args;
  if (option !== '-v' || name === undefined) return shell.runExternal('printf', [...args]);
  const { text, problems } = formatted(rest);
  if (problems[0]) throw new Error(problems[0]);
  return shell.assign(name, text);
};

const pwd: Builtin = async (process) => {
  const isPhysical = parseOptions(process, 'L P').has('P');
  return printing(`${isPhysical ? (await process.fs.status('.')).path || '/' : process.cwd}\n`);
};

/** just-bash's `command -v` knows nothing of the programs on the path. */
const command: Builtin = async (process, _shell, original) => {
  const [option, ...names] = process.args;
  if (option !== '-v') return original();
  let found = '';
  for (const name of names) {
    const { stdout } = await original(['-v', name]);
    const path = stdout || (await findOnPath(process, name));
    if (path) found += `${path.trimEnd()}\n`;
  }
  return printing(found, found === '' ? 1 : 0);
};

const ALIAS = 'BASH_ALIAS_';

const alias: Builtin = (process, { state }) => {
  const { operands } = parseOptions(process, 'p');
  const all = [...state.env.keys()].filter((key) => key.startsWith(ALIAS)).sort();
  let listing = '';
  for (const operand of operands.length > 0 ? operands : all.map((it) => it.slice(ALIAS.length))) {
    const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(operand) ?? [];
    const known = value ?? state.env.get(ALIAS + name);
    if (known === undefined) throw new Error(`${name}: not found`);
    if (value === undefined) listing += `alias ${name}=${quote(known)}\n`;
    else state.env.set(ALIAS + name, value);
  }
  return printing(listing);
};

const unalias: Builtin = (process, { state }) => {
  const missing = parseOptions(process, '').operands.filter((it) => !state.env.delete(ALIAS + it));
  if (missing[0]) throw new Error(`${missing[0]}: not found`);
  return printing('');
};

const umask: Builtin = (process) => {
  const [mask] = parseOptions(process, '').operands;
  if (mask !== undefined && !/^0*22$/.test(mask)) throw unsupported('A mask other than 022');
  return printing(mask === undefined ? '0022\n' : '');
};

const test: Builtin = ({ args }, _shell, original) => {
  const comparison = args.slice(1, -1).find((arg) => ['-nt', '-ot'].includes(arg));
  if (comparison) throw needsTimes(comparison);
  return original();
};

/** just-bash would report a syntax error as a plain failure. */
const evaluate: Builtin = ({ args }, _shell, original) => {
  try {
    parse(args.join(' '));
  } catch (error) {
    throw new CommandError(String(error), 2);
  }
  return original();
};

/** just-bash puts only functions in `BASH_SOURCE`. */
const source: Builtin = ({ args }, { state }, original) => {
  (state.sourceStack ??= []).unshift(args[0] ?? '');
  return original().finally(() => state.sourceStack?.shift());
};

/** The options that just-bash honours. It accepts bash's others too, and ignores them. */
const shopt: Builtin = ({ args }, { state }, original) => {
  const [option = '', ...names] = args;
  if (!['-s', '-u'].includes(option)) return original();
  const settings = state.shoptOptions;
  const missing = names.find((name) => !(name in settings) && name !== 'inherit_errexit');
  if (missing) throw unsupported(`The option ${missing}`, 1);
  if (names.includes('inherit_errexit'))
    Object.assign(settings, { inherit_errexit: option === '-s' });
  return original();
};

/** just-bash cannot leave a folder that has been removed. */
const cd: Builtin = async ({ args, cwd, fs }, _shell, original) => {
  const [path = ''] = args;
  const isStranded = /^\.\.(\/|$)/.test(path) && !(await fs.find(cwd));
  return original(isStranded ? [resolve(cwd, path)] : undefined);
};

const lacking: Builtin = () => Promise.reject(unsupported('This builtin'));

export const BUILTINS = new Map<string, Builtin>([
  ['.', source],
  ['[', test],
  ['alias', alias],
  ['cd', cd],
  ['command', command],
  // A job is never sent a hang-up, so there is nothing to shield it from.
  ['disown', () => printing('')],
  ['eval', evaluate],
  ['exec', exec],
  ['mapfile', mapfile],
  ['printf', printf],
  ['pwd', pwd],
  ['read', read],
  ['readarray', mapfile],
  ['shopt', shopt],
  ['source', source],
  ['test', test],
  ['trap', trap],
  ['umask', umask],
  ['unalias', unalias],
  ['wait', async (process) => printing('', await callProgram(process, 'none'))],
  ...'bg caller enable fc fg history suspend times ulimit'
    .split(' ')
    .map((name) => [name, lacking] as const),
]);
