import { use, useCallback, useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import type { Hunk } from '../../fs/merge';
import { languageOf } from '../editor/code-look';
import { useLoaded } from '../page/use-loaded';
import { DiffLayout } from './diff-layout';
import { showDiff } from './merge-editors';

interface Props {
  readonly path: string;
  readonly before: string;
  readonly after: string;
  readonly onRevert?: (hunk: Hunk) => void;
}

export function MergeView({ path, before, after, onRevert }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const layout = use(DiffLayout);
  // Removed lines are highlighted once, when first drawn, so the language must be there by then.
  const language = useLoaded(useCallback(() => languageOf(path), [path])).value;
  const revert = useEffectEvent((hunk: Hunk) => onRevert?.(hunk));
  const canRevert = onRevert !== undefined;

  useEffect(() => {
    if (!host.current || !language) return;
    const diff = { parent: host.current, before, after, language };
    const view = showDiff(canRevert ? { ...diff, onRevert: (hunk) => revert(hunk) } : diff, layout);
    return () => view.destroy();
  }, [before, after, language, layout, canRevert]);

  return <div ref={host} className="merge-view" />;
}
