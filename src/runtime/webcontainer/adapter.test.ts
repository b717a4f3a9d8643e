import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkContract, CONTRACT } from '../host/contract';
import { adaptContainer } from './adapter';
import { startWebContainer } from './boot';
import { bootDouble } from './double.fixture';

async function adapted() {
  const runtime = await adaptContainer((await bootDouble()).container);
  onTestFinished(() => runtime.dispose());
  return runtime;
}

describe('the WebContainer adapter, over a double of the service', () => {
  test.each(Object.keys(CONTRACT))('%s', async (name) => checkContract(name, await adapted()));

  test('counts as lost, for the reason given, when the user leaves it', async () => {
    const leaving = new AbortController();
    const onLost = vi.fn();
    (await adaptContainer((await bootDouble()).container, leaving)).onLost(onLost);
    leaving.abort('You switched.');
    expect(onLost.mock.calls).toEqual([['You switched.']]);
  });

  test('finds changes even if the watcher never started @extended', async () => {
    const { container } = await bootDouble({ watches: false });
    const runtime = await adaptContainer(container);
    onTestFinished(() => runtime.dispose());
    const mount = await runtime.mount([]);
    await container.fs.mkdir('project/made');
    expect((await mount.takeChanges(1)).changes).toEqual([
      { path: '/project/made', entry: { kind: 'directory' } },
    ]);
  });
});

describe('booting', () => {
  afterEach(() => vi.useRealTimers());

  test('gives an empty runtime once the self-check has passed', async () => {
    const { container } = await bootDouble();
    const runtime = await startWebContainer({}, async () => container);
    onTestFinished(() => runtime.dispose());
    expect(await container.fs.readdir('project')).toEqual([]);
  });

  test('fails, and tears the container down, if node does not run in it', async () => {
    const { container } = await bootDouble();
    container.spawn = () => Promise.reject(new Error('Cookies are blocked.'));
    const teardown = vi.spyOn(container, 'teardown');
    await expect(startWebContainer({}, async () => container)).rejects.toThrow(
      'failed its self-check',
    );
    expect(teardown).toHaveBeenCalledOnce();
  });

  test('gives up on a boot that never settles', async () => {
    vi.useFakeTimers();
    const failure = expect(startWebContainer({}, () => new Promise(() => {}))).rejects;
    await Promise.all([failure.toThrow('within 45 s'), vi.advanceTimersByTimeAsync(45_000)]);
  });

  test('waits out a boot of 30 s, and says how far it has got', async () => {
    const { container } = await bootDouble();
    const onProgress = vi.fn();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    const slow = () => new Promise((resolve) => setTimeout(resolve, 30_000, container));
    const starting = startWebContainer({ onProgress }, slow);
    await vi.advanceTimersByTimeAsync(30_000);
    (await starting).dispose();
    expect(onProgress.mock.calls.join('|')).toMatch(/^Booting.*\|Checking/);
  });

  test('is left at once on the abort, and what comes up later is torn down', async () => {
    const { container } = await bootDouble();
    const teardown = vi.spyOn(container, 'teardown');
    const leaving = new AbortController();
    let finish;
    const starting = startWebContainer(leaving, () => new Promise((resolve) => (finish = resolve)));
    leaving.abort();
    await expect(starting).rejects.toThrow('stopped');
    finish(container);
    await vi.waitFor(() => expect(teardown).toHaveBeenCalledOnce());
  });

  test.each(['every exit code is 0', 'an uncaught error exits with 0'])(
    'fails its self-check if %s',
    async (fault) => {
      const starting = startWebContainer({}, async () => (await bootDouble({ fault })).container);
      await expect(starting).rejects.toThrow(/self-check: node exited with 0, and not [17]/);
    },
  );
});
