import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';

const FOLDER = 'eval/tasks';

export type Files = Readonly<Record<string, Uint8Array>>;

export interface Task {
  readonly name: string;
  readonly request: string;
  /** The project as the model gets it. */
  readonly files: Files;
  /** What is put back before judging: the tests, and the manifest that runs them. */
  readonly fixed: Files;
  /** The line that runs the tests, and what it prints if all of them pass. */
  readonly check: { readonly line: string; readonly success: RegExp };
  /** Shows that the task can be solved. The model never sees it. */
  readonly solution: Files;
}

export function loadTasks(): Task[] {
  return readdirSync(FOLDER).sort().map(loadTask);
}

function loadTask(name: string): Task {
  const folder = join(FOLDER, name);
  const manifest = { name, private: true, type: 'module', scripts: { test: 'node --test' } };
  const tests = filesIn(folder, (path) => path.startsWith('test/'));
  const paths = Object.keys(tests).join(' ');
  const isPython = paths.endsWith('.py');
  const fixed = isPython
    ? tests
    : { ...tests, 'package.json': Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`) };
  const source = Buffer.concat(Object.values(tests)).toString();
  const count = source.match(/^test\(|^ +def test_/gm)?.length ?? 0;
  return {
    name,
    request: readFileSync(join(folder, 'task.md'), 'utf8').trim(),
    files: { ...filesIn(folder, (path) => !/^(solution\/|task\.md$)/.test(path)), ...fixed },
    fixed,
    check: isPython
      ? {
          line: `python3 -m unittest ${paths} 2>&1`,
          success: new RegExp(`^Ran ${count} tests in .*\\n+OK$`, 'm'),
        }
      : {
          line: `node --test --test-reporter=tap ${paths}`,
          success: new RegExp(`^# pass ${count}\\n# fail 0$`, 'm'),
        },
    solution: filesIn(join(folder, 'solution'), () => true),
  };
}

function filesIn(folder: string, isWanted: (path: string) => boolean): Files {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => isWanted(path) && statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path))]));
}
