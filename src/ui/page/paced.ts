import { Store } from './store';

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
  const announced = new Store(store.state);
  let pause: ReturnType<typeof setTimeout> | undefined;

  function announce(): void {
    clearTimeout(pause);
    pause = undefined;
    if (announced.state === store.state) return;
    pause = setTimeout(announce, PACE_MS);
    announced.set(store.state);
  }

  store.subscribe(() => {
    if (pause === undefined || !isRushing(store.state)) announce();
  });
  return {
    get state() {
      return store.state;
    },
    subscribe: announced.subscribe,
  };
}
