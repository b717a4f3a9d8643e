// A closing page cannot wait for the agent to save, so typed text is put aside with the open tabs.
import { z } from 'zod';
import type { AgentState } from '../page/agent-state';
import type { Store } from '../page/store';
import { readStored, type KeyValues } from '../../base/stored';
import type { Documents } from './documents';

const unsavedSchema = z.object({
  file: z.object({
    text: z.string(),
    encoding: z.enum(['utf-8', 'utf-16le', 'utf-16be', 'latin1']),
    bom: z.boolean(),
  }),
  base: z.object({ kind: z.literal('file'), hash: z.string(), size: z.number(), mode: z.number() }),
});

/** A stored format: add to it, never change it. */
const keptSchema = z.object({
  version: z.literal(1),
  tabs: z.array(z.object({ path: z.string(), unsaved: unsavedSchema.nullable() })),
  active: z.string().nullable(),
});

type KeptTab = z.infer<typeof keptSchema>['tabs'][number];

const keyOf = (projectId: string): string => `sandlark.editor.${projectId}`;

export function forgetEditor(projectId: string, storage: KeyValues): void {
  storage.removeItem(keyOf(projectId));
}

/** Keeps `documents` on the open project, and brings back what each project had open. */
export function keepEditorAcrossVisits(
  documents: Documents,
  agent: Store<AgentState>,
  storage: KeyValues,
): void {
  let key: string | null = null;
  let written: string | null = null;
  /** What another browser tab has put aside since this one opened the project. */
  let theirs: readonly KeptTab[] = [];

  /** Whether nothing would be lost if the page went now. */
  function putAside(): boolean {
    if (!key) return true;
    try {
      if (storage.getItem(key) !== written)
        theirs = readStored(storage, key, keptSchema)?.tabs ?? [];
      const { tabs, active } = documents.snapshot();
      const json = JSON.stringify({ version: 1, tabs: withUnsavedOf(theirs, tabs), active });
      storage.setItem(key, json);
      written = json;
      return true;
    } catch {
      return documents.unsavedPaths().length === 0;
    }
  }

  agent.subscribe(() => {
    const { project, tree } = agent.state;
    const projectKey = project && keyOf(project.id);
    if (projectKey === key) {
      documents.follow(tree);
      return;
    }
    putAside();
    key = projectKey;
    [written, theirs] = [null, []];
    documents.reset(tree, key ? readStored(storage, key, keptSchema) : null);
    if (key) storage.removeItem(key);
  });

  addEventListener('pagehide', putAside);
  addEventListener('beforeunload', (event) => {
    if (!putAside()) event.preventDefault();
  });
}

/** Where both have unsaved text for a file, `mine` wins. */
function withUnsavedOf(theirs: readonly KeptTab[], mine: readonly KeptTab[]): KeptTab[] {
  const tabs = new Map(mine.map((tab) => [tab.path, tab]));
  for (const tab of theirs)
    if (tab.unsaved && !tabs.get(tab.path)?.unsaved) tabs.set(tab.path, tab);
  return [...tabs.values()];
}
