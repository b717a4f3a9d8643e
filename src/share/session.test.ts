import 'fake-indexeddb/auto';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commit } from '../fs/branch.fixture';
import { diffTrees } from '../fs/change-set';
import { createProject } from '../store/catalog';
import { openDatabase } from '../store/database';
import { Project } from '../store/project';
import { encodeText } from '../fs/text';
import { walk } from '../fs/tree';
import { draftOf, listing, operations } from '../fs/tree.fixture';
import { listConversations, SessionLog } from '../session/log';
import { decision, ended, logOf, message, reply, result } from '../session/log.fixture';
import { restore } from '../session/history/restore';
import { transcriptOf } from '../session/views/transcript';
import { fetchSession } from './fetch-session';
import { forkSession } from './fork';
import { MAX_INFLATED_BYTES, writeSessionFile } from './format';
import { addressIn, bytesIn, INLINE } from './link';
import { openSession } from './open';
import { sessionOver, textsOf } from './share.fixture';
import { lastTree, treeAfter } from './timeline';

test('a link gives back the files exactly as they stood at every step', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(operations, operations), { maxLength: 4 }),
      async (turns) => {
        const session = await sessionOver({ 'a/b': 'start' });
        const { workspace } = session;
        const trees = [];
        for (const [byUser, byAgent] of turns) {
          await commit(workspace, draftOf(workspace, byUser).changeSet());
          session.checkpoint();
          const before = workspace.tree;
          await commit(workspace, draftOf(workspace, byAgent).changeSet());
          session.add(result('call', { changes: diffTrees(before, workspace.tree) }));
          trees.push(before, workspace.tree);
        }
        const shared = (await session.share()).session;
        expect(trees.map((_, step) => listing(treeAfter(shared, step + 1)))).toEqual(
          trees.map(listing),
        );
        expect(listing(lastTree(shared))).toEqual(listing(workspace.tree));
      },
    ),
    { numRuns: 50 },
  );
});

test('a dry run moves no file until it is applied, and a lost checkpoint loses no start', async () => {
  const session = await sessionOver({ a: 'old' });
  const changes = await session.change({ a: 'new' });
  session.add({ ...message(), dryRun: true }, result('c', { outcome: 'withheld', changes }));
  session.add(
    { type: 'proposal', changes },
    { type: 'proposal-settled', proposal: 'e2', applied: true },
  );
  const { session: shared, contents } = await session.share();
  const at = (count) => textsOf(treeAfter(shared, count), contents).a;
  expect([0, 3, 4].map(at)).toEqual(['old', 'old', 'new']);
});

describe('changes only', () => {
  const origin = { url: 'https://me:TOKEN@example.com/a/b.git?x=TOKEN', commit: 'a'.repeat(40) };

  async function edited(record = {}) {
    const session = await sessionOver(
      { same: 'UNCHANGED', early: 'a', gone: 'b', main: 'c' },
      record,
    );
    await session.change({ early: 'by hand', gone: null });
    session.add(message());
    session.checkpoint();
    await session.call('edit_file', {}, '', { main: 'by the agent' });
    return session;
  }

  test('holds the changed files, before and after, and no other', async () => {
    const { raw, files, session, contents } = await (await edited()).share({ scope: 'changes' });
    expect(raw).not.toContain('UNCHANGED');
    expect(textsOf(treeAfter(session, 0), contents)).toEqual({ main: 'c' });
    expect(files).toEqual({ main: 'by the agent' });
  });

  test('of a clone, laid over its commit, is the whole project', async () => {
    const { raw, packed, session } = await (await edited({ origin })).share({ scope: 'changes' });
    expect(raw).not.toMatch(/UNCHANGED|TOKEN/);
    expect(session.origin).toEqual({ url: 'https://example.com/a/b.git', commit: origin.commit });

    const clone = (await sessionOver({ same: 'UNCHANGED', early: 'a', gone: 'b', main: 'c' }))
      .workspace;
    const fork = await forkSession(packed.file, async () => ({
      name: 'b',
      tree: clone.tree,
      contents: clone.diff().contents,
    }));
    expect(textsOf(fork.tree, fork.contents)).toEqual({
      same: 'UNCHANGED',
      early: 'by hand',
      main: 'by the agent',
    });
  });
});

test('a fork is stored with its conversation and its undo points', async () => {
  const session = await sessionOver({ a: 'one' });
  for (const a of ['two', 'three']) {
    session.checkpoint(`Make it ${a}`);
    await session.call('write_file', { path: 'a' }, '', { a });
    session.add(ended());
  }
  await session.change({ a: 'one' });
  const left = { event: 'e7', tree: 'unshared' };
  session.add({ type: 'restored', direction: 'restore', scope: 'files', tree: 'tree-1', left });
  const { packed, contents } = await session.share();
  const database = await openDatabase();
  const projectId = await createProject(database, await forkSession(packed.file));
  const project = await Project.open(database, projectId);
  const [{ id, title }] = await listConversations(database, projectId);
  const log = await SessionLog.open(database, { projectId, id }, () => {});

  expect(title).toBe('Make it two');
  const kept = log.branch().flatMap(({ left, tree }) => [left?.tree ?? [], tree ?? []].flat());
  const trees = await Promise.all(kept.map((hash) => project.treeAt(hash)));
  expect(trees.map((tree) => textsOf(tree, contents).a)).toEqual(['one', 'two', 'three', 'one']);
  await restore(log, project, log.branch().at(-1).id, 'both');
  expect(textsOf(project.main.tree, contents).a).toBe('three');
});

describe('a link written by hand', () => {
  const file = { kind: 'file', hash: 'k', size: 1, mode: 0o4755 };
  const fileOf = (fields: object, content = new Uint8Array(3)) =>
    writeSessionFile({
      session: {
        name: 'x',
        scope: 'changes',
        scripted: false,
        start: [],
        steps: [],
        later: [],
        ...fields,
      },
      contents: new Map([['k', content]]),
    });
  const stepsOf = (...bodies) => logOf(...bodies).map((event) => ({ event, files: [] }));

  test('brings no path or symlink that leaves the root, and no git or package file', async () => {
    const paths = [
      '../a',
      '/etc/a',
      'a/../../b',
      '..\\a',
      'C:/a',
      '.git/config',
      'a/.GIT/b',
      'node_modules/a',
      'a\0',
      '',
      'a/'.repeat(300) + 'b',
    ];
    const links = ['/etc', '../..', 'up/..', '..\\..'].map((target, index) => [
      `in/${index}`,
      { kind: 'symlink', target },
    ]);
    const changes = paths.map((path) => ({ path, before: null, after: file }));
    const { session } = await openSession(
      await fileOf({
        start: [
          ...paths.map((path) => [path, file]),
          ...links,
          ['in/up', { kind: 'symlink', target: '..' }],
          ['ok', file],
        ],
        steps: stepsOf({ type: 'proposal', changes }, { type: 'plan', text: '', path: '../a' }),
        origin: { url: 'file:///etc', commit: 'a'.repeat(40) },
      }),
    );
    expect([...walk(lastTree(session))]).toMatchObject([
      ['in', {}],
      ['in/up', {}],
      ['ok', { size: 3, mode: 0o755 }],
    ]);
    expect(session.steps.map(({ event }) => event)).toMatchObject([
      { changes: [] },
      { path: undefined },
    ]);
    expect(session.origin).toBeUndefined();
  });

  test('brings no grant, setting or provider state into a fork', async () => {
    const fork = await forkSession(
      await fileOf({
        settings: { mode: 'PLANTED' },
        standingOrders: ['PLANTED'],
        steps: stepsOf(
          message(),
          { ...reply('Hi', { a: 'delete' }), echo: { source: 'PLANTED', data: 1 } },
          decision('a', { by: 'user', scope: 'session', detail: 'PLANTED' }),
          { type: 'checkpoint', tree: 'PLANTED' },
        ),
      }),
    );
    const records = fork.alongside('p', () => 'kept');
    expect(JSON.stringify([fork, records])).not.toContain('PLANTED');
    expect(records.map(([key]) => key.split('/')[0])).toEqual(['event', 'event', 'conversation']);
  });

  test('cannot nest a sub-agent in itself', async () => {
    const dispatch = reply('', { a: 'dispatch_subagents' });
    const started = { type: 'subagent-started', callId: 'a', role: 'code', prompt: '' };
    const steps = stepsOf(dispatch, started, { ...dispatch, agent: 'e1' });
    const { session } = await openSession(await fileOf({ steps }));
    expect(
      transcriptOf(
        session.steps.map(({ event }) => event),
        false,
      ),
    ).toMatchObject([{ subagents: [{ entries: [{ kind: 'call' }] }] }]);
  });

  test('is refused if it cites content that it lacks, or an event of a later build', async () => {
    const lacking = await fileOf({ start: [['a', { ...file, hash: 'other' }]] });
    await expect(openSession(lacking)).rejects.toThrow('corrupt');
    const later = await fileOf({ steps: stepsOf({ type: 'hologram' }) });
    await expect(openSession(later)).rejects.toThrow('newer version');
  });

  test('is refused by what it unpacks to, however small it is @extended', async () => {
    const packed = gzipSync(new Uint8Array(MAX_INFLATED_BYTES + 1), { level: 1 });
    const header = Buffer.from('SLRK\x01\0\0\0\0');
    header.writeUInt32BE(packed.length, 5);
    await expect(openSession(new Blob([header, packed]))).rejects.toThrow('too large');

    const start = Array.from({ length: 1100 }, (_, index) => [`copy-${index}`, file]);
    const copies = await fileOf({ start }, new Uint8Array(1024 * 1024));
    await expect(openSession(copies)).rejects.toThrow('too large');
  }, 30_000);
});

describe('a link that has travelled', async () => {
  const session = await sessionOver({ a: 'one' });
  session.add(message('Hello'));
  const data = (await session.share()).packed.fragment.slice(INLINE.length);
  const open = (text: string) => openSession(new Blob([bytesIn(text)]));

  test('is called cut, wherever it was cut', async () => {
    for (let length = 0; length < data.length; length++) {
      await expect(open(`${data.slice(0, length)}…`)).rejects.toThrow('cut short');
    }
  });

  test('is called corrupt if a letter of its content was changed', async () => {
    // Past the header, and the part of gzip's own that says nothing of the content.
    for (let at = 28; at < data.length - 13; at += 17) {
      const changed = data.slice(0, at) + (data[at] === 'A' ? 'z' : 'A') + data.slice(at + 1);
      await expect(open(changed)).rejects.toThrow('corrupt');
    }
  });

  test('opens after wrapping, escaping and trailing punctuation', async () => {
    const wrapped = data.replace(/.{70}/g, '$&\r\n');
    for (const text of [wrapped, encodeURI(wrapped), `${data}).`, `${data}==`]) {
      expect((await open(text)).session.steps[0].event.text).toBe('Hello');
    }
  });

  test.each([
    { encoding: 'utf-8', bom: true },
    { encoding: 'utf-16le', bom: true },
    { encoding: 'latin1', bom: false },
  ] as const)('opens from a note in $encoding that holds it', async (format) => {
    const note = `Voilà:\r\n<https://example.com/${INLINE}${data.replace(/.{70}/g, '$&\r\n')}>\r\nBye`;
    const url = URL.createObjectURL(new Blob([encodeText(note, format)]));
    const file = await fetchSession({ kind: 'url', url }, 'https://example.com/');
    expect((await openSession(file)).session.steps[0].event.text).toBe('Hello');
  });

  test('is told from a newer format, and from what is no session', async () => {
    await expect(openSession(new Blob(['SLRK\x02']))).rejects.toThrow('newer version');
    await expect(openSession(new Blob(['<html>']))).rejects.toThrow('not a Sandlark session');
  });
});

test('#session= takes an address as it is, or encoded whole', () => {
  const url = 'https://example.com/a%20b.sandlark?sig=a%2Fb';
  expect(addressIn(`#session=${url}`)).toEqual({ kind: 'url', url });
  expect(addressIn(`#session=${encodeURIComponent(url)}`)).toEqual({ kind: 'url', url });
  expect(addressIn('#other')).toBeNull();
});
