import { expect, test, vi } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { scriptedModel } from '../../agent/agent.fixture';
import { studioOver } from '../studio.fixture';

const FILES = { a: 'a\n', 'src/b': 'b\n', 'src/c': 'c\n' };
const REPLY = {
  calls: [
    call('write_file', { path: 'a', content: 'new\n' }),
    call('move_path', { from: 'src', to: 'lib' }),
    run('rm a; echo d > d'),
  ].flatMap(({ calls }) => calls),
};
/** The files after none, one, two and all of those calls. */
const STAGES = [
  FILES,
  { ...FILES, a: 'new\n' },
  { a: 'new\n', 'lib/b': 'b\n', 'lib/c': 'c\n' },
  { d: 'd\n', 'lib/b': 'b\n', 'lib/c': 'c\n' },
];

/** Runs the turn in a page that dies after so many transactions. `null` if the turn ends first. */
async function reloadedAfter(transactions: number, model) {
  const page = await studioOver(FILES, model);
  const { putIf } = page.database;
  let count = 0;
  const dying = vi
    .spyOn(page.database, 'putIf')
    .mockImplementation((...write) =>
      ++count > transactions ? new Promise(() => {}) : putIf(...write),
    );
  model.respond = ({ messages }) => (messages.at(-1).content === 'Work' ? REPLY : say('Done'));
  await page.send('Work', []);
  await page.until(async () => {
    const { approval, busy } = page.state;
    if (approval) await page.commands.answer(approval.id, { allowed: true, scope: 'once' });
    return count > transactions || !busy;
  });
  if (count <= transactions) return null;
  const shown = { events: [...page.events], files: await page.files() };
  dying.mockRestore();
  page.state = {};
  await page.load();
  expect({ events: page.events, files: await page.files() }).toEqual(shown);
  return page;
}

test(
  'a turn cut off after any of its transactions is whole, goes on, and can be taken back',
  { timeout: 60_000 },
  async () => {
    const model = await scriptedModel();
    const stagesSeen = new Set<number>();
    for (let transactions = 1; ; transactions++) {
      const page = await reloadedAfter(transactions, model);
      if (!page) break;
      const files = await page.files();
      const done = page.entries('call').filter(({ result }) => result).length;
      // A change is stored before its call's result is.
      expect(STAGES.slice(done, done + 2)).toContainEqual(files);
      stagesSeen.add(done);
      expect(page.entries('interrupted')).toHaveLength(1);

      const [point] = await page.commands.listUndoPoints();
      expect(point ? await page.commands.changesIn(point.id) : []).toEqual(
        await page.commands.changesIn(null),
      );
      await page.turn('Continue', []);
      await page.commands.restore(page.entries('message')[0].id, 'both');
      expect(await page.files()).toEqual(FILES);
      await page.commands.restore(page.entries('restored')[0].id, 'both');
      expect(await page.files()).toEqual(files);
      expect([...page.problems, ...model.faults]).toEqual([]);
    }
    expect([...stagesSeen]).toEqual([0, 1, 2, 3]);
  },
);
