import { critical, heavy, type Program } from './effects';
import { awk } from './programs/awk';
import { cd, declare, evaluate, read, source, testedPaths, trap } from './programs/builtins';
import { cargo, tsc } from './programs/compilers';
import { find } from './programs/find';
import { git } from './programs/git';
import * as interpreters from './programs/interpreters';
import { curl, remoteCopy, remoteShell, wget } from './programs/network';
import { npm, npx, packageManager } from './programs/packages';
import * as python from './programs/python';
import * as readers from './programs/readers';
import { sed } from './programs/sed';
import { command, env, sudo, wrapper, xargs } from './programs/wrappers';

const harmless: Program = () => [];
const heavyAs =
  (does: string): Program =>
  (_, name) => [heavy(`${name} ${does}.`)];
const criticalAs =
  (does: string): Program =>
  (_, name) => [critical(`${name} ${does}.`)];

/** All that the gate knows of programs. To teach it another, add a name or a row. */
const PROGRAMS: Readonly<Record<string, Program>> = {
  'echo pwd ps which sleep true wait break continue return': harmless,
  'test [': testedPaths,
  cd,
  read,

  cat: readers.reader({}),
  ls: readers.reader({ values: '-I -w -T --ignore --hide' }),
  'head tail': readers.reader({ values: '-n -c --lines --bytes' }),
  wc: readers.reader({ files: '--files0-from' }),
  cut: readers.reader({ values: '-b -c -d -f --delimiter --output-delimiter' }),
  tr: harmless,
  diff: readers.diff,
  grep: readers.grep,
  jq: readers.jq,
  rg: readers.rg,
  sort: readers.sort,
  uniq: readers.uniq,
  tee: readers.tee,
  awk,
  'gawk mawk nawk': (args, name) => [...awk(args, name), ...unknown(args, name)],
  find,
  sed,

  git,
  tsc,
  cargo,
  npm,
  'npx pnpx bunx': npx,
  'pnpm yarn': packageManager,
  pip: python.pip,
  'uv uvx': python.uv,
  'pytest py.test': python.pytest,
  ruff: python.ruff,
  curl,
  wget,
  'ssh sftp nc ncat telnet ftp ping dig nslookup': remoteShell,
  'scp rsync': remoteCopy,

  command,
  env,
  xargs,
  'nohup builtin': wrapper({}),
  exec: wrapper({ values: '-a' }),
  nice: wrapper({ values: '-n --adjustment' }),
  time: wrapper({ values: '-f --format', writes: '-o --output' }),
  timeout: wrapper({ values: '-k -s --kill-after --signal', operands: 1 }),
  'setsid busybox watch stdbuf ionice cross-env': wrapper({
    values: '-n -i -o -e -c',
    isHeavy: true,
  }),

  'sh bash dash zsh ksh ash fish csh tcsh': interpreters.shell,
  'node nodejs tsx ts-node': interpreters.node,
  'bun deno': interpreters.nodeWithSubcommands,
  python: python.python,
  perl: interpreters.perl,
  ruby: interpreters.ruby,
  php: interpreters.php,
  make: interpreters.make,
  'source .': source,
  eval: evaluate,
  trap,
  'export declare typeset local readonly unset': declare,
  alias: criticalAs('can make any name run other code'),

  'cp mv mkdir rmdir touch chmod chown ln truncate patch': heavyAs('changes files'),
  'rm unlink shred': criticalAs('deletes files'),
  dd: criticalAs('overwrites files byte by byte'),
  'sudo doas': sudo,
  su: criticalAs('runs commands as another user'),
};

const unknown = heavyAs('is not known to be read-only');

function lookUp(name: string): Program | undefined {
  const unversioned = name.replace(/^(python|pip|perl|ruby|php)[\d.]+$/, '$1');
  return Object.entries(PROGRAMS).find(([names]) => names.split(' ').includes(unversioned))?.[1];
}

export const programNamed = (name: string): Program => lookUp(name) ?? unknown;
export const isKnownProgram = (name: string): boolean => lookUp(name) !== undefined;
