import type { Runtime } from '../port';
import type { BuiltinOptions } from './page/runtime';

/** Starts the self-hosted Node. Call it on the page. None of its code loads before then. */
export async function startBuiltinRuntime(options: BuiltinOptions): Promise<Runtime> {
  const { startRuntime } = await import('./page/runtime');
  return startRuntime(options);
}
