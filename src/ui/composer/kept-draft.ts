import type { KeyValues } from '../../base/stored';
import type { View } from '../page/view';

const TEXT = 'sandlark.draft';
/** Images are too large for a tab's own storage, so this holds only the key that they are kept under. */
const IMAGES = 'sandlark.draft-images';

/** Brings what is in the message box back after a reload, or a login that left the page. */
export function keepDraft(view: View, thisTab: KeyValues): void {
  const left = thisTab.getItem(IMAGES);
  view.update({ draft: thisTab.getItem(TEXT) ?? '' });
  // A tab that crashes sends no `pagehide`, and must not come back with a message already sent.
  thisTab.removeItem(TEXT);
  thisTab.removeItem(IMAGES);

  const key = left ?? crypto.randomUUID();
  let { images } = view.state;
  let isRestored = left === null;
  view.subscribe(() => {
    if (view.state.images === images || images.length + view.state.images.length === 0) return;
    images = view.state.images;
    import('./kept-images').then(({ keepImages }) => keepImages(key, images)).catch(view.report);
  });
  if (left) void view.attempt(restoreImages);

  async function restoreImages(): Promise<void> {
    const kept = await (await import('./kept-images')).keptImages(key);
    view.update({ images: [...kept, ...view.state.images] });
    isRestored = true;
  }

  addEventListener('pagehide', () => {
    thisTab.setItem(TEXT, view.state.draft);
    if (images.length > 0 || !isRestored) thisTab.setItem(IMAGES, key);
  });
}
