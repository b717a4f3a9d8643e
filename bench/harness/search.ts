import { wrap } from 'comlink';

/** As in the app, a worker holds the project, and the page only asks. */
export function openProject() {
  const project = wrap(
    new Worker(new URL('./search-worker.ts', import.meta.url), { type: 'module' }),
  );
  return { ask: (name: string, input: unknown[]) => project[name](...input) };
}
