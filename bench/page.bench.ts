// The page as a whole: what it loads first, whether it stalls, and what a long run costs.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { chromium, type Page } from '@playwright/test';
import { call, expect, say, test as base, zipOf } from '../e2e/support/app';
import { FIRST_SCREEN_BYTES, firstScreenScripts } from '../e2e/support/first-screen';
import { storeLongConversation } from '../e2e/support/long-conversation';
import { pieces } from '../e2e/support/model-formats/format';
import { framed, type ModelServer } from '../e2e/support/model-server';
import { cpuClock } from './cpu';
import { tasksDuring } from './long-tasks';
import { median, report } from './measure';

const FILES = 50_000;
const TURNS = 400;
const STEPS = 300;
/** Code is loaded and compiled by then. */
const WARM_UP_STEPS = 50;
const READ_TARGET_MS = 5;
const LONG_TURN = Number(process.env.STEPS ?? 2000);
const SLOWDOWN_TARGET = 1.2;
const BYTES_A_STEP_TARGET = 2000;
const REST_MS = 5000;
/** A piece is about six tokens, so this is some 1,000 tokens a second. */
const PIECE_MS = 6;
const KEY_MS = 50;
const SLOW = { timeout: 400_000 };

const SECTION = `## Findings

The **cart** rounds each line before it sums them, so \`total()\` can be a cent out. See [the rule](https://example.com/rounding).

1. Keep amounts in cents.
2. Round *once*, at the end.

| Case | Before | After |
| ---- | ------ | ----- |
| Three thirds | 0.99 | 1.00 |

\`\`\`js
export function total(lines) {
  return Math.round(lines.reduce((sum, line) => sum + line.cents, 0));
}
\`\`\`

`;
const LONG_REPLY = `${SECTION.repeat(100)}That is all.`;
const SENTENCE =
  'Then look at the rounding in the other modules, and add a test for each of them. ';

const test = base.extend({
  // A profile on disk, as a user has. Playwright's usual one keeps IndexedDB in memory.
  async context({ launchOptions, viewport }, provide) {
    const profile = mkdtempSync(join(tmpdir(), 'sandlark-page-'));
    // Or a measurement of memory waits for the next collection.
    const args = [...launchOptions.args, '--enable-blink-features=ForceEagerMeasureMemory'];
    const context = await chromium.launchPersistentContext(profile, {
      ...launchOptions,
      args,
      viewport,
    });
    await provide(context);
    await context.close();
    rmSync(profile, { recursive: true });
  },
});

const pathOf = (index: number) =>
  `packages/package-${index % 50}/src/feature-${Math.floor(index / 50) % 20}/module-${index}.js`;

function projectOf(count: number) {
  const modules = Array.from({ length: count - 1 }, (_, index) => [
    pathOf(index),
    `export const value${index} = ${index};\n`,
  ]);
  return zipOf({ ...Object.fromEntries(modules), 'notes.md': SECTION });
}

/** The window is so large that nothing is summarised. */
const configFor = ({ baseUrl }: ModelServer) => ({
  model: { baseUrl, name: 'scripted', contextTokens: 2_000_000 },
  runtime: 'builtin',
  verify: false,
  stepLimit: 2 * LONG_TURN,
});

const rounded = (value: number) => Number(value.toFixed(2));

/** Goes on with a reply that was scripted to hang, at a model's pace, and ends it. */
async function carryOn(model: ModelServer, text: string, reason: 'stop' | 'tool_calls') {
  await expect.poll(() => model.hanging, SLOW).not.toBeNull();
  const response = model.hanging;
  model.hanging = null;
  const chunk = (delta: object, finish_reason = null) =>
    framed({ choices: [{ index: 0, delta, finish_reason }] });
  for (const content of pieces(text)) {
    response.write(chunk({ content }));
    await pause(PIECE_MS);
  }
  response.end(`${chunk({}, reason)}data: [DONE]\n\n`);
}

/** Waits without Playwright's selectors, whose work on the page's thread would count as the page's. */
async function turnEnds(page: Page) {
  await page.waitForFunction(
    () => document.querySelector('[role=log]').ariaBusy === 'false',
    null,
    {
      polling: 200,
      ...SLOW,
    },
  );
}

test('first screen', async ({ app, browser, page }) => {
  const { sizes, total } = await firstScreenScripts(page, app.goto);
  const rows = Object.entries(sizes).map(([path, bytes]) => [path, { bytes }]);
  report(browser, 'First screen, gzipped JavaScript', {
    ...Object.fromEntries(rows),
    total: { bytes: total, target: FIRST_SCREEN_BYTES },
  });
});

test('at rest', async ({ app, browser, context, model, page }) => {
  const cpuMs = await cpuClock(context);
  async function percentOfACore() {
    // Work that was set off earlier, such as compiling and collecting, ends first.
    await pause(REST_MS);
    const before = await cpuMs();
    await pause(REST_MS);
    return (100 * ((await cpuMs()) - before)) / REST_MS;
  }

  await app.goto({ config: configFor(model) });
  await app.openZip(projectOf(1000));
  await expect(page.getByRole('status', { name: 'Runtime' })).toContainText('Built-in', SLOW);
  await page.getByRole('treeitem', { name: 'notes.md' }).click();
  await page.getByRole('textbox', { name: 'File contents' }).click();
  const idle = await percentOfACore();
  await app.send('Think.', { ...call('read_file', { path: 'notes.md' }), finish: 'hang' });
  await expect.poll(() => model.hanging, SLOW).not.toBeNull();
  const waiting = await percentOfACore();
  await app.button('Stop').click();
  await turnEnds(page);
  await page.goto('data:text/html,<textarea autofocus></textarea>');
  const blank = await percentOfACore();

  const row = (share: number) => ({
    '% of a core': rounded(share),
    'over the blank page': rounded(share - blank),
  });
  report(browser, "CPU at rest, of all the browser's processes", {
    'A blank page with a caret': row(blank),
    'Idle, with the caret in the editor': row(idle),
    'Waiting for the model': row(waiting),
  });
});

test('long tasks', async ({ app, browser, model, page }) => {
  await app.goto({ config: configFor(model) });
  await app.openZip(projectOf(FILES));
  await expect(page.getByRole('treeitem').first()).toBeVisible(SLOW);
  const entries = await storeLongConversation(page, TURNS);
  await page.reload();
  await expect(app.transcript).toContainText(`Answer ${TURNS}.`, SLOW);
  await app.setMode('Edits');
  await page.getByRole('treeitem', { name: 'notes.md' }).click();
  const editor = page.getByRole('textbox', { name: 'File contents' });
  await expect(editor).toContainText('Findings');

  const type = (text: string) => page.keyboard.type(text, { delay: KEY_MS });
  async function whileTyping(text: string, work: () => Promise<unknown>) {
    await app.message.fill(text);
    const tasks = await tasksDuring(page, async () => {
      await page.keyboard.press('Enter');
      await Promise.all([work(), pause(1000).then(() => type(SENTENCE))]);
      await turnEnds(page);
    });
    await app.message.clear();
    return tasks;
  }
  const rows: Record<string, object> = {};

  model.script({ finish: 'hang' });
  rows[`Typing during a reply of ${Math.round(LONG_REPLY.length / 1000)} KB`] = await whileTyping(
    'Report.',
    () => carryOn(model, LONG_REPLY, 'stop'),
  );
  await expect(app.transcript).toContainText('That is all.');

  for (let index = 0; index < 50; index++) {
    const path = pathOf(index);
    model.script(
      { text: 'The next one.', ...call('read_file', { path }) },
      call('edit_file', { path, edits: [{ old: 'const', new: 'let' }] }),
      call('write_file', { path: `docs/part-${index}.md`, content: SECTION.repeat(3) }),
    );
  }
  model.script(say('All are changed.'));
  rows['Typing during 150 reads and writes'] = await whileTyping('Change them.', () => pause(0));
  await expect(app.transcript).toContainText('All are changed.');

  await app.message.focus();
  rows['Typing an @path'] = await tasksDuring(page, () => type('@feature-19/module-49998'));
  await expect(page.getByRole('option').first()).toContainText('module-49998.js');
  await app.message.clear();

  await editor.click();
  rows['Typing in the editor'] = await tasksDuring(page, () => type(SENTENCE));
  await expect(editor).toContainText(SENTENCE.trim());

  await app.transcript.hover();
  rows['Scrolling back'] = await tasksDuring(page, async () => {
    for (let turn = 0; turn < 60; turn++) {
      await page.mouse.wheel(0, -1000);
      await pause(KEY_MS);
    }
  });
  report(browser, `The page's thread, with ${entries} entries and ${FILES} files`, rows);
});

/** The JavaScript and the DOM of the page and its workers, after a collection. */
async function megabytes(page: Page) {
  const { bytes } = await page.evaluate<{ bytes: number }>(
    'performance.measureUserAgentSpecificMemory()',
  );
  return bytes / 1e6;
}

test('a long run', async ({ app, browser, model, page }) => {
  await app.goto({ config: configFor(model) });
  await app.openZip(projectOf(1000));
  await expect(page.getByRole('status', { name: 'Runtime' })).toContainText('Built-in');

  // Steps of one read and of two take turns, so that they differ by a read and by nothing else.
  const replies = Array.from({ length: WARM_UP_STEPS + STEPS + 1 }, (_, step) => ({
    text: `Step ${step}.`,
    calls: [step, step + 500]
      .slice(0, 1 + (step % 2))
      .map((index) => ({ name: 'read_file', input: { path: pathOf(index) } })),
  }));
  const stops = [WARM_UP_STEPS, WARM_UP_STEPS + STEPS / 2, WARM_UP_STEPS + STEPS];
  let arrivals: number[] = [];
  model.respond = () => void arrivals.push(performance.now());
  /** From each request to the next, less the steps in which memory was measured. */
  const stepMs = (parity: number) =>
    median(
      arrivals.flatMap((time, step) =>
        step > WARM_UP_STEPS && step < stops.at(-1) && step % 2 === parity && !stops.includes(step)
          ? arrivals[step + 1] - time
          : [],
      ),
    );

  model.script(
    ...replies.map((reply, step) =>
      stops.includes(step) ? { ...reply, finish: 'hang' as const } : reply,
    ),
    say('All are read.'),
  );
  await app.message.fill('Read them all.');
  await page.keyboard.press('Enter');
  const memory: number[] = [];
  while (memory.length < stops.length) {
    await expect.poll(() => model.hanging, SLOW).not.toBeNull();
    memory.push(await megabytes(page));
    await carryOn(model, '', 'tool_calls');
  }
  await turnEnds(page);
  expect(model.results().at(-1)).toContain(`value${stops.at(-1)}`);
  const [one, two] = [stepMs(0), stepMs(1)];

  // The peer sends the same requests from the same page, and does nothing with the replies.
  const bodies = model.requests.splice(0, replies.length).map((body) => JSON.stringify(body));
  arrivals = [];
  model.script(...replies);
  await page.evaluate(
    async ([url, all]) => {
      const headers = { 'content-type': 'application/json' };
      for (const body of all) await (await fetch(url, { method: 'POST', headers, body })).text();
    },
    [`${model.baseUrl}/chat/completions`, bodies] as const,
  );
  const bare = stepMs(0);

  report(browser, `A step, the median of ${STEPS}`, {
    'The request alone': { ms: rounded(bare) },
    'A step with one read': { ms: rounded(one), ratio: rounded(one / bare) },
    'A step with two': { ms: rounded(two), ratio: rounded(two / bare) },
    'What a read adds': { ms: rounded(two - one), target: READ_TARGET_MS },
  });
  const rows = stops.map((step, index) => [
    `Step ${step}`,
    { MB: rounded(memory[index]), ratio: rounded(memory[index] / memory[0]) },
  ]);
  report(browser, 'Memory within one turn', Object.fromEntries(rows));
});

test('a very long turn', async ({ app, browser, context, model, page }) => {
  await app.goto({ config: configFor(model) });
  await app.openZip(projectOf(LONG_TURN));
  await expect(page.getByRole('status', { name: 'Runtime' })).toContainText('Built-in', SLOW);
  const cpuMs = await cpuClock(context);

  /** The second hundred and the last, by their first steps. */
  const starts = [100, LONG_TURN - 100];
  const stops = starts.flatMap((start) => [start, start + 100]);
  const bodies = new Map<number, string>();
  let step = -1;
  // A step runs from the end of one reply to the next request. The model's own time is left out.
  const stepMs: number[] = [];
  let repliedAt = 0;
  model.respond = (body) => {
    stepMs[step++] = model.receivedAt - repliedAt;
    if (starts.includes(step - 50)) bodies.set(step - 50, JSON.stringify(body));
    model.requests.length = 0;
    queueMicrotask(() => (repliedAt = performance.now()));
    const read = call('read_file', { path: pathOf(step % (LONG_TURN - 1)) });
    return { text: `Step ${step}.`, ...read, finish: stops.includes(step) ? 'hang' : undefined };
  };
  await app.message.fill('Read them all.');
  await page.keyboard.press('Enter');

  const hundreds: { ms: number; cpu: number; bytes: number }[] = [];
  for (const start of starts) {
    await expect.poll(() => model.hanging, SLOW).not.toBeNull();
    await megabytes(page);
    const before = await cpuMs();
    await carryOn(model, '', 'tool_calls');
    await expect.poll(() => model.hanging, { ...SLOW, intervals: [50] }).not.toBeNull();
    const cpu = ((await cpuMs()) - before) / 100;
    const ms = median(stepMs.slice(start + 1, start + 100));
    hundreds.push({ ms, cpu, bytes: (await megabytes(page)) * 1e6 });
    if (step < LONG_TURN) await carryOn(model, '', 'tool_calls');
  }
  await app.button('Stop').click();
  await turnEnds(page);

  // The peer writes and sends a request from the middle of each hundred, and does nothing else.
  const alone: number[] = [];
  for (const body of bodies.values()) {
    const times: number[] = [];
    model.respond = () => {
      times.push(model.receivedAt - repliedAt);
      queueMicrotask(() => (repliedAt = performance.now()));
      return say('Read.');
    };
    await page.evaluate(
      async ([url, json]) => {
        const [headers, request] = [{ 'content-type': 'application/json' }, JSON.parse(json)];
        for (let count = 0; count < 50; count++)
          await (
            await fetch(url, { method: 'POST', headers, body: JSON.stringify(request) })
          ).text();
      },
      [`${model.baseUrl}/chat/completions`, body] as const,
    );
    alone.push(median(times));
  }

  const row = ([second, last]: number[], target?: number) => ({
    'second hundred': rounded(second),
    'last hundred': rounded(last),
    ratio: rounded(last / second),
    ...(target && { target }),
  });
  report(browser, `A turn of ${LONG_TURN} steps, each request with the whole history`, {
    'A step, ms': row(
      hundreds.map(({ ms }) => ms),
      SLOWDOWN_TARGET,
    ),
    'Its request, KB': row([...bodies.values()].map(({ length }) => length / 1000)),
    'That request alone, ms': row(alone),
    'CPU a step, ms': row(hundreds.map(({ cpu }) => cpu)),
  });
  const growth = (hundreds[1].bytes - hundreds[0].bytes) / (starts[1] - starts[0]);
  report(browser, 'Memory of the page and its workers', {
    'Growth a step': { bytes: Math.round(growth), target: BYTES_A_STEP_TARGET },
  });
});
