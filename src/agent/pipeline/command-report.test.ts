import { expect, test } from 'vitest';
import { NOT_CHECKED } from '../../runtime/notices';
import { MAX_RESULT_LENGTH } from './bounds';
import { OutputTape, reportOn } from './command-report';

function told(stdout: string, stderr = '', more = {}) {
  const tape = new OutputTape();
  for (const line of (stdout + stderr).split(/^/m)) tape.add(line);
  const result = { ending: 'exited', exitCode: 0, stdout, stderr, conflicts: [], ...more };
  return reportOn({ result, output: String(tape), durationMs: 1, changes: [] }).text;
}

test("a capped result keeps the runner's summary, though failures follow it", () => {
  const summary = '  1200 passing (3s)\n  56 failing';
  const text = told(
    `${'    ✔ works\n'.repeat(30_000)}\n${summary}\n\n${'      at a (b.js:1)\n'.repeat(30_000)}`,
  );
  expect(text.endsWith(`\nNot shown above:\n${summary}`)).toBe(true);
  expect(text.length).toBeLessThan(MAX_RESULT_LENGTH);
});

test('a summary or a notice that the result shows is not said again', () => {
  const notice = `${NOT_CHECKED} coverage`;
  const stdout = '  1 passing (1ms)';
  expect(told(stdout, notice, { notices: [notice] })).toBe(
    `exit 0\nstdout:\n${stdout}\nstderr:\n${notice}`,
  );
  expect(told('', '', { notices: [notice] })).toBe(`exit 0\nNot shown above:\n${notice}`);
});

test.each([
  'npm notice resolving: 1 package so far\nnpm notice fetching 12 packages\nnpm notice unpacked 3 of 12 packages\n',
  '\x1b[1G\x1b[0K⠙\x1b[1G\x1b[0K⠹\x1b[1G\x1b[0K',
  'Progress: resolved 1, reused 0, downloaded 0, added 0\n',
  '[1/4] Resolving packages...\n[2/4] Fetching packages...\n',
])("the model gets an install's summary and warnings, without %j", (progress) => {
  expect(told('added 12 packages\n', `${progress}npm warn deprecated a@1\n`)).toBe(
    'exit 0\nstdout:\nadded 12 packages\nstderr:\nnpm warn deprecated a@1',
  );
});
