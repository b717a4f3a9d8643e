// Times the built-in runtime beside real Node and npm.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test, type Page } from '@playwright/test';
import { SUITES } from '../e2e/parity/suites';
import { buildHarness } from '../e2e/support/harness';
import { openTwins, runNatively, type Files } from '../e2e/support/parity';
import { projectFolder } from '../e2e/support/projects';
import { compare, report, type Timed } from './measure';

type Run = () => Promise<{ exitCode: number; stderr: string; ms: number }>;

/** Packages that use supertest do not publish their tests. Each of these starts a server, as theirs do. */
const REQUESTS = `
  const [express, request, test] = ['express', 'supertest', 'tape'].map(require);
  for (let id = 0; id < 300; id++) {
    const app = express().use(express.json());
    app.post('/:id', ({ params, body }, response) => response.json({ ...params, ...body }));
    test('request ' + id, (t) => request(app).post('/' + id).send({ a: 1 }).expect({ id: String(id), a: 1 }));
  }`;

function succeeding(run: Run): Timed {
  return async () => {
    const { exitCode, stderr, ms } = await run();
    expect(exitCode, stderr).toBe(0);
    return ms;
  };
}

/** The shell and the runtime alone, timed in the page: a turn around each line would be timed too. */
async function linesInHarness(page: Page, registryUrl: string) {
  const harness = await buildHarness('project', 'bench/harness');
  const exports = await harness.open(page);
  const project = await exports.evaluateHandle((it, url) => it.openProject(url), registryUrl);
  function write(files: Files, folder = '') {
    const encoded = Object.entries(files).map(([path, content]) => [
      join(folder, path),
      Buffer.from(content).toString('base64'),
    ]);
    return project.evaluate((own, all) => own.write(all), Object.fromEntries(encoded));
  }
  return {
    open: write,
    write,
    run: (line: string, cwd = '', onFork = false) =>
      project.evaluate((own, args) => own.run(...args), [line, cwd, onFork]),
    close: harness.close,
  };
}

test('the built-in runtime beside real Node and npm', async ({ browser }) => {
  const twins = await openTwins(browser, 'suites', linesInHarness);
  const onBoth = (target: number, line: string, folder = '') =>
    compare(
      target,
      succeeding(() => twins.natively(line, folder)),
      succeeding(() => twins.inPage(line, folder)),
    );

  const rows = { 'node -e 0': await onBoth(1, 'node -e 0') };
  for (const [index, { name, files, line }] of SUITES.entries()) {
    await twins.write(files(), `suite-${index}`);
    rows[name] = await onBoth(1.5, line, `suite-${index}`);
  }
  await twins.write({ 'test.js': REQUESTS }, 'requests');
  rows['300 tests with supertest'] = await onBoth(1.5, 'tape test.js', 'requests');

  // Real npm gets a cache of its own, filled from the same registry as the page's.
  const folder = mkdtempSync(join(tmpdir(), 'sandlark-bench-'));
  cpSync(projectFolder('suites'), folder, { recursive: true });
  const realCi = `npm ci --ignore-scripts --no-audit --no-fund --cache .cache --registry ${twins.registry.url}`;
  await succeeding(() => runNatively(realCi, folder))();
  rows['npm ci --offline'] = await compare(
    0.5,
    succeeding(() => runNatively(`${realCi} --offline`, folder)),
    succeeding(() => twins.inPage('npm ci --offline')),
  );

  report(browser, 'The built-in runtime. Each run includes starting a shell.', rows);
  rmSync(folder, { recursive: true });
  await twins.close();
});

test('a test suite on a fork that lands, beside the same on the project', async ({ browser }) => {
  const twins = await openTwins(browser, 'suites', linesInHarness);
  const rows = {};
  for (const [index, { name, files, line }] of SUITES.entries()) {
    await twins.write(files(), `suite-${index}`);
    const [onProject, onFork] = [false, true].map((isFork) =>
      succeeding(() => twins.inPage(line, `suite-${index}`, isFork)),
    );
    const {
      'native ms': project,
      'Sandlark ms': fork,
      ...rest
    } = await compare(1.1, onProject, onFork);
    rows[name] = { 'project ms': project, 'fork ms': fork, ...rest };
  }
  report(browser, 'A suite on a fork, with its landing', rows);
  await twins.close();
});
