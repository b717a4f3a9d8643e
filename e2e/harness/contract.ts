import { startBuiltinRuntime } from '../../src/runtime/builtin';
import { checkContract } from '../../src/runtime/host/contract';
import type { RuntimeName } from '../../src/runtime/port';
import { startWebContainer } from '../../src/runtime/webcontainer/boot';

export async function start(name: RuntimeName) {
  const runtime = await (name === 'builtin' ? startBuiltinRuntime({}) : startWebContainer());
  return (check: string) => checkContract(check, runtime);
}
