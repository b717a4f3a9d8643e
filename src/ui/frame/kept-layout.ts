// The panes keep their own sizes. This keeps what they show.
import { z } from 'zod';
import { readStored, type KeyValues } from '../../base/stored';
import type { View } from '../page/view';

const KEY = 'sandlark.layout';

/** A stored format: add to it, never change it. */
const layoutSchema = z.object({
  sideHidden: z.boolean(),
  diffLayout: z.enum(['unified', 'split']),
  tab: z.enum(['changes', 'preview', 'audit']).nullable(),
});

/** Brings back the last visit's layout, and stores each change until the result is called. */
export function keepLayout(view: View, storage: KeyValues): () => void {
  const current = (): string => {
    const { sideHidden, diffLayout, tab } = view.state;
    return JSON.stringify({ sideHidden, diffLayout, tab } satisfies z.infer<typeof layoutSchema>);
  };
  view.update(readStored(storage, KEY, layoutSchema) ?? {});
  let stored = current();
  return view.subscribe(() => {
    if (current() === stored) return;
    stored = current();
    try {
      storage.setItem(KEY, stored);
    } catch {
      // With the storage full, the layout lasts for this visit.
    }
  });
}
