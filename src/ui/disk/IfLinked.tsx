import { lazy, type ReactNode } from 'react';
import { Deferred } from '../controls/Deferred';
import { useAgent } from '../page/context';

const Part = lazy(async () => ({ default: (await import('./LinkedFolder')).LinkedFolder }));

/** What the page shows of a linked folder in one of its places. Other projects load none of it. */
export function IfLinked({ place }: { readonly place: 'bar' | 'status' }): ReactNode {
  const isLinked = useAgent((agent) => agent.project?.disk !== undefined);
  return <Deferred fallback={null}>{isLinked && <Part place={place} />}</Deferred>;
}
