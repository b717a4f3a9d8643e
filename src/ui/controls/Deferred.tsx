import { Component, Suspense, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { Alert } from './Alert';

interface Props {
  readonly fallback?: ReactNode;
  readonly children: ReactNode;
}

interface State {
  readonly failure: string | null;
}

/** Holds a part whose code loads on first use. If that part fails, the rest of the page stays up. */
export class Deferred extends Component<Props, State> {
  override state: State = { failure: null };

  static getDerivedStateFromError(error: unknown): State {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    const { fallback = <Loading />, children } = this.props;
    if (this.state.failure === null) return <Suspense fallback={fallback}>{children}</Suspense>;
    return <Alert>This part of the page failed ({this.state.failure}). Reload to try again.</Alert>;
  }
}

/** Fades in only if the wait is long enough to notice. */
export function Loading(): ReactNode {
  return <p className="loading">Loading…</p>;
}
