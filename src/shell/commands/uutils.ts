// uutils' coreutils and findutils. Most run as they are. Some get a preparation, where WASI or the
// project's files lack something without which they would be wrong.
import type { Bytes } from '../../base/hash';
import { toBytes } from '../../base/utf8';
import { borrowed, CLOSED, NO_BYTES, OpenFile, pipeOf } from '../kernel/descriptors';
import { CommandError, needsTimes, reasonOf, unsupported } from '../kernel/errors';
import { captured, type Command, type Process } from '../kernel/process';
import { COREUTILS, FINDUTILS } from './program-names';
import { callProgram } from './runtime-program';

/** Their C library takes an empty path for the working folder, so `rm -r "$unset"` would empty it. */
const TAKE_FOLDERS = /^(chmod|cp|find|ln|ls|mkdir|mv|readlink|realpath|rm|rmdir|stat|touch)$/;

function run(process: Process, args = process.args, program = process.name): Promise<number> {
  const end = program === 'find' ? args.findIndex((arg) => /^(-[a-z]|[(!]$)/.test(arg)) : -1;
  if (TAKE_FOLDERS.test(program) && args.slice(0, end < 0 ? undefined : end).includes('')) {
    throw new CommandError("'': No such file or directory", program === 'ls' ? 2 : 1);
  }
  return process.kernel.wasm.run(process, {
    argv: [program, ...args],
    // The build asks for no mode, and what it makes must be private.
    umask: program === 'mktemp' ? 0o077 : undefined,
    seesStreamsAsFiles: program === 'cat',
  });
}

/** Good enough to tell the two apart for a command whose options take no separate value. */
function partsOf(args: readonly string[]): { options: string[]; operands: string[] } {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const isOption = (arg: string, index: number): boolean => index < end && /^-./.test(arg);
  return {
    options: args.filter(isOption),
    operands: args.filter((arg, index) => index !== end && !isOption(arg, index)),
  };
}

/** Refuses the options that `pattern` matches, which depend on the times of files. */
function timeless(pattern: RegExp, command: Command = run): Command {
  return (process) => {
    const option = partsOf(process.args).options.find((it) => pattern.test(it));
    if (option) throw needsTimes(option);
    return command(process);
  };
}

/** The build does not notice that it reads the file that it writes. */
const cat: Command = async (process) => {
  const { stdout, fs, args } = process;
  if (!(stdout instanceof OpenFile)) return run(process);
  const { operands } = partsOf(args);
  for (const operand of operands) {
    if ((await fs.find(operand).catch(() => null))?.path !== stdout.path) continue;
    await process.warn(`${operand}: input file is output file`);
    if (operands.some((it) => it !== operand))
      await run(
        process,
        args.filter((it) => it !== operand),
      );
    return 1;
  }
  return run(process);
};

/** A folder that holds a guarded file is not copied in part. */
const cp: Command = async (process) => {
  const { options, operands } = partsOf(process.args);
  const isRecursive = options.some((it) => /^(-[a-zA-Z]*[rRa]|--recursive|--archive)/.test(it));
  for (const source of isRecursive ? operands.slice(0, -1) : []) {
    const status = await process.fs.find(source).catch(() => null);
    if (status?.kind === 'directory') await process.fs.assertReadable(source);
  }
  return run(process);
};

/** A folder goes in one step: whole or not at all under a rule, and at once if it is `node_modules`. */
const rm: Command = async (process) => {
  const { options, operands } = partsOf(process.args);
  const has = (pattern: RegExp): boolean => options.some((it) => pattern.test(it));
  const isPlain = options.every((it) => /^(-[rRf]+|--recursive|--force)$/.test(it));
  const isWhole = isPlain && has(/^(-f*[rR]|--recursive)/);
  const others: string[] = [];
  let exitCode = 0;
  for (const operand of operands) {
    if (operand === '' && has(/^(-[a-zA-Z]*f|--force)/)) continue;
    const status = await process.fs
      .find(operand.replace(/(?<=[^/])\/+$/, ''), 'keep')
      .catch(() => null);
    if (!isWhole || status?.kind !== 'directory' || /(^|\/)\.\.?\/*$/.test(operand))
      others.push(operand);
    else {
      await process.fs.remove(operand, true).catch((error: unknown) => {
        exitCode = 1;
        return process.warn(`cannot remove '${operand}': ${reasonOf(error)}`);
      });
    }
  }
  if (others.length === 0 && operands.length > 0) return exitCode;
  return (await run(process, [...options, '--', ...others])) || exitCode;
};

/** It leaves a file just after what it printed, so that `{ head -1; sort; } < file` works. */
const head: Command = async (process) => {
  const { stdin, stdout } = process;
  if (!(stdin instanceof OpenFile)) return run(process);
  const start = stdin.position;
  let printed = 0;
  const write = (bytes: Bytes): Promise<void> => ((printed += bytes.length), stdout.write(bytes));
  const descriptors = process.redirected(1, { ...borrowed(stdout), write });
  const exitCode = await run(process.with({ descriptors }));
  stdin.position = Math.min(stdin.position, start + printed);
  return exitCode;
};

/** The build reads only what has a path. */
const tac: Command = async (process) => {
  const args = process.args.map((arg) => (arg === '-' ? '/dev/stdin' : arg));
  const named = partsOf(args.filter((_, index) => args[index - 1] !== '-s')).operands;
  return run(process, named.length > 0 ? args : [...args, '/dev/stdin']);
};

/** Only the host sees a file grow. */
const tail: Command = (process) => {
  const follows = partsOf(process.args).options.some((it) =>
    /^(-\d*[a-zA-Z]*[fF]|--follow)/.test(it),
  );
  return follows ? callProgram(process, 'none') : run(process);
};

/** The build knows no time zone but UTC. */
const date: Command = (process) => {
  if (!/^(|UTC0?|GMT0?|Etc\/UTC)$/.test(process.env.TZ ?? ''))
    throw unsupported('A time zone other than UTC');
  return run(process);
};

/** The build finds no match in any text. */
const expr: Command = (process) => {
  const operator = process.args.find((arg) => /^(:|match|index|length|substr)$/.test(arg));
  if (operator) throw unsupported(`The operator ${operator}`);
  return run(process);
};

/** The build's `find` sees every file as having mode 777, and no owner. */
const find: Command = (process) => {
  const { args } = process;
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (/^-(exec|ok)(dir)?$/.test(arg))
      at = args.findIndex((it, index) => index > at && /^[;+]$/.test(it));
    if (at < 0) break;
    if (/^-([acm](time|min)|[ac]?newer\w*|used)$/.test(arg)) {
      throw needsTimes(arg, 1);
    }
    if (/^-(executable|perm|f?ls|L|follow)$/.test(arg)) throw unsupported(arg, 1);
    const directive =
      arg === '-printf' && /%[-\d.]*[mMAaCcTt]/.exec(args[at + 1]?.replaceAll('%%', '') ?? '');
    if (directive) throw unsupported(`-printf ${directive[0]}`, 1);
  }
  return run(process);
};

/** The build makes an empty argument of the blanks at the end of a line, and `-I` keeps those at its start. */
const xargs: Command = async (process) => {
  const end = process.args.findIndex(
    (arg, at) => !arg.startsWith('-') && !/^-[adEILnPs]$/.test(process.args[at - 1] ?? ''),
  );
  const has = (pattern: RegExp): boolean =>
    process.args.slice(0, end < 0 ? undefined : end).some((it) => pattern.test(it));
  if (has(/^(-[rt]*[0adL]|--(null|delimiter|arg-file|max-lines))/)) return run(process);
  const blanks = has(/^(-[rt]*[Ii]|--replace)/) ? /^[ \t]+/ : /(?<!\\)[ \t]+$/;
  const trimmed = (text: string): string =>
    text
      .split('\n')
      .map((line) => line.replace(blanks, ''))
      .map((line) => line && `${line}\n`)
      .join('');
  const pieces = process.pieces(process.stdin);
  let ready = pipeOf(NO_BYTES);
  const read = async (max: number): Promise<Bytes> => {
    for (;;) {
      const chunk = await ready.read(max);
      const piece = chunk.length > 0 ? null : await pieces.next();
      if (!piece || piece.done) return chunk;
      ready = pipeOf(toBytes(trimmed(piece.value)));
    }
  };
  return run(
    process.with({ descriptors: process.redirected(0, { ...CLOSED, kind: 'pipe', read }) }),
  );
};

/** The build takes a file on its input for a pipe, and so pads its columns for any size. */
const wc: Command = async (process) => {
  const { stdin } = process;
  if (!(stdin instanceof OpenFile) || partsOf(process.args).operands.length > 0)
    return run(process);
  const { text, exitCode } = await captured((stdout) =>
    run(process.with({ descriptors: process.redirected(1, stdout) })),
  );
  const padded = (count: string): string => count.trim().padStart(String(stdin.size).length);
  await process.print(
    /^[ \d]+ \d+\n$/.test(text) ? `${text.trim().split(/ +/).map(padded).join(' ')}\n` : text,
  );
  return exitCode;
};

/** One program serves them all. */
function checksum(algorithm: string): Command {
  return (process) => {
    const isChecking = process.args.some((arg) => /^(-[a-z]*c|--check|--tag)/.test(arg));
    return run(
      process,
      ['-a', algorithm, ...(isChecking ? [] : ['--untagged']), ...process.args],
      'cksum',
    );
  };
}

export const UUTILS: Readonly<Record<string, Command>> = {
  ...Object.fromEntries(
    [...COREUTILS, ...FINDUTILS].map((name) => [name, (process: Process) => run(process)]),
  ),
  ...Object.fromEntries(
    ['md5', 'sha1', 'sha256', 'sha384', 'sha512'].map((it) => [`${it}sum`, checksum(it)]),
  ),
  cat,
  cp: timeless(/^(-[a-zA-Z]*u|--update$|--update=older)/, cp),
  date: timeless(/^(-u?r|--reference)/, date),
  expr,
  find,
  head,
  ls: timeless(/^(-[a-zA-HJ-Z1]*t|--sort=time)/),
  mv: timeless(/^(-[a-zA-Z]*u|--update$|--update=older)/),
  rm,
  // Merging needs a thread, and sorting files that are sorted gives the same.
  sort: (process) =>
    run(
      process,
      process.args.filter((arg) => arg !== '-m' && arg !== '--merge'),
    ),
  tac,
  tail,
  touch: timeless(/^(-[acm]*[dtr]|--date|--reference)/),
  wc,
  xargs,
};
