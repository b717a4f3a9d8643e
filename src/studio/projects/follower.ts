import type { Studio } from '../studio';

/** A running turn writes many times a second. */
const PAUSE_MS = 500;

/** Keeps a read-only tab in step. Gives what to call each time that the other tab has written. */
export function follower(
  studio: Studio,
  schedule: (work: () => Promise<void>) => void,
): () => void {
  let isDue = false;

  async function catchUp(): Promise<void> {
    isDue = false;
    const { open, lock, conversations } = studio;
    if (!open || lock?.isHeld) return;
    await open.project.follow();
    const { shownId } = conversations;
    if (shownId) {
      await conversations.discard(shownId);
      await conversations.show(shownId);
    }
    await studio.announceProjects();
  }

  return () => {
    if (!isDue) setTimeout(() => schedule(catchUp), PAUSE_MS);
    isDue = true;
  };
}
