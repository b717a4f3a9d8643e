import { connectSandbox } from '../../src/shell/connect';
import { hostRuntimes } from '../../src/runtime/host/host';
import { projectOn, type FileMap } from '../../src/shell/project.fixture';
import type { RuntimeChoice, RuntimeStatus } from '../../src/runtime/port';

export function start(choice: RuntimeChoice) {
  const statuses: RuntimeStatus[] = [];
  const port = hostRuntimes({
    choice,
    npmRegistry: `${location.origin}/registry/`,
    onStatus: (status) => statuses.push(status),
  });
  const nextSandbox = connectSandbox(port);
  return { statuses, open: (files: FileMap) => projectOn(nextSandbox(), files) };
}
