import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { say } from '../../../e2e/support/model-server';
import { LOG_FORMAT } from '../../session/log';
import { scriptedModel } from '../../agent/agent.fixture';
import { studioOver } from '../studio.fixture';

/** A sample is what a released build stored. It never changes: a new format gets a new one. */
async function storeSample(format: number | string, alter = (_key: string, record) => record) {
  const { records, packs } = JSON.parse(
    readFileSync(
      `e2e/samples/${typeof format === 'string' ? format : `log-format-${format}`}.json`,
      'utf8',
    ),
  );
  const model = await scriptedModel();
  const page = await studioOver({}, model);
  await page.database.put([
    ...Object.entries(records)
      .map(([key, record]) => [key, alter(key, record)])
      .filter(([, record]) => record),
    ...Object.entries<string>(packs).map(([key, text]) => [key, new Blob([text])]),
  ]);
  const events = Object.keys(records)
    .filter((key) => key.startsWith('event/'))
    .map((key) => records[key]);
  return { page, model, events, records };
}

async function openSample(...sample: Parameters<typeof storeSample>) {
  const stored = await storeSample(...sample);
  await stored.page.load();
  return stored;
}

const labels = async (page) => (await page.commands.listUndoPoints()).map(({ label }) => label);

test("the log's present format has a sample, of which no field is lost in reading", async () => {
  const { page, events } = await openSample(LOG_FORMAT);
  expect(page.events.map((event) => ({ ...event, format: LOG_FORMAT }))).toEqual(events);
});

test.each([2, 3])(
  'a log in format %i opens, goes on, and takes its files forward and back',
  async (format) => {
    const { page, model } = await openSample(format);
    expect(page.entries('interrupted')).toHaveLength(1);
    expect(await labels(page)).toContain('$ rm src/b.txt');
    await page.turn('Continue', [say('Carried on')]);
    expect(JSON.stringify(model.requests)).toContain('The user restored the files');

    await page.commands.restore(page.entries('restored')[0].id, 'files');
    expect(await page.files()).toMatchObject({ 'a.txt': 'uno\r\n', 'c.txt': 'three\n' });
    await page.commands.restore(page.entries('message')[0].id, 'both');
    expect(await page.files()).toEqual({ 'a.txt': 'one\r\n', 'src/b.txt': 'two\n' });
    expect([...page.problems, ...model.faults]).toEqual([]);
  },
);

test('turns that came without undo points are listed from the log, and revert', async () => {
  const { page } = await openSample(2, (key, record) => !key.startsWith('undo/') && record);
  expect(await labels(page)).toEqual(['Start a job', 'Translate @a.txt']);
  const [, { id }] = await page.commands.listUndoPoints();
  await page.commands.revert({ changes: await page.commands.changesIn(id) }, id);
  expect((await page.files())['a.txt']).toBe('one\r\n');
});

test.each([
  [{ format: LOG_FORMAT + 1 }, 'saved by a newer Sandlark'],
  [{ type: 'nonsense' }, 'Event 4 of this conversation is damaged'],
])(
  'a log with an event that has %o is refused, and the project still opens',
  async (fields, problem) => {
    const { page } = await openSample(LOG_FORMAT, (key, record) =>
      key.startsWith('event/') && key.endsWith('000000003') ? { ...record, ...fields } : record,
    );
    expect(page.problems).toEqual([expect.stringContaining(problem)]);
    await page.turn('Hello', [say('Hello')]);
    expect((await page.files())['a.txt']).toBe('uno\r\n');
  },
);

test('a migration that fails leaves the old records as they were, and the files exportable', async () => {
  const { page, records } = await storeSample(2);
  const before = await Promise.all(Object.keys(records).map((key) => page.database.get(key)));
  const full = () => Promise.reject(new Error('No room.'));
  await page.load({ ...page.database, put: full, putIf: full });

  expect(page.problems[0]).toMatch(/could not be brought up to date.*No room/);
  expect(await Promise.all(Object.keys(records).map((key) => page.database.get(key)))).toEqual(
    before,
  );
  const zip = await page.commands.exportFile({ kind: 'project' }, []);
  expect(strFromU8(unzipSync(new Uint8Array(await zip.arrayBuffer()))['a.txt'])).toBe('uno\r\n');

  await page.load();
  expect(page.entries('interrupted')).toHaveLength(1);
  expect(await page.database.keys('undo/')).toEqual([]);
});

test('the history that the first release wrote in Chromium is whole after the migration', async () => {
  const { page } = await openSample('format-2-history');
  const points = await page.commands.listUndoPoints();
  expect(points.map(({ label }) => label)).toEqual([
    'Revert a hunk of a.txt',
    'Elsewhere',
    'Restore to before “Undone”',
    'Undone',
    'A job',
    'Spell',
    'Edit b.txt',
  ]);
  // It was stored in two parts, and has lost a hunk since.
  const spelled = await page.commands.changesIn(points[5].id);
  const textOf = async ({ after }) => strFromU8(await page.commands.readContent(after.hash));
  expect(spelled).toHaveLength(207);
  expect([await textOf(spelled[0]), await textOf(spelled[2])]).toEqual([
    '1\n2\n3\n4\n5\n6\nseven\n',
    'y\n',
  ]);

  await page.commands.openConversation(page.state.conversations[1].id);
  await page.commands.restore(page.entries('restored')[0].id, 'both');
  expect(await page.files()).toMatchObject({ 'c.txt': 'c\n', 'late.txt': 'late\n' });
  await page.commands.restore(page.entries('message')[1].id, 'both');
  expect(await page.files()).toEqual({ 'a.txt': '1\n2\n3\n4\n5\n6\n7\n', 'b.txt': 'my two\n' });
  expect(page.problems).toEqual([]);
});
