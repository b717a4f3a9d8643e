import { useEffect, useState } from 'react';
import { messageOf } from '../../base/errors';
import type { Tree } from '../../fs/tree';
import { usePage } from '../page/context';
import type { Loaded } from '../page/use-loaded';

/**
 * Like `useLoaded`, and loads again whenever a file changes. The old value stays meanwhile, and a
 * burst of changes costs one more load.
 */
export function useFollowingTree<Value>(load: () => Promise<Value>): Loaded<Value> {
  const { agent } = usePage();
  const [loaded, setLoaded] = useState<Loaded<Value> & { readonly by?: unknown }>({});
  useEffect(() => {
    let isCurrent = true;
    let isLoading = false;
    let seen: Tree | undefined;

    async function refresh(): Promise<void> {
      if (isLoading || seen === agent.state.tree) return;
      isLoading = true;
      seen = agent.state.tree;
      const result = await load().then(
        (value) => ({ value }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      isLoading = false;
      if (!isCurrent) return;
      setLoaded({ ...result, by: load });
      void refresh();
    }

    void refresh();
    const unsubscribe = agent.subscribe(() => void refresh());
    return () => {
      isCurrent = false;
      unsubscribe();
    };
  }, [agent, load]);
  return loaded.by === load ? loaded : {};
}
