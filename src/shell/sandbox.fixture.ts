import { expose } from 'comlink';
import { connectSandbox } from './connect';
import type { TextIndex } from './files/line-files';
import { projectOn, type FileMap } from './project.fixture';
import { serveRuntimes, type RuntimeSource } from '../runtime/remote';
import { shellWorker } from './interpreter/interpret';
import { nodePlatform } from './interpreter/platform.fixture';
import type { Thread } from './interpreter/pool';

const worker = shellWorker(nodePlatform);

/** The real shell, in this thread: all but a line that spins behaves as in a worker. */
function startLocalThread(): Thread {
  const { port1, port2 } = new MessageChannel();
  expose(worker, port2);
  return { endpoint: port1, failure: new Promise(() => {}), terminate: () => port1.close() };
}

const noRuntime: RuntimeSource = () => Promise.reject(new Error('This test has no runtime.'));

export function localSandboxes(runtimes = noRuntime, index?: TextIndex) {
  const { port1, port2 } = new MessageChannel();
  serveRuntimes(runtimes, port1);
  return connectSandbox(port2, index, startLocalThread);
}

export function openProject(files: FileMap = {}, sandbox = localSandboxes()()) {
  return projectOn(sandbox, files);
}
