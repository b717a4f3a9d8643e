import { expect, test, vi } from 'vitest';
import { withPython } from './with-python';

/** A runtime of one mount. A program there writes its runtime's name to the file that it is given. */
function runtimeNamed(name: string) {
  const files = new Map();
  let changes = [];
  const mount = {
    async sync(updates) {
      for (const { path, entry } of updates) files[entry ? 'set' : 'delete'](path, entry?.bytes);
      return { passedOver: [], reads: [] };
    },
    spawn({ argv: [, path] }) {
      files.set(path, name);
      changes.push({ path, entry: { kind: 'file', bytes: name } });
      return { exit: Promise.resolve(0) };
    },
    async takeChanges() {
      const taken = changes;
      changes = [];
      return { changes: taken, reads: [] };
    },
  };
  return { name, files, mount: async () => mount, onPort() {}, onLost() {} };
}

test("Python runs beside WebContainer, and each sees the other's files", async () => {
  const [container, builtin] = [runtimeNamed('container'), runtimeNamed('builtin')];
  const start = vi.fn(async () => builtin);
  const mount = await withPython(container, start).mount([]);
  async function run(...argv: string[]) {
    await mount.spawn({ argv }, {}).exit;
    return (await mount.takeChanges(1)).changes.map(({ path }) => path);
  }
  const file = (path: string) => ({ path, entry: { kind: 'file', bytes: 'page' } });

  await mount.sync([file('/a'), file('/gone/b'), { path: '/gone', entry: null }]);
  await run('node', '/n');
  expect(start).not.toHaveBeenCalled();
  expect(await run('python3', '/p')).toEqual(['/p']);
  await run('node', '/later');
  expect(Object.fromEntries(builtin.files)).toEqual({
    '/a': 'page',
    '/n': 'container',
    '/p': 'builtin',
    '/later': 'container',
  });
  expect(container.files.get('/p')).toBe('builtin');
});

test('a built-in runtime that does not start fails the program, and says why', async () => {
  const mount = await withPython(runtimeNamed('container'), () =>
    Promise.reject(new Error('No.')),
  ).mount([]);
  const onOutput = vi.fn();
  expect(await mount.spawn({ argv: ['pytest'] }, { onOutput }).exit).toBe(126);
  expect(new TextDecoder().decode(onOutput.mock.calls[0][1])).toBe(
    'The runtime did not start. No.\n',
  );
});
