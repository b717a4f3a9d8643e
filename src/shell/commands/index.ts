// The shell's commands, by name. Any other name is tried on the runtime.
import { PYTHON_COMMANDS } from '../../runtime/builtin/python/names';
import type { Command } from '../kernel/process';
import { bash } from '../language/bash';
import { grep } from './grep';
import { echo, printf } from './printf';
import { PROCESS_COMMANDS } from './processes';
import { callProgram } from './runtime-program';
import { UUTILS } from './uutils';

/** Commands that are loaded on first use: each name, with the export that is the command. */
function lazy<Export extends string>(
  load: () => Promise<Record<NoInfer<Export>, Command>>,
  names: Readonly<Record<string, Export>>,
): Record<string, Command> {
  const entries = Object.entries(names).map(([name, exported]): [string, Command] => [
    name,
    async (process) => (await process.loading(load))[exported](process),
  ]);
  return Object.fromEntries(entries);
}

const knowsJobs: Command = (process) => callProgram(process, 'none');

/** git takes its input whole, so it is not kept waiting for the end of a pipe that it will not read. */
const git: Command = (process) => {
  const reading = /^(-|-F-|.*=-|--stdin.*|--batch.*|\/dev\/stdin|am|apply|shortlog)$/;
  return callProgram(process, process.args.some((arg) => reading.test(arg)) ? 'whole' : 'none');
};

export const COMMANDS = new Map<string, Command>(
  Object.entries({
    ...UUTILS,
    ...PROCESS_COMMANDS,
    bash,
    sh: bash,
    echo,
    printf,
    grep,
    egrep: grep,
    fgrep: grep,
    ...lazy(() => import('./archives/gzip'), { gzip: 'gzip', gunzip: 'gzip', zcat: 'gzip' }),
    ...lazy(() => import('./archives/tar'), { tar: 'tar' }),
    ...lazy(() => import('./archives/zip'), { zip: 'zip', unzip: 'unzip' }),
    ...lazy(() => import('./awk/awk'), { awk: 'awk', gawk: 'awk' }),
    ...lazy(() => import('./bc'), { bc: 'bc' }),
    ...lazy(() => import('./curl'), { curl: 'curl' }),
    ...lazy(() => import('./diff'), { diff: 'diff', cmp: 'cmp' }),
    ...lazy(() => import('./jq'), { jq: 'jq' }),
    ...lazy(() => import('./less'), { less: 'less' }),
    ...lazy(() => import('./make/make'), { make: 'make' }),
    ...lazy(() => import('./patch'), { patch: 'patch' }),
    ...lazy(() => import('./rg'), { rg: 'rg' }),
    ...lazy(() => import('./sed/sed'), { sed: 'sed' }),
    ...lazy(() => import('./viewers'), {
      column: 'column',
      du: 'du',
      file: 'file',
      'html-to-markdown': 'htmlToMarkdown',
      rev: 'rev',
      strings: 'strings',
      tree: 'tree',
      xxd: 'xxd',
    }),
    git,
    jobs: knowsJobs,
    kill: knowsJobs,
    lsof: knowsJobs,
    pkill: knowsJobs,
    ps: knowsJobs,
  } satisfies Record<string, Command>),
);

/** What `/usr/bin` lists, so that `which` finds it. */
export const COMMAND_NAMES = [
  ...COMMANDS.keys(),
  'node',
  'npm',
  'npx',
  'pnpm',
  'yarn',
  ...PYTHON_COMMANDS,
];
