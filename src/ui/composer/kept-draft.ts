import type { KeyValues } from '../../base/stored';
import type { View } from '../page/view';

const KEY = 'sandlark.draft';

/** Brings the text in the message box back after a reload, or a login that left the page. */
export function keepDraft(view: View, thisTab: KeyValues): void {
  view.update({ draft: thisTab.getItem(KEY) ?? '' });
  // A tab that crashes sends no `pagehide`, and must not come back with a message already sent.
  thisTab.removeItem(KEY);
  addEventListener('pagehide', () => thisTab.setItem(KEY, view.state.draft));
}
