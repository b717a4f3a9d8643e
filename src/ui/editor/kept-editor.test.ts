import { afterEach, expect, test, vi } from 'vitest';
import { hashOf } from '../../base/hash';
import { EMPTY_TREE, withEntries } from '../../fs/tree';
import { INITIAL_AGENT_STATE } from '../page/agent-state';
import { Store } from '../page/store';
import { memoryStorage } from '../../base/stored.fixture';
import { Documents } from './documents';
import { keepEditorAcrossVisits } from './kept-editor';

const bytes = new TextEncoder().encode('old');
const file = { kind: 'file', hash: hashOf(bytes), size: bytes.length, mode: 0o644 };
const tree = withEntries(EMPTY_TREE, [['a.txt', file]]);

afterEach(() => vi.unstubAllGlobals());

/** A tab in which no save gets through. */
async function openTab(storage) {
  const events = new EventTarget();
  vi.stubGlobal('addEventListener', events.addEventListener.bind(events));
  const documents = new Documents({ readContent: async () => bytes, saveFile: async () => null });
  const agent = new Store(INITIAL_AGENT_STATE);
  keepEditorAcrossVisits(documents, agent, storage);
  agent.update({ project: { id: 'p' }, tree });
  documents.open('a.txt');
  await documents.flush();
  const leave = () => {
    for (const type of ['beforeunload', 'pagehide']) events.dispatchEvent(new Event(type));
  };
  return { document: documents.state.active, leave };
}

test('text that one tab put aside outlasts another tab of the project that closes later', async () => {
  const storage = memoryStorage();
  const [first, second] = [await openTab(storage), await openTab(storage)];
  first.document.edit(() => 'typed');
  first.leave();
  second.leave();
  expect((await openTab(storage)).document.text).toBe('typed');
});

test('text that was put aside and then discarded does not come back', async () => {
  const storage = memoryStorage();
  const tab = await openTab(storage);
  tab.document.edit(() => 'typed');
  tab.leave();
  await tab.document.discardMine();
  tab.leave();
  expect((await openTab(storage)).document.text).toBe('old');
});
