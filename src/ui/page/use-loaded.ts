import { useEffect, useState } from 'react';
import { messageOf } from '../../base/errors';

export interface Loaded<Value> {
  readonly value?: Value;
  readonly error?: string;
}

/** What `load` resolves to; neither field until then. `load` must keep its identity. */
export function useLoaded<Value>(load: () => Promise<Value>): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value> & { readonly by?: unknown }>({});
  useEffect(() => {
    let current = true;
    load().then(
      (value) => {
        if (current) setLoaded({ value, by: load });
      },
      (error: unknown) => {
        if (current) setLoaded({ error: messageOf(error), by: load });
      },
    );
    return () => {
      current = false;
    };
  }, [load]);
  return loaded.by === load ? loaded : {};
}
