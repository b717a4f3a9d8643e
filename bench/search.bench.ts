// Times grep beside ripgrep, the checker beside tsc, and the index at two sizes.
import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { expect, test, type Page } from '@playwright/test';
import { buildHarness } from '../e2e/support/harness';
import { unpackPublished } from '../e2e/support/packages';
import { NATIVE_RG } from '../e2e/support/ripgrep';
import { corpus, SCALES } from './corpus';
import { compare, median, report, stopwatch } from './measure';

const PATTERNS = {
  literal: ['createElement', false],
  'any case': ['sourcemap', true],
  alternation: ['TODO|FIXME|deprecated', false],
  '\\w+Error\\(': ['\\w+Error\\(', false],
} as const;

/** Each is edited once, so that no run gains from the one before. */
const EDITED = ['operators/take', 'operators/map', 'util/pipe', 'Subject'];

const FILES_A_REQUEST = 5000;
const UPDATES = 101;
/** At the large size, a turn takes seconds. */
const FEW_RUNS = 3;

let harness: Awaited<ReturnType<typeof buildHarness>>;
test.beforeAll(async () => {
  harness = await buildHarness('search', 'bench/harness');
});
test.afterAll(() => harness.close());

async function openFolder(page: Page, folder: string) {
  const project = await (await harness.open(page)).evaluateHandle((it) => it.openProject());
  const ask = (name: string, ...input: unknown[]) =>
    project.evaluate((it, [name, input]) => it.ask(name, input), [name, input]);
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
  for (let start = 0; start < paths.length; start += FILES_A_REQUEST) {
    const some = paths.slice(start, start + FILES_A_REQUEST);
    const contents = some.map((path) => readFileSync(join(folder, path)));
    writeFileSync(join(harness.folder, 'files'), Buffer.concat(contents));
    await ask(
      'load',
      `/files?${start}`,
      some.map((path, index) => [path, contents[index].length]),
    );
  }
  return { ask, paths };
}

/** The longest that the page's thread went without a turn, while `work` ran. */
async function longestStall(page: Page, work: () => Promise<unknown>) {
  const watch = await page.evaluateHandle(() => {
    const seen = { last: performance.now(), longest: 0, timer: 0 };
    seen.timer = window.setInterval(() => {
      seen.longest = Math.max(seen.longest, performance.now() - seen.last);
      seen.last = performance.now();
    }, 4);
    return seen;
  });
  await work();
  return watch.evaluate(({ longest, timer }) => (clearInterval(timer), Math.round(longest)));
}

/** The median time to catch up with one edit, in each project. They take turns, to share the noise. */
async function updateTimes(projects: Awaited<ReturnType<typeof openFolder>>[]) {
  const times = projects.map((): number[] => []);
  const edited = projects[0].paths.filter((path) => /^copy-0\/rxjs.*\/src\/.*\.ts$/.test(path));
  for (const path of edited.slice(0, UPDATES)) {
    for (const [side, { ask }] of projects.entries()) {
      await ask('append', path, '// edited\n');
      times[side].push((await ask('catchUp')).ms);
    }
  }
  return times.map(median);
}

for (const scale of SCALES) {
  test(`grep beside ripgrep, and the index, at ${scale}×`, async ({ browser, context, page }) => {
    const folder = corpus(scale);
    const project = await openFolder(page, folder);
    const { ask, paths } = project;
    const index = {};
    const readingStall = await longestStall(page, async () => {
      index['first read'] = await ask('catchUp');
    });

    const rows = {};
    for (const [name, [pattern, ignoreCase]] of Object.entries(PATTERNS)) {
      const flags = ['--no-config', '--hidden', '--no-ignore-parent', '--no-require-git', '-c'];
      let lines = 0;
      rows[name] = await compare(
        5,
        () =>
          stopwatch(() => {
            const { stdout } = spawnSync(
              NATIVE_RG,
              [...flags, ignoreCase ? '-i' : '-s', pattern, '.'],
              {
                cwd: folder,
                encoding: 'utf8',
              },
            );
            lines = stdout.match(/\d+$/gm).reduce((sum, count) => sum + Number(count), 0);
          }),
        async () => {
          const { ms, result } = await ask('grep', pattern, ignoreCase);
          expect(result).toBe(lines);
          return ms;
        },
        scale > 1 ? FEW_RUNS : undefined,
      );
    }
    const ratios = Object.values(rows).map(({ ratio }) => ratio);
    const mean = ratios.reduce((a, b) => a * b) ** (1 / ratios.length);
    rows['geometric mean'] = { ratio: Number(mean.toFixed(2)), target: 1 };
    report(browser, `code_grep on ${paths.length} files, both sides warm`, rows);

    const rankingStall = await longestStall(page, async () => {
      index['first code_search'] = await ask('rank', 'retry a failed subscription after a delay');
    });
    index['next code_search'] = await ask('rank', 'split the bundle into chunks by size');
    index['symbols'] = await ask('symbols', 'SplitChunksPlugin');
    index["the page's longest stall while indexing"] = { ms: Math.max(readingStall, rankingStall) };
    const times = Object.entries(index).map(([name, { ms }]) => [
      name,
      { ms: Number(ms.toFixed(1)) },
    ]);
    report(browser, `The index of ${paths.length} files`, Object.fromEntries(times));
    if (scale === 1) return;

    const small = await openFolder(await context.newPage(), corpus(1));
    await small.ask('catchUp');
    const [here, there] = await updateTimes([project, small]);
    report(browser, 'Updating the index after one file changes', {
      median: {
        '1× ms': Number(there.toFixed(2)),
        [`${scale}× ms`]: Number(here.toFixed(2)),
        ratio: Number((here / there).toFixed(2)),
        target: 1,
      },
    });
  });
}

test('the shell beside bash and ripgrep', async ({ browser, page }) => {
  const folder = corpus(1);
  const { ask, paths } = await openFolder(page, folder);
  await ask('catchUp');
  const file = paths.find((path) => path.endsWith('rxjs@7.8.1/src/internal/Subject.ts'));
  const sorted = (text: string) => text.split('\n').sort();

  function beside(target: number, line: string, native = line) {
    let expected = '';
    const options = {
      cwd: folder,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
      env: { PATH: process.env.PATH },
    };
    return compare(
      target,
      () => stopwatch(() => (expected = spawnSync('bash', ['-c', native], options).stdout)),
      async () => {
        const { ms, result } = await ask('shell', line);
        expect(sorted(result)).toEqual(sorted(expected));
        return ms;
      },
    );
  }

  const rows = {};
  for (const command of ['ls', 'cat', 'grep -n error']) {
    rows[`${command}, one file`] = await beside(3, `${command} ${file}`);
  }
  for (const [name, [pattern, ignoreCase]] of Object.entries(PATTERNS)) {
    const rest = `${ignoreCase ? '-i' : ''} -l '${pattern}' .`;
    const native = `'${NATIVE_RG}' -uu ${rest}`;
    rows[`rg, ${name}`] = await beside(3, `rg -uu ${rest}`, native);
    rows[`grep -r, ${name}`] = await beside(3, `grep -rIE ${rest}`, native);
  }
  report(browser, `The shell on ${paths.length} files, both sides warm`, rows);
});

test('check_errors after an edit, beside tsc', async ({ browser, page }) => {
  const root = mkdtempSync(join(tmpdir(), 'sandlark-bench-'));
  unpackPublished('rxjs@7.8.1', root);
  const folder = join(root, 'src');
  const compilerOptions = { lib: ['es2022', 'dom'], types: [], skipLibCheck: true };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { ask, paths } = await openFolder(page, folder);
  const cold = await ask('check');

  async function afterEdits(addition: (turn: number) => string) {
    let [turn, errors] = [-1, ''];
    return compare(
      0.2,
      async () => {
        const path = `internal/${EDITED[++turn]}.ts`;
        appendFileSync(join(folder, path), addition(turn));
        await ask('append', path, addition(turn));
        return stopwatch(() => {
          const tsc = [resolve('node_modules/typescript/bin/tsc'), '--noEmit', '--pretty', 'false'];
          const { stdout } = spawnSync(process.execPath, tsc, { cwd: folder, encoding: 'utf8' });
          errors = stdout.trim();
        });
      },
      async () => {
        const { ms, result } = await ask('check');
        expect(errors).toContain('error TS2322');
        expect(result).toBe(errors);
        return ms;
      },
      EDITED.length - 1,
    );
  }

  report(browser, `check_errors on ${paths.length} files`, {
    'first check, with loading': { 'Sandlark ms': Math.round(cold.ms) },
    'an edit that keeps the exports': await afterEdits(
      (turn) => `const inner${turn}: string = 1;\n`,
    ),
    'an edit that changes them': await afterEdits(
      (turn) => `export const outer${turn}: string = 1;\n`,
    ),
  });
  rmSync(root, { recursive: true });
});
