import { Listeners } from '../../base/listeners';
import type { Store } from './store';

/** Few enough draws a second to leave the thread free for typing, and enough for text to flow. */
export const PACE_MS = 50;

export type Watched<State extends object> = Pick<Store<State>, 'state' | 'subscribe'>;

/**
 * The store for those who draw it. Its state is always the newest, but while `isRushing`, changes
 * that come close upon another are announced together.
 */
export function paced<State extends object>(
  store: Store<State>,
  isRushing: (state: State) => boolean,
): Watched<State> {
  const changes = new Listeners<void>();
  let announced = store.state;
  let pause: ReturnType<typeof setTimeout> | undefined;

  function announce(): void {
    clearTimeout(pause);
    pause = undefined;
    if (announced === store.state) return;
    announced = store.state;
    pause = setTimeout(announce, PACE_MS);
    changes.emit();
  }

  store.subscribe(() => {
    if (pause === undefined || !isRushing(store.state)) announce();
  });
  return {
    get state() {
      return store.state;
    },
    subscribe: (listener) => changes.add(listener),
  };
}
