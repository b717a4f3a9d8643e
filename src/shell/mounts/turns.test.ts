import { expect, test, vi } from 'vitest';
import { Listeners } from '../../base/listeners';
import { Turns } from './turns';

const MAIN = { parent: null };
const FORK = { parent: MAIN };
const { signal } = new AbortController();
const settle = () => new Promise((resolve) => setTimeout(resolve));

const groupOn = (mount, isLasting = false) => ({
  mount,
  isLasting,
  events: new Listeners<void>(),
  stop: vi.fn(),
});

test('lines take turns, and a job has the files in between', async () => {
  const turns = new Turns();
  const [job, first, second] = [groupOn(MAIN, true), groupOn(FORK), groupOn(MAIN)];
  await turns.enter(job, signal);
  const endFirst = await turns.enter(first, signal);
  const waiting = turns.enter(second, signal);
  // A pipeline's next program does not wait for its own line.
  (await turns.enter(first, signal))();
  await settle();
  expect(turns.current).toBe(first);
  endFirst();
  const endSecond = await waiting;
  expect(turns.current).toBe(second);
  endSecond();
  expect(turns.current).toBe(job);
  expect(job.stop).not.toHaveBeenCalled();
});

test('a line that becomes a job lets the next one in', async () => {
  const turns = new Turns();
  const [server, next] = [groupOn(MAIN), groupOn(MAIN)];
  await turns.enter(server, signal);
  const waiting = turns.enter(next, signal);
  server.isLasting = true;
  server.events.emit();
  await waiting;
  expect(turns.current).toBe(next);
});

test('a job starts beside a line of its branch, and waits for one of another', async () => {
  const turns = new Turns();
  const line = groupOn(FORK);
  await turns.enter(line, signal);
  await turns.enter(groupOn(FORK, true), signal);
  const stop = new AbortController();
  const waiting = turns.enter(groupOn(MAIN, true), stop.signal);
  await settle();
  stop.abort();
  await expect(waiting).rejects.toThrow('stopped');
  expect(turns.current).toBe(line);
});

test("a fork's job is ended before the project's files come back", async () => {
  const turns = new Turns();
  const [job, line] = [groupOn(FORK, true), groupOn(MAIN)];
  const endJob = await turns.enter(job, signal);
  const waiting = turns.enter(line, signal);
  await settle();
  expect(job.stop).toHaveBeenCalledWith(expect.stringContaining('one set of files at a time'));
  expect(turns.current).toBe(job);
  endJob();
  await waiting;
  expect(turns.current).toBe(line);
});
