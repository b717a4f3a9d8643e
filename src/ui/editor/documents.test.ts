import { expect, test } from 'vitest';
import { hashOf } from '../../base/hash';
import { EMPTY_TREE, isSameEntry, lookup, withEntries } from '../../fs/tree';
import { Documents } from './documents';

const PATH = 'a.txt';

/** One open file, over a project that keeps the `saveFile` contract. */
async function openFile(content: string | Uint8Array) {
  const contents = new Map();
  let tree = EMPTY_TREE;
  const saves = [];

  function write(data, mode = 0o644) {
    const bytes = data === null ? null : Buffer.from(data);
    const entry = bytes && { kind: 'file', hash: hashOf(bytes), size: bytes.length, mode };
    contents.set(entry?.hash, bytes);
    tree = withEntries(tree, [[PATH, entry]]);
    documents.follow(tree);
    return entry;
  }

  const documents = new Documents({
    readContent: async (hash) => contents.get(hash),
    async saveFile(path, bytes, base) {
      saves.push(bytes);
      await Promise.resolve();
      return isSameEntry(lookup(tree, path) ?? null, base) ? write(bytes, base.mode) : null;
    },
  });
  write(content);
  documents.open(PATH);
  await documents.flush();
  const document = documents.state.active;
  return {
    documents,
    document,
    write,
    saves,
    type: (text) => document.edit(() => text),
    stored: () => contents.get(lookup(tree, PATH).hash),
    tree: () => tree,
  };
}

test('a burst of typing is one save, in the encoding that the file had', async () => {
  const { documents, type, saves, stored } = await openFile(Buffer.from('\ufeffa', 'utf16le'));
  for (const text of ['ab', 'abc']) type(text);
  await documents.flush();
  expect(saves).toHaveLength(1);
  expect(stored()).toEqual(Buffer.from('\ufeffabc', 'utf16le'));
});

test('text typed during a save is saved next', async () => {
  const { documents, type, saves, stored } = await openFile('a');
  type('ab');
  const saving = documents.flush();
  while (saves.length === 0) await Promise.resolve();
  type('abc');
  await saving;
  await documents.flush();
  expect(String(stored())).toBe('abc');
});

test('an outside change is shown, also one back to the text that was first loaded', async () => {
  const { documents, document, type, write } = await openFile('a');
  type('mine');
  await documents.flush();
  write('a');
  await documents.flush();
  expect(document.text).toBe('a');
});

test.each([
  ['keepMine', 'mine'],
  ['discardMine', 'theirs'],
])('in a conflict both versions stay until the user chooses: %s', async (choice, kept) => {
  const { documents, document, type, write, stored } = await openFile('a');
  type('mine');
  write('theirs');
  await documents.close(document);
  expect(documents.state.open).toEqual([document]);
  expect([document.state.obstacle, document.text, String(stored())]).toEqual([
    { kind: 'changed' },
    'mine',
    'theirs',
  ]);

  await document[choice]();
  expect([document.state.obstacle, document.text, String(stored())]).toEqual([null, kept, kept]);
});

test('a change of mode alone is no conflict', async () => {
  const { documents, type, write, tree } = await openFile('a');
  type('mine');
  write('a', 0o755);
  await documents.flush();
  expect(lookup(tree(), PATH)).toMatchObject({ size: 4, mode: 0o755 });
});

test('text typed into a removed file is kept, and saved if the file comes back', async () => {
  const { documents, document, type, write, stored } = await openFile('a');
  type('mine');
  write(null);
  await documents.flush();
  expect(document.state.obstacle).toEqual({ kind: 'removed' });
  write('a');
  await documents.flush();
  expect(String(stored())).toBe('mine');
});

test('a character that the encoding lacks is named, and nothing is written', async () => {
  const { documents, document, type, saves } = await openFile(Buffer.from('café', 'latin1'));
  type('café →');
  await documents.flush();
  expect(document.state.obstacle.message).toContain('no "→"');
  expect(saves).toEqual([]);
});

test('a snapshot brings unsaved text back, and saves it', async () => {
  const { documents, type, stored, tree } = await openFile('a');
  type('mine');
  documents.reset(tree(), JSON.parse(JSON.stringify(documents.snapshot())));
  await documents.flush();
  expect(String(stored())).toBe('mine');
});

test('a binary file is described', async () => {
  const { document } = await openFile(new Uint8Array([0, 1, 2]));
  expect(document.state.content.description).toContain('binary file of 3 bytes');
});
