import { createContext, use, useSyncExternalStore } from 'react';
import type { Preview } from '../../preview/preview';
import type { PreviewState } from '../../preview/state';

export const PreviewContext = createContext<Preview | null>(null);

export function usePreview(): Preview {
  const preview = use(PreviewContext);
  if (!preview) throw new Error('This component must be rendered inside a PreviewContext.');
  return preview;
}

/** Renders again when the selection changes, so `select` must not build a new object. */
export function usePreviewState<Selection>(select: (state: PreviewState) => Selection): Selection {
  const preview = usePreview();
  return useSyncExternalStore(preview.subscribe, () => select(preview.state));
}
