import type { Page } from '@playwright/test';
import fc from 'fast-check';
import './support/seed';
import { appOn, expect, run, say, test, type App } from './support/app';
import type { ScriptedReply } from './support/model-server';

const SERIES = 2 * Number(process.env.FUZZ ?? 1);
/** Few enough that the transcript draws all of a series' entries, which the test counts. */
const POINTS = 10;
const PARTS = 3;
/** Then the model stalls. Without a limit, a slow machine would never catch up with it. */
const MAX_STEPS = 8;

const PART_FILES = Array.from({ length: PARTS }, (_, at) => [`parts/${at}.txt`, `part ${at}\n`]);
const FILES = {
  ...Object.fromEntries(PART_FILES),
  'work.js': `const name = process.argv[2];
    require('fs').writeFileSync(name, (name + '\\n').repeat(100));
    console.log('wrote ' + name);
    setInterval(() => {}, 1000);`,
};
const contentOf = (name: string) => `${name}\n`.repeat(100);
const write = (path: string) => ({ name: 'write_file', input: { path, content: contentOf(path) } });
const copy = (to: string) => ({ name: 'copy_path', input: { from: 'parts', to } });

interface Phase {
  /** Whatever it makes has a name that starts with `name`. A copy of `parts` ends in `-copy`. */
  reply: (name: string, step: number) => ScriptedReply;
  reached: (app: App, name: string, page: Page) => Promise<unknown>;
}

/** None ends the turn, so it is still running when the page dies. */
const PHASES: Record<string, Phase> = {
  stream: {
    reply: (name) => ({ text: 'Streaming. '.repeat(50), calls: [write(name)], finish: 'hang' }),
    reached: (app) => app.transcript.getByText('Streaming.').waitFor(),
  },
  approval: {
    reply: (name) => ({ calls: [write(name)] }),
    reached: (app) => app.card.waitFor(),
  },
  command: {
    reply: (name) => run(`cp -r parts ${name}-copy; sleep 100`),
    reached: (app) => app.button('End this command').waitFor(),
  },
  program: {
    reply: (name) => run(`cp -r parts ${name}-copy; node work.js ${name}`),
    async reached(app, name) {
      await app.button('End this command').waitFor();
      await app.button('Show output').last().click();
      await app.transcript.getByText(`wrote ${name}`).first().waitFor();
    },
  },
  write: {
    reply: (name, step) => ({
      calls: [step % 2 === 0 ? copy(`${name}-${step}-copy`) : write(`${name}-${step}`)],
    }),
    // A locator polls too seldom: writes would pile up meanwhile.
    reached: (_app, name, page) =>
      page.waitForFunction(
        (text) => document.querySelector('[role=tree]')?.textContent.includes(text),
        `${name}-0-copy`,
      ),
  },
};

const WEIGHTS = { stream: 2, approval: 2, command: 2, program: 1, write: 3 };

const points = fc.sample(
  fc.noBias(
    fc.record({
      phase: fc.oneof(
        ...Object.entries(WEIGHTS).map(([phase, weight]) => ({
          arbitrary: fc.constant(phase),
          weight,
        })),
      ),
      delayMs: fc.nat(60),
      death: fc.constantFrom('reload', 'crash'),
    }),
  ),
  SERIES * POINTS,
);

/** Runs in the page: what it shows as saved. */
function shownAsSaved() {
  const all = (selector: string) => [...document.querySelectorAll(selector)];
  return {
    names: all('[role=treeitem]').map((item) => item.textContent),
    done: all('[role=log] [aria-label=Done]').length,
    messages: all('[role=log] [aria-label=You]').length,
  };
}

/** Kills the page's process, with its workers, so that no handler gets to run. */
async function crash(page: Page) {
  const session = await page.context().newCDPSession(page);
  const crashed = page.waitForEvent('crash');
  // The command is never answered.
  session.send('Page.crash').catch(() => undefined);
  await crashed;
  await page.close();
}

function wholeFilesOf(top: string) {
  if (!top.endsWith('-copy')) return [[top, contentOf(top)]];
  return PART_FILES.map(([path, text]) => [path.replace('parts', top), text]);
}

async function survive(series: typeof points, { page: firstPage, context, model, site }) {
  const errors: Error[] = [];
  context.on('weberror', (event) => errors.push(event.error()));
  let page = firstPage;
  let app = appOn(page, site, model);
  await app.open(FILES);
  let files = FILES;
  let done = 0;

  async function dieAndReturn({ phase, delayMs, death }, index: number) {
    // The newest name sorts first, so the tree has it in view.
    const name = `n${99 - index}`;
    let step = 0;
    model.respond = () =>
      step < MAX_STEPS ? PHASES[phase].reply(name, step++) : { text: 'And then', finish: 'hang' };
    await app.setMode(phase === 'approval' ? 'Manual' : 'Full');
    await (index === 0 ? app.send('Work') : app.button('Continue').click());
    await PHASES[phase].reached(app, name, page);
    // The delay only picks the point. What follows must hold wherever that falls.
    await page.waitForTimeout(delayMs);

    const shown = await page.evaluate(shownAsSaved);
    if (death === 'reload') await page.reload();
    else {
      await crash(page);
      page = await context.newPage();
      app = appOn(page, site, model);
      await app.goto();
    }

    await expect(app.button('Continue')).toBeEnabled();
    await expect(app.transcript.getByText('Interrupted')).toHaveCount(index + 1);
    await expect(app.card).toBeHidden();
    const kept = await page.evaluate(shownAsSaved);
    expect(kept.messages).toBe(index + 1);
    expect(kept.done).toBeGreaterThanOrEqual(shown.done);

    const now = await app.files();
    const tops = [...new Set(Object.keys(now).map((path) => path.split('/')[0]))];
    expect(tops).toEqual(expect.arrayContaining(shown.names));
    const added = tops.filter((top) => top.startsWith(name));
    if (phase === 'stream' || phase === 'approval') expect(added).toEqual([]);
    // Each write that is marked as done has landed, and at most one more.
    if (phase === 'write') expect([0, 1]).toContain(added.length - (kept.done - done));
    // Nothing older has changed, and each new file and copy is whole.
    expect(now).toEqual({ ...files, ...Object.fromEntries(added.flatMap(wholeFilesOf)) });
    [files, done] = [now, kept.done];
  }

  for (const [index, point] of series.entries()) {
    const title = `${index}: ${point.death} ${point.delayMs} ms into the ${point.phase}`;
    await test.step(title, () => dieAndReturn(point, index), { timeout: 90_000 });
  }

  model.respond = () => say('Finished at last');
  await app.button('Continue').click();
  await expect(app.transcript).toContainText('Finished at last');
  await app.idle();
  await app.restore();
  expect(await app.files()).toEqual(FILES);
  await app.redo();
  await expect(app.transcript).toContainText('Finished at last');
  expect(await app.files()).toEqual(files);
  expect(errors).toEqual([]);
}

test.describe('reloaded or killed at random, the page loses nothing and Continue carries on', () => {
  test.describe.configure({ mode: 'parallel', timeout: 300_000 });
  for (let from = 0; from < points.length; from += POINTS) {
    test(`points ${from + 1} to ${from + POINTS} @extended`, ({ page, context, model, site }) =>
      survive(points.slice(from, from + POINTS), { page, context, model, site }));
  }
});
