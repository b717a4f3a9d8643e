// The entry of the worker behind a replay. It has no storage, no model and no sandbox.
import '../../base/plain-http';
import { expose } from 'comlink';
import type { Bytes, Hash } from '../../base/hash';
import { fetchSession } from '../../share/fetch-session';
import { openSession } from '../../share/open';
import type { ReaderCommands } from './reader';

let contents: ReadonlyMap<Hash, Bytes> = new Map();

const answers: Partial<ReaderCommands> = {
  // What every page tells its agent as it opens.
  start: () => Promise.resolve(),
  configureGit: () => Promise.resolve(),
  async openSession(address, page) {
    const file = await fetchSession(address, page);
    const opened = await openSession(file);
    contents = opened.contents;
    return { session: opened.session, file };
  },
  readContent(hash) {
    const bytes = contents.get(hash);
    return bytes ? Promise.resolve(bytes) : Promise.reject(new Error('It is not in this session.'));
  },
};

function refuse(): never {
  throw new Error('This is a replay, and cannot be changed. Fork it to carry on.');
}

expose(new Proxy(answers, { get: (known, name): unknown => Reflect.get(known, name) ?? refuse }));
