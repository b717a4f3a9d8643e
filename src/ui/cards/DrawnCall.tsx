import { lazy, type ReactNode } from 'react';
import { NOTHING_SENT } from '../../session/content/email';
import type { CallEntry } from '../../session/views/transcript';
import { Deferred } from '../controls/Deferred';

const Drawn = lazy(async () => ({ default: (await import('../widgets/Drawn')).Drawn }));

interface Props {
  readonly entry: CallEntry;
  /** The call's ordinary row. */
  readonly children: ReactNode;
}

/** A widget, or an email that became a draft, takes the place of its call's row. */
export function DrawnCall({ entry: { call, result }, children }: Props): ReactNode {
  const isDraft = call.name === 'send_email' && result?.text.startsWith(NOTHING_SENT);
  if (result?.outcome !== 'done' || !(isDraft || call.name === 'render_widget')) return children;
  return (
    <Deferred fallback={children}>
      <Drawn call={call} otherwise={children} />
    </Deferred>
  );
}
