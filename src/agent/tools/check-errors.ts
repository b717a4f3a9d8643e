import { z } from 'zod';
import { shellWord } from '../../base/quoting';
import type { Section } from '../pipeline/bounds';
import { coveredBy } from '../../fs/glob';
import { isWithin, joinPath, parentOf } from '../../fs/paths';
import { walk } from '../../fs/tree';
import type { FileQuery } from '../../search/files';
import { mounted } from '../../search/search';
import type { CheckReport, ConfigSummary } from '../../search/types/check';
import { note } from './file-content';
import { errorLineOf, searchScope, withheldNote } from './searching';
import { defineTool, type ReadAction, type PendingCall } from './tool';

/** From this version on `tsc` is a native program, which no runtime here can start. */
const FIRST_NATIVE_MAJOR = 7;
const TIMEOUT_S = 300;
const FOR_THE_REST = 'Set path for the rest.';
const ONLY_LINT = 'Only Python was checked, and not its types.';
const IN_TURN = 'Configurations are checked in turn, and none after the first that has errors.';

export const checkErrors = defineTool({
  name: 'check_errors',
  description: 'Type-check TypeScript and JavaScript, as tsc does. Lint Python with ruff.',
  class: 'read',
  schema: z.object({ path: z.string().optional() }),
  async prepare({ path: written = '.' }, call) {
    const { search, snapshot, mounts } = call;
    const { signal } = call.turn;
    const query = searchScope(written, call);
    const project = mounted(snapshot, mounts);
    const builtIn = (...notes: string[]): ReadAction => ({
      kind: 'read',
      read: async () => [
        ...present(await search.types.check(project, query, signal)),
        ...notes.map(note),
      ],
    });

    const python = pythonFilesIn(query, call);
    if (python.length > 0) {
      const otherwise = builtIn('ruff could not be run here.');
      // It would read the guarded files in a folder, so then each other file is named.
      const paths = query.guarded.length > 0 ? python : [query.path];
      const line = `ruff check --no-fix ${paths.map((path) => shellWord(`./${path}`)).join(' ')}`;
      return { kind: 'command', line, cwd: '', background: false, otherwise, remarks: [ONLY_LINT] };
    }

    const own = await installedVersion(query.path, call);
    if (!own) return builtIn();
    const { version, configs, gaps } = await search.types.coverage(project, query.path, signal);
    if (parseInt(own) === parseInt(version)) return builtIn();

    const otherwise = builtIn(`The project's own TypeScript ${own} could not be run here.`);
    // A program reads what it likes, so its errors could quote a guarded file.
    const canRun = parseInt(own) < FIRST_NATIVE_MAJOR && query.guarded.length === 0;
    const [first] = configs;
    if (!canRun || !first) return otherwise;
    const cwd = configs.length === 1 ? parentOf(first.path) : '';
    return {
      kind: 'command',
      line: ['tsc --version', ...configs.map((config) => checkLine(config, cwd))].join(' && '),
      cwd,
      timeoutS: TIMEOUT_S,
      background: false,
      otherwise,
      remarks: configs.length > 1 ? [IN_TURN, ...gaps] : gaps,
    };
  },
});

/** The version in the `node_modules` nearest to a path. */
async function installedVersion(path: string, call: PendingCall): Promise<string | undefined> {
  const entry = await call.mounts.readOwned(joinPath(path, 'node_modules/typescript/package.json'));
  if (entry?.kind !== 'file') return path ? installedVersion(parentOf(path), call) : undefined;
  return /"version":\s*"(\d[\w.-]*)"/.exec(new TextDecoder().decode(entry.bytes))?.[1];
}

/** Those that no rule guards, if Python is most of the code there. Otherwise it is TypeScript's turn. */
function pythonFilesIn({ path, guarded }: FileQuery, { snapshot }: PendingCall): string[] {
  const paths = [...walk(snapshot.tree)]
    .map(([each]) => each)
    .filter((each) => isWithin(each, path));
  const isGuarded = coveredBy(guarded);
  const python = paths.filter((each) => each.endsWith('.py') && !isGuarded(each));
  const hasConfig = paths.some((each) => /(^|\/)[jt]sconfig\.json$/.test(each));
  const others = paths.filter((each) => /\.([cm]?[jt]sx?|rs|go|java)$/.test(each));
  return !hasConfig && python.length > others.length ? python : [];
}

function checkLine({ path, isIncremental }: ConfigSummary, cwd: string): string {
  const relative = `./${cwd ? path.slice(cwd.length + 1) : path}`;
  // A check must leave the project's files as they are.
  const cache = isIncremental ? ' --tsBuildInfoFile node_modules/.cache/check.tsbuildinfo' : '';
  return `tsc -p ${shellWord(relative)} --noEmit --pretty false${cache}`;
}

function present(report: CheckReport): Section[] {
  const { diagnostics, total, caveats, withheld } = report;
  return [
    note(headlineOf(report)),
    ...(total > 0 ? [{ lines: diagnostics.map(errorLineOf), rest: () => FOR_THE_REST }] : []),
    ...caveats.map(note),
    ...withheldNote(withheld),
  ];
}

function headlineOf({ version, configs, checked, total }: CheckReport): string {
  const by = `TypeScript ${version}${configs.length > 0 ? `, ${configs.join(', ')}` : ''}`;
  if (total > 0) return `${total} ${total === 1 ? 'error' : 'errors'} (${by}).`;
  if (checked === 0) return `No types were checked (${by}).`;
  return `No errors in the ${checked} ${checked === 1 ? 'file' : 'files'} checked (${by}).`;
}
