import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { IDBFactory } from 'fake-indexeddb';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { hashOf } from '../base/hash';
import { toBytes, toText } from '../base/utf8';
import { Draft } from '../fs/draft';
import { FileError, StaleError } from '../fs/errors';
import { newCause } from '../fs/journal';
import { textAt } from '../fs/snapshot';
import { walk } from '../fs/tree';
import { tempFolder } from '../git/disk.fixture';
import { createProject } from '../store/catalog';
import { openDatabase } from '../store/database';
import { readJournal } from '../store/journal';
import { Project } from '../store/project';
import { Access, failure } from './api.fixture';
import { Link } from './link';
import { projectFrom } from './read';

const LINES = 'one\n-\n-\ntwo\n-\n-\nthree\n';
/** `out` is ignored, and so is not read. */
const START = ['a', 'b/a', 'b/b/a', 'out/a', 'out/b'];
/** No test can come between a check and the write that follows it, and nor can the page. */
const AFTER_THE_CHECK = ['close', 'remove'];

const path = fc.constantFrom(...START, 'b', 'b/b', 'c', 'c/a', 'out', 'out/c');
const edit = fc.record({
  kind: fc.constantFrom('edit', 'edit', 'edit', 'replace', 'remove', 'move'),
  path,
  to: path,
  line: fc.constantFrom(0, 3, 6),
});
const soon = fc.nat(30);
/** Those with a `soon` happen that many calls into what the link does next. */
const ownStep = fc.oneof(
  { weight: 5, arbitrary: fc.record({ inside: fc.array(edit, { minLength: 1, maxLength: 3 }) }) },
  {
    weight: 3,
    arbitrary: fc.record({ soon, trouble: fc.constantFrom('kill', 'kill', 'full', 'denied') }),
  },
  { weight: 1, arbitrary: fc.record({ soon, inside: fc.tuple(edit) }) },
  { weight: 1, arbitrary: fc.constant({ check: true }) },
);
const anyStep = fc.oneof(
  { weight: 5, arbitrary: ownStep },
  { weight: 2, arbitrary: fc.record({ outside: edit, isSeen: fc.boolean() }) },
  { weight: 1, arbitrary: fc.record({ soon, outside: edit }) },
);

function filesIn(folder: string) {
  const paths = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return Object.fromEntries(
    paths
      .filter((at) => !at.endsWith('.crswap') && fs.lstatSync(join(folder, at)).isFile())
      .map((at) => [at, fs.readFileSync(join(folder, at), 'utf8')]),
  );
}

/** Plays the steps, checking on the way that nothing is destroyed before it is stored. */
async function play(steps) {
  vi.stubGlobal('indexedDB', new IDBFactory());
  vi.stubGlobal('navigator', { locks: { request: (_name, _options, hold) => hold() } });
  const folder = tempFolder();
  const put = (at: string, text: string) => {
    fs.mkdirSync(dirname(join(folder, at)), { recursive: true });
    fs.writeFileSync(join(folder, at), text);
  };
  for (const at of START) put(at, `${LINES}${at}\n`);
  put('.gitignore', 'out\n');
  put('b/b/hidden.lnk', 'hidden');

  const database = await openDatabase();
  const id = await createProject(database, await projectFrom(new Access(folder).root, {}));
  /** Every text that the link has replaced or removed, and that has stood in the project. */
  const [destroyed, landed] = [new Set<string>(), new Set<string>()];
  const unstored: string[] = [];
  let versions = 0;
  let timed = [];
  let tab;

  /** Each version has a line that no other has. */
  const edited = (text: string | null, { kind, line }) => {
    const lines = (kind === 'edit' && text ? text : LINES).split('\n');
    return lines.with(line, `version ${++versions}`).join('\n');
  };

  function outside(change) {
    const [from, to] = [join(folder, change.path), join(folder, change.to)];
    try {
      if (change.kind === 'remove') fs.rmSync(from, { recursive: true });
      else if (change.kind === 'move') fs.renameSync(from, to);
      else put(change.path, edited(filesIn(folder)[change.path], change));
    } catch (error) {
      if (!error.syscall) throw error;
    }
  }

  async function inside(changes) {
    const { main } = tab.project;
    const draft = new Draft(main);
    try {
      for (const change of changes) {
        if (change.kind === 'remove') draft.remove(change.path);
        else if (change.kind === 'move') draft.move(change.path, change.to);
        else
          draft.writeFile(change.path, toBytes(edited(await textAt(draft, change.path), change)));
      }
      const changeSet = draft.changeSet();
      await main.commit(changeSet, newCause('Inside'));
      for (const bytes of changeSet.contents.values()) landed.add(toText(bytes));
    } catch (error) {
      if (!(error instanceof FileError || error instanceof StaleError || tab.isDead)) throw error;
    }
  }

  async function openTab() {
    const access = new Access(folder);
    const own = { access, isDead: false, isFull: false, status: null, project: null, link: null };
    const commits = [];
    async function tick(operation: string) {
      const due = AFTER_THE_CHECK.includes(operation)
        ? timed.filter((step) => !step.outside)
        : timed;
      for (const step of own.isDead ? [] : due.filter((each) => each.soon-- <= 0)) {
        timed = timed.filter((other) => other !== step);
        if (step.outside) outside(step.outside);
        if (step.inside) commits.push(inside(step.inside));
        if (step.trouble === 'kill') own.isDead = true;
        if (step.trouble === 'full') own.isFull = true;
        if (step.trouble === 'denied') access.permission = 'prompt';
      }
      if (own.isDead) throw new Error('The tab is dead.');
      if (own.isFull && operation === 'write') throw failure('QuotaExceededError');
    }
    access.before = tick;
    access.onDestroy = (at) => {
      const text = fs.readFileSync(at, 'utf8');
      if (text === '') return;
      destroyed.add(text);
      // Its reads begin before any later write, so it finds only what is stored by now.
      const stored = Project.open(database, id).then(({ main }) =>
        main.read(hashOf(toBytes(text))),
      );
      commits.push(stored.catch(() => unstored.push(text)));
    };
    const through = {
      ...access.through(database),
      put: (...change) => tick('store').then(() => database.put(...change)),
    };
    own.project = await Project.open(through, id);
    own.link = await Link.open(own.project, through, {
      onStatus: (status) => (own.status = status),
      onNotice() {},
    });
    tab = Object.assign(own, {
      async settle() {
        do await Promise.all([...commits.splice(0), own.link.sync()]);
        while (commits.length > 0);
      },
    });
    await own.link.check();
  }

  async function settle() {
    for (await tab.settle(); tab.isDead; await tab.settle()) {
      await tab.link.close();
      await openTab();
    }
  }

  async function check() {
    Object.assign(tab, { isFull: false }).access.permission = 'granted';
    await tab.link.check();
  }

  await openTab();
  for (const step of steps) {
    if ('soon' in step) timed.push({ ...step });
    else {
      if (step.inside) await inside(step.inside);
      if (step.outside) outside(step.outside);
      if (step.isSeen) await tab.link.look([step.outside.path, step.outside.to]);
      if (step.check) await check();
      await settle();
    }
  }
  timed = [];
  await check();
  await settle();
  await tab.link.close();
  expect(unstored).toEqual([]);
  expect(tab.status).toMatchObject({ fault: null, unwritten: [] });

  // What no record cites is freed.
  await (await Project.open(database, id)).tidy();
  const project = await Project.open(database, id);
  const files = {};
  for (const [at, node] of walk(project.main.tree)) {
    if (node.kind === 'file') files[at] = await textAt(project.main, at);
  }
  const journal = await readJournal(database, id);
  return { onDisk: filesIn(folder), files, journal, project, destroyed, landed };
}

const numRuns = 20 * Number(process.env.FUZZ ?? 1);

test('through changes on both sides, faults and kills, no version is lost and the two end alike', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(anyStep, { minLength: 8, maxLength: 24 }), async (steps) => {
      const { onDisk, files, journal, project, destroyed, landed } = await play(steps);
      const isUnread = (at: string) =>
        at.endsWith('.lnk') || (at.startsWith('out/') && !(at in files));
      expect(files).toEqual(
        Object.fromEntries(Object.entries(onDisk).filter(([at]) => !isUnread(at))),
      );

      const history = journal.flatMap(({ changes, conflicts }) => [...changes, ...conflicts]);
      const hashes = history
        .flatMap(({ before, after }) => [before?.hash, after?.hash])
        .filter(Boolean);
      const kept = await Promise.all(
        hashes.map(async (hash) => toText(await project.main.read(hash))),
      );
      for (const text of landed) expect(kept).toContain(text);
      for (const text of destroyed)
        expect(toText(await project.main.read(hashOf(toBytes(text))))).toBe(text);
    }),
    { numRuns },
  );
}, 600_000);

test('a write that is cut short is never taken for the work of another program @extended', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(ownStep, { minLength: 8, maxLength: 24 }), async (steps) => {
      const { onDisk, journal, landed } = await play(steps);
      expect(Object.values(onDisk)).toContain('hidden');
      const outside = journal.filter(({ cause }) => cause.isOutside);
      // Only what the project had not read can come from the disk, or be in its way.
      const paths = outside.flatMap(({ changes, conflicts }) => [...changes, ...conflicts]);
      const own = new Set([...landed].map((text) => hashOf(toBytes(text))));
      expect(paths.filter(({ path }) => !/^(out|b$|b\/b$|b\/a$)/.test(path))).toEqual([]);
      const arrived = outside.flatMap(({ changes }) => changes.map(({ after }) => after));
      expect(arrived.filter((entry) => entry?.size === 0 || own.has(entry?.hash))).toEqual([]);
    }),
    { numRuns },
  );
}, 600_000);
