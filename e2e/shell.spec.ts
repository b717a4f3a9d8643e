// The shell in a browser, whose way of running WebAssembly no test in Node takes. Also run in Firefox.
import { expect, test, type Page } from '@playwright/test';
import { casesIn, FIXTURE, hasGnuTools, runInBash, verdictOf } from './support/bash';
import { buildHarness } from './support/harness';

let harness: Awaited<ReturnType<typeof buildHarness>>;
test.beforeAll(async () => void (harness = await buildHarness('sandbox')));
test.afterAll(() => harness.close());

async function shellIn(page: Page) {
  const host = await (await harness.open(page)).evaluateHandle((it) => it.start('builtin'));
  return (line: string) =>
    host.evaluate(
      async (it, [fixture, line]) => {
        const project = await it.open({});
        await project.run(fixture);
        const { stdout, stderr, exitCode } = await project.run(line);
        return { stdout, stderr, exit: exitCode, files: await project.contents() };
      },
      [FIXTURE, line],
    );
}

async function expectRecordedLines(page: Page) {
  const run = await shellIn(page);
  for (const { command, stdout, exit } of casesIn('lines.jsonl')) {
    expect.soft(await run(command), command).toMatchObject({ stdout, exit });
  }
}

test('gives what bash gave for each recorded line @extended', ({ page }) =>
  expectRecordedLines(page));

test('gives the same where WebAssembly cannot be suspended @extended @chromium', async ({
  page,
}) => {
  await page.context().route('**/assets/worker-*.js', async (route) => {
    const response = await route.fetch();
    const body = `delete WebAssembly.Suspending;${await response.text()}`;
    await route.fulfill({ response, body });
  });
  const threads = new Set<string>();
  page.on('worker', (worker) => threads.add(worker.url()));
  await expectRecordedLines(page);
  expect(threads.size).toBeGreaterThan(1);
});

test("streams a program's output through a pipeline, and its input into one", async ({ page }) => {
  const run = await shellIn(page);
  const ticks = `node -e "setInterval(() => console.log('tick'), 5)"`;
  expect(await run(`${ticks} | tee log | head -n 2; head -n 1 log`)).toMatchObject({
    stdout: 'tick\ntick\ntick\n',
  });
  const script = `echo '{"scripts": {"count": "wc -l"}}' > package.json`;
  expect(await run(`${script}; { seq 3; sleep 1; seq 4; } | npm run -s count`)).toMatchObject({
    stdout: '7\n',
    exit: 0,
  });
});

test("matches this machine's bash in output, exit code and files @extended", async ({ page }) => {
  test.skip(!hasGnuTools(), "It needs GNU's tools.");
  test.setTimeout(600_000);
  const run = await shellIn(page);
  for (const { command, differs } of casesIn('batches.jsonl')) {
    const [ours, real] = [await run(command), runInBash(command)];
    if (differs) expect.soft(ours.stderr, command).toMatch(new RegExp(differs));
    else if (verdictOf(ours, real) !== 'same') expect.soft(ours, command).toEqual(real);
  }
});
