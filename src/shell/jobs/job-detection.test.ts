import { expect, onTestFinished, test, vi } from 'vitest';
import { becomesJob, isEndless, isTestRun } from './job-detection';
import { Listeners } from '../../base/listeners';

test.each([
  ['vite', true],
  ['npx --yes vite --port 3000', true],
  ['./node_modules/.bin/vite preview', true],
  ['vite build --watch', true],
  ['node --watch server.js', true],
  ['npm test -- --watchAll', true],
  ['tsc -p . -w', true],
  ['tail -n 5 -f log', true],
  ['vite build', false],
  ['vite --version', false],
  ['vitest run', false],
  ['jest --watch=false', false],
  ['grep -r --watch src', false],
  ['npm install vite', false],
  ['tail -n 5 log', false],
])('%s is endless: %s', (line, expected) => {
  expect(isEndless(line.split(' '))).toBe(expected);
});

test.each([
  ['npm test', true],
  ['npm run test:unit', true],
  ['node --test', true],
  ['node test/server.js', true],
  ['node api.spec.js', true],
  ['npx mocha', true],
  ['node latest.js', false],
  ['npm start', false],
])('%s is a test run: %s', (line, expected) => {
  expect(isTestRun(line.split(' '))).toBe(expected);
});

test.each([
  ['node server.js', 3000, true],
  ['node server.js', 2999, false],
  ['npm test', 60_000, false],
  ['timeout 90 node server.js', 60_000, false],
])('%s, with a port open for %i ms, becomes a job: %s', async (command, openMs, expected) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const group = { events: new Listeners(), ports: new Set([3000]) };
  const line = { events: new Listeners(), group, done: new Promise(() => {}) };
  let isJob = false;
  void becomesJob(line).then(() => (isJob = true));

  line.events.emit({ type: 'command', argv: command.split(' ') });
  await vi.advanceTimersByTimeAsync(openMs);
  group.ports.clear();
  group.events.emit({ type: 'ports' });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(isJob).toBe(expected);
});
