import { useEffect, useState } from 'react';
import { messageOf } from '../../base/errors';
import type { AgentState } from '../page/agent-state';
import { usePage } from '../page/context';
import type { Loaded } from '../page/use-loaded';

/**
 * Like `useLoaded`, and loads again whenever a file or `.git` changes. The old value stays meanwhile, and a
 * burst of changes costs one more load.
 */
export function useFollowingTree<Value>(load: () => Promise<Value>): Loaded<Value> {
  const { agent } = usePage();
  const [loaded, setLoaded] = useState<Loaded<Value> & { readonly by?: unknown }>({});
  useEffect(() => {
    let isCurrent = true;
    let isLoading = false;
    let seen: Pick<AgentState, 'tree' | 'head'> | undefined;

    async function refresh(): Promise<void> {
      const { tree, head } = agent.state;
      if (isLoading || (seen?.tree === tree && seen.head?.repository === head?.repository)) return;
      isLoading = true;
      seen = { tree, head };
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
