import { z } from 'zod';
import { readStored, type KeyValues } from '../../base/stored';
import type { View } from '../page/view';

const KEY = 'sandlark.switches';

const switchesSchema = z.object({ plan: z.boolean(), dryRun: z.boolean() });

/** A reload keeps the draft, so it must keep what holds the draft back: Plan mode and the dry run. */
export function keepSwitches(view: View, thisTab: KeyValues): void {
  let kept = readStored(thisTab, KEY, switchesSchema) ?? { plan: false, dryRun: false };
  view.subscribe(() => {
    const { plan, dryRun } = view.state;
    if (plan === kept.plan && dryRun === kept.dryRun) return;
    kept = { plan, dryRun };
    thisTab.setItem(KEY, JSON.stringify(kept));
  });
  // The address may have switched the dry run on.
  view.update({ plan: kept.plan, dryRun: kept.dryRun || view.state.dryRun });
}
