import 'fake-indexeddb/auto';
import fc from 'fast-check';
import { IDBFactory } from 'fake-indexeddb';
import { beforeEach, expect, test } from 'vitest';
import { snapshotOf } from '../fs/snapshot';
import { newCause } from '../fs/journal';
import { repositoryOf } from '../fs/branch.fixture';
import { Draft } from '../fs/draft';
import { hashOf } from '../base/hash';
import { encodeText } from '../fs/text';
import { EMPTY_TREE, lookup, walk } from '../fs/tree';
import { draftOf, listing, operations } from '../fs/tree.fixture';
import { createProject } from './catalog';
import { openDatabase, type FencedDatabase } from './database';
import { readJournal } from './journal';
import { sizeOf } from './pack';
import { Project } from './project';
import { removeConversation, removeProject, sizeOfProject } from './space';

let database: FencedDatabase;

beforeEach(async () => {
  globalThis.indexedDB = new IDBFactory();
  database = await openDatabase();
});

async function newProject() {
  const id = await createProject(database, { name: 'p', tree: EMPTY_TREE, contents: new Map() });
  return Project.open(database, id);
}

/** All under one cause, so that the journal cites only the first version and the last. */
const TYPING = newCause('Typing');

function write(workspace, files: Record<string, string>) {
  const draft = new Draft(workspace);
  for (const [path, text] of Object.entries(files)) draft.writeFile(path, encodeText(text));
  return workspace.commit(draft.changeSet(), TYPING);
}

const textAt = async (workspace, path: string) =>
  Buffer.from(await workspace.read(lookup(workspace.tree, path).hash)).toString();

async function packedBytes({ record }: Project) {
  return (await database.list(`pack/${record.id}/`)).reduce((sum, pack) => sum + sizeOf(pack), 0);
}

test('unchanged content is stored once, in files and repository alike', async () => {
  const project = await newProject();
  const large = 'x'.repeat(100_000);
  await write(project.main, { a: large, b: large });
  await write(project.main, { a: 'new', 'c/d': large });
  await write(repositoryOf(project.main), { object: large });
  expect(await packedBytes(project)).toBe(100_003);
});

test('a restore leaves the repository as it is', async () => {
  const project = await newProject();
  const start = project.record.tree;
  await write(project.main, { a: 'one' });
  await write(repositoryOf(project.main), { HEAD: 'ref' });
  await project.restore(start, newCause('Restore'), (_, land) => land([]));
  const reopened = await Project.open(database, project.record.id);
  expect(listing(reopened.main.tree)).toEqual([]);
  expect(await textAt(repositoryOf(reopened.main), 'HEAD')).toBe('ref');
});

test('tidying keeps exactly what the remaining records cite', async () => {
  const step = fc.record({ steps: operations, citedBy: fc.constantFrom('kept', 'deleted', null) });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 5 }), async (history) => {
      const project = await newProject();
      const { id } = project.record;
      const wanted = [];
      for (const [index, { steps, citedBy }] of history.entries()) {
        const cause = newCause('Turn', { conversationId: 'deleted' });
        await project.main.commit(draftOf(project.main, steps).changeSet(), cause);
        const tree = project.cite();
        if (citedBy)
          await database.put([[`event/${id}/${citedBy}/${index}`, { unheardOf: [{ tree }] }]]);
        if (citedBy === 'kept' || index === history.length - 1)
          wanted.push([tree, project.main.tree]);
      }
      await removeConversation(database, id, 'deleted');
      await project.tidy();

      const sizes = new Map();
      for (const opened of [project, await Project.open(database, id)]) {
        for (const [hash, tree] of wanted) {
          expect(listing(await opened.treeAt(hash))).toEqual(listing(tree));
          for (const [, node] of walk(tree)) {
            if (node.kind !== 'file') continue;
            expect(hashOf(await opened.main.read(node.hash))).toBe(node.hash);
            sizes.set(node.hash, node.size);
          }
        }
      }
      expect(await packedBytes(project)).toBe([...sizes.values()].reduce((a, b) => a + b, 0));
    }),
    { numRuns: 30 },
  );
});

test('tidying that is cut short at any write loses nothing', async () => {
  for (let allowed = 0; allowed < 4; allowed++) {
    const project = await newProject();
    await write(project.main, { kept: 'kept', replaced: 'old' });
    await write(project.main, { replaced: 'between' });
    await write(project.main, { replaced: 'new' });
    let writes = 0;
    const failing = {
      ...database,
      put: (...change) =>
        writes++ < allowed ? database.put(...change) : Promise.reject(new Error('cut')),
    };
    await expect((await Project.open(failing, project.record.id)).tidy()).rejects.toThrow('cut');

    const reopened = await Project.open(database, project.record.id);
    await write(reopened.main, { again: 'between', older: 'old' });
    const texts = ['kept', 'replaced', 'again', 'older'].map((path) => textAt(reopened.main, path));
    expect(await Promise.all(texts)).toEqual(['kept', 'new', 'between', 'old']);
  }
});

test('tidying that was put off is done when it is next due', async () => {
  const project = await newProject();
  await write(project.main, { a: 'old' });
  await write(project.main, { a: 'newer' });
  await project.tidyIfDue();
  expect(await packedBytes(project)).toBe(8);
  await project.tidyLater();
  await (await Project.open(database, project.record.id)).tidyIfDue();
  expect(await packedBytes(project)).toBe(5);
});

test('a missing pack fails only the restore that needs it, and its content can be saved anew', async () => {
  const project = await newProject();
  const { id } = project.record;
  await write(project.main, { a: 'lost' });
  const [lost, [pack]] = [project.record.tree, await database.keys(`pack/${id}/`)];
  await write(project.main, { a: 'safe' });
  const safe = project.record.tree;
  await write(project.main, { a: 'latest' });
  await database.put([], [pack]);

  await expect(project.restore(lost, newCause('Restore'), (_, land) => land([]))).rejects.toThrow(
    'is gone',
  );
  expect(await textAt(project.main, 'a')).toBe('latest');
  await project.restore(safe, newCause('Restore'), (_, land) => land([]));
  expect(await textAt(project.main, 'a')).toBe('safe');

  const reopened = await Project.open(database, id);
  await write(reopened.main, { b: 'lost' });
  expect(await textAt(reopened.main, 'b')).toBe('lost');
});

test("deleting a project removes its records of every kind, and no other project's", async () => {
  const [doomed, other] = [await newProject(), await newProject()];
  await write(other.main, { a: 'stays' });
  const before = (await database.keys('')).filter((key) => !key.includes(doomed.record.id));
  await write(doomed.main, { a: 'goes' });
  await database.put([[`unheard-of/${doomed.record.id}/1`, 1]]);
  await removeProject(database, doomed.record.id);
  expect(await database.keys('')).toEqual(before);
});

test('a fenced write lands only while the fence stands', async () => {
  expect(await database.putIf(['fence', undefined], [['fence', 'moved']])).toBe(true);
  expect(await database.putIf(['fence', undefined], [['late', 1]], ['fence'])).toBe(false);
  expect(await database.keys('')).toEqual(['fence', 'format']);
});

test('a log that grows takes about its own size, and each cited version is exact', async () => {
  const project = await newProject();
  const versions = new Map<string, string>();
  let log = '';
  for (let save = 0; save < 500; save++) {
    log += `${save} `.padEnd(953, '.') + '\n';
    await write(project.main, { 'app.log': log });
    if (save % 100 === 50) versions.set(project.cite(), log);
  }
  expect(await sizeOfProject(database, project.record.id)).toBeLessThan(log.length * 1.5);

  await database.put([[`event/${project.record.id}/c/1`, [...versions.keys()]]]);
  for (const isTidied of [false, true]) {
    if (isTidied) await project.tidy();
    const reopened = await Project.open(database, project.record.id);
    expect(await textAt(reopened.main, 'app.log')).toBe(log);
    for (const [hash, text] of versions) {
      expect(await textAt(snapshotOf(reopened.main, await reopened.treeAt(hash)), 'app.log')).toBe(
        text,
      );
    }
  }
  expect(await sizeOfProject(database, project.record.id)).toBeLessThan(log.length * 1.05);
});

test('every version of a large file reads back, through edits anywhere, reopenings and tidying', async () => {
  const edit = fc.record({
    at: fc.nat(12_000),
    removed: fc.nat(300),
    added: fc.string(),
    then: fc.oneof(
      { weight: 8, arbitrary: fc.constantFrom('join', 'next', 'next') },
      { weight: 1, arbitrary: fc.constantFrom('reopen', 'tidy') },
    ),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 40, maxLength: 80 }), async (edits) => {
      let project = await newProject();
      let text = Array.from({ length: 4000 }, (_, line) => line).join('\n');
      let cause = newCause('Edit');
      for (const { at, removed, added, then } of edits) {
        text = text.slice(0, at) + added + text.slice(at + removed);
        const draft = new Draft(project.main);
        draft.writeFile('a', encodeText(text));
        await project.main.commit(draft.changeSet(), cause);
        if (then !== 'join') cause = newCause('Edit');
        if (then === 'tidy') await project.tidy();
        if (then === 'reopen') project = await Project.open(database, project.record.id);
      }
      const { main } = await Project.open(database, project.record.id);
      expect(await textAt(main, 'a')).toBe(text);
      for (const { after } of (await readJournal(database, project.record.id)).flatMap(
        (entry) => entry.changes,
      )) {
        expect(hashOf(await main.read(after.hash))).toBe(after.hash);
      }
    }),
    { numRuns: 8 },
  );
});

test('opening reads no more records for a long history than for a short one', async () => {
  const project = await newProject();
  for (let save = 0; save < 300; save++) {
    const draft = new Draft(project.main);
    draft.writeFile('a', encodeText(String(save)));
    await project.main.commit(draft.changeSet(), newCause('Edit'));
  }
  const read: string[] = [];
  const get = (key: string) => (read.push(key), database.get(key));
  const reopened = await Project.open({ ...database, get }, project.record.id);
  expect(await textAt(reopened.main, 'a')).toBe('299');
  expect(read.length).toBeLessThan(40);
  expect(read.filter((key) => !/^(project|index|pack)\//.test(key))).toEqual([]);
});
