import type { Runtime } from '../port';

export interface BuiltinOptions {
  readonly npmRegistry?: string;
}

/** Starts the self-hosted Node. Call it on the page. None of its code loads before then. */
export async function startBuiltinRuntime(options: BuiltinOptions): Promise<Runtime> {
  const { startRuntime } = await import('./page/runtime');
  return startRuntime(options);
}
