import { expect, test, vi } from 'vitest';
import { keepRuntime } from './choose';
import { Listeners } from '../../base/listeners';

function runtimeNamed(name: string) {
  const losses = new Listeners<string>();
  return { name, losses, onLost: (listener) => losses.add(listener), dispose: vi.fn() };
}

function setUp(overrides = {}) {
  const statuses = [];
  const chooser = {
    choice: 'auto',
    isIsolated: true,
    startWebContainer: vi.fn(async () => runtimeNamed('webcontainer')),
    startBuiltin: vi.fn(async () => runtimeNamed('builtin')),
    onStatus: (status) => statuses.push(status),
    ...overrides,
  };
  return { ...chooser, statuses, source: keepRuntime(chooser) };
}

const failing = (message: string) => vi.fn(() => Promise.reject(new Error(message)));

test('WebContainer is the default where it starts', async () => {
  const { source, startBuiltin, statuses } = setUp();
  await source();
  expect(statuses).toMatchObject([{ state: 'starting' }, { state: 'ready', name: 'webcontainer' }]);
  expect(startBuiltin).not.toHaveBeenCalled();
});

test('the vendor is never asked if the built-in runtime is chosen', async () => {
  const { source, startWebContainer } = setUp({ choice: 'builtin' });
  expect((await source()).name).toBe('builtin');
  expect(startWebContainer).not.toHaveBeenCalled();
});

test('a choice of WebContainer is not overridden when it fails', async () => {
  const { source, statuses } = setUp({ choice: 'webcontainer', startWebContainer: failing('No.') });
  await expect(source()).rejects.toThrow('No. Choose the built-in runtime');
  expect(statuses.at(-1).state).toBe('unavailable');
});

test('a lost runtime is restarted, without a second wait for WebContainer', async () => {
  const { source, statuses, startWebContainer } = setUp({ startWebContainer: failing('No.') });
  const first = await source();
  first.losses.emit('It ran out of memory.');
  expect(await source()).not.toBe(first);
  expect(statuses.slice(2)).toEqual([
    { state: 'ready', name: 'builtin', reason: 'No.' },
    { state: 'starting', reason: 'Restarting the sandbox. It ran out of memory.' },
    { state: 'ready', name: 'builtin', reason: 'No.' },
  ]);
  expect(startWebContainer).toHaveBeenCalledOnce();
});

test('a start that failed is tried again when a program next needs it', async () => {
  const startBuiltin = vi.fn(async () => runtimeNamed('builtin'));
  startBuiltin.mockRejectedValueOnce(new Error('Offline.'));
  const { source } = setUp({ choice: 'builtin', startBuiltin });
  await expect(source()).rejects.toThrow('Offline.');
  expect((await source()).name).toBe('builtin');
});

function lastFailure(reason: string | null = null) {
  return { read: () => reason, write: (next) => void (reason = next) };
}

test('a failed boot is remembered, and costs the next visit no wait', async () => {
  const memory = { lastFailure: lastFailure() };
  await setUp({ ...memory, startWebContainer: failing('Too slow.') }).source();
  const { source, startWebContainer, statuses } = setUp(memory);
  expect((await source()).name).toBe('builtin');
  expect(startWebContainer).not.toHaveBeenCalled();
  expect(statuses.at(-1).reason).toMatch(/^Earlier: Too slow\./);

  await setUp({ ...memory, choice: 'webcontainer' }).source();
  expect((await setUp(memory).source()).name).toBe('webcontainer');
});

test('being offline is not remembered', async () => {
  const memory = lastFailure();
  const startWebContainer = () => Promise.reject(new DOMException('No host.', 'NetworkError'));
  await setUp({ lastFailure: memory, startWebContainer }).source();
  expect(memory.read()).toBeNull();
});

test.each(['auto', 'webcontainer'])(
  'under %s, the user can leave a running WebContainer',
  async (choice) => {
    let boot;
    const { source, statuses } = setUp({
      choice,
      async startWebContainer(setting) {
        const runtime = runtimeNamed('webcontainer');
        (boot = setting).signal.onabort = () => runtime.losses.emit('Left.');
        return runtime;
      },
    });
    await source();
    boot.onObstacle('It cannot load this.');
    statuses.at(-1).switchToBuiltin();
    expect((await source()).name).toBe('builtin');
    expect(statuses.at(-1).switchToBuiltin).toBeUndefined();
  },
);
