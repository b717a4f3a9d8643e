// Stands in for `c8`, which needs V8's own counters.
import type { NpmHost } from './host';
import { binFoldersOf } from './scripts';

/** The flags of either tool that are followed by a value, which is then not the command. */
const TAKES_VALUE = new Set(
  [
    ['c', 'config', 'nycrc-path', 'cwd', 'cache-dir', 'src', 'resolve', 'i', 'require'],
    ['r', 'reporter', 'o', 'reports-dir', 'report-dir', 't', 'temp-directory', 'temp-dir'],
    ['x', 'exclude', 'n', 'include', 'e', 'extension', 'ignore-class-methods', 'wrapper-length'],
    ['branches', 'functions', 'lines', 'statements'],
  ].flat(),
);

/** These only work on coverage, so to succeed would be to vouch for what was never measured. */
const SUBCOMMANDS = ['report', 'check-coverage', 'instrument', 'merge'];

export function runWithoutCoverage(
  tool: string,
  args: readonly string[],
  host: NpmHost,
): Promise<number> {
  const notice = `${tool}: coverage is unavailable on the built-in runtime`;
  const command = wrappedCommand(args);
  if (command[0] === undefined || SUBCOMMANDS.includes(command[0])) {
    host.print('stderr', `${notice}, and there is no command to run. Try WebContainer.\n`);
    return Promise.resolve(1);
  }
  host.print('stderr', `${notice}. Running ${command[0]} without it; no threshold is checked.\n`);
  const PATH = [...binFoldersOf(host.cwd), host.env.PATH].filter(Boolean).join(':');
  return host.spawn(command, { cwd: host.cwd, env: { ...host.env, PATH } });
}

function wrappedCommand(args: readonly string[]): readonly string[] {
  const [first, second = '', ...rest] = args;
  if (!first?.startsWith('-')) return args;
  if (first === '--') return args.slice(1);
  const hasValue = TAKES_VALUE.has(first.replace(/^-+/, '')) || /^(true|false)$/.test(second);
  return wrappedCommand(hasValue ? rest : args.slice(1));
}
