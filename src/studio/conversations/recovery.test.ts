import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { readJournal } from '../../store/journal';
import { writeFiles } from '../../shell/project.fixture';
import { lookup } from '../../fs/tree';
import { encodeText } from '../../fs/text';
import { newCause } from '../../fs/journal';
import { applyChanges, diffTrees } from '../../fs/change-set';
import { hashOf } from '../../base/hash';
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
  model.respond = ({ messages }) =>
    messages.at(-1).content.endsWith('Work') ? REPLY : say('Done');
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

const KILLS = 20 * Number(process.env.FUZZ ?? 1);
const KILLS_A_PROJECT = 10;

/** Two turns, a job, a fork and the editor all write, until the page dies at a given transaction. */
async function workUntilKilled(page, transactions: number, name: string) {
  const dead = Promise.withResolvers<void>();
  const writes = [];
  const putIf = (...write) => {
    if (writes.length < transactions) return writes[writes.push(page.database.putIf(...write)) - 1];
    dead.resolve();
    return new Promise(() => {});
  };
  await page.load({ ...page.database, putIf });
  const { commands, studio } = page;
  const { main } = studio.open.project;

  async function converse() {
    for (const side of ['left', 'right']) {
      await commands.openConversation(side);
      await commands.send(`${name}-${side}`, { plan: false, dryRun: false });
    }
  }
  async function typeAndFork() {
    for (let save = 0; ; save++) {
      await commands.saveFile('a', encodeText(`${name} ${save}\n`), lookup(main.tree, 'a'));
      const fork = main.fork();
      await writeFiles(fork, { 'src/b': `${name} ${save}\n`, 'src/c': `${name} ${save}\n` });
      await fork.land(fork.diff(), newCause('Fork'));
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
  }
  const job = commands.runInTerminal(
    '1',
    `while true; do echo ${name} >> log; sleep 0.005; done &`,
  );
  await Promise.race([dead.promise, Promise.all([converse(), typeAndFork(), job])]);
  await Promise.all(writes);
  await new Promise((resolve) => setTimeout(resolve));
  void studio.open.close();
  return main.tree;
}

test(
  'killed while many write, the page keeps all that it showed, and the journal accounts for every byte @extended',
  { timeout: KILLS * 30_000 },
  async () => {
    const model = await scriptedModel();
    model.respond = ({ messages }) => {
      const { role, content } = messages.at(-1);
      return role === 'user'
        ? call('write_file', { path: content.split('\n').at(-1), content })
        : say('Done');
    };
    let page;
    for (const [index, transactions] of fc.sample(fc.noBias(fc.nat(60)), KILLS).entries()) {
      if (index % KILLS_A_PROJECT === 0) {
        page = await studioOver({ ...FILES, log: 'start\n'.repeat(2000) }, model, {
          verify: false,
        });
      }
      const shown = await workUntilKilled(page, transactions, `n${index}`);
      await page.load();
      const { project } = page.studio.open;
      expect(diffTrees(shown, project.main.tree)).toEqual([]);

      let replayed = await project.treeAt(project.record.imported);
      for (const { changes } of await readJournal(page.database, project.record.id)) {
        replayed = applyChanges(replayed, changes);
        for (const { after } of changes.filter((change) => change.after?.kind === 'file')) {
          expect(hashOf(await project.main.read(after.hash))).toBe(after.hash);
        }
      }
      expect(diffTrees(replayed, project.main.tree)).toEqual([]);
      for (const { id } of page.entries('message')) {
        expect(await page.commands.previewRestore(id)).not.toBeNull();
      }
      expect(page.problems).toEqual([]);
    }
  },
);
