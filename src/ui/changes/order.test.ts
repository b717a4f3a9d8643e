import { expect, test } from 'vitest';
import { logOf, result } from '../../session/log.fixture';
import { inReadingOrder } from './order';

const added = (path: string) => ({ path, before: null, after: { kind: 'file', size: 1 } });
const pathsOf = (rows) => [...rows].map(({ path }) => path);

test('source comes before tests and other files', () => {
  const paths = ['README.md', 'src/a.test.ts', 'src/a.ts', 'src/b.ts'];
  const { rows } = inReadingOrder(paths.map(added), [], '');
  expect(pathsOf(rows)).toEqual(['src/a.ts', 'src/b.ts', 'src/a.test.ts', 'README.md']);
});

test('lock files, output and ignored files come last, unless the model wrote them itself', () => {
  const written = ['build/plugin.ts', '.env'];
  const output = ['coverage/index.html', 'htmlcov/index.html', 'uv.lock'];
  const events = logOf(
    result('edit', { changes: written.map(added) }),
    result('run', { changes: output.map(added), command: { exitCode: 0 } }),
  );
  const changes = [...written, ...output].sort().map(added);
  const { rows, generated } = inReadingOrder(changes, events, '.env\nhtmlcov/\n');
  expect(pathsOf(rows)).toEqual([...written, ...output]);
  expect(pathsOf(generated).sort()).toEqual(output);
});
