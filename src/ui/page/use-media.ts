import { useCallback, useSyncExternalStore } from 'react';
import { usePage, useStore } from './context';

export function useMedia(query: string): boolean {
  const subscribe = useCallback(
    (listener: () => void) => {
      const media = matchMedia(query);
      media.addEventListener('change', listener);
      return () => media.removeEventListener('change', listener);
    },
    [query],
  );
  return useSyncExternalStore(subscribe, () => matchMedia(query).matches);
}

/** The theme in force: the user's choice, or else the system's. */
export function useTheme(): 'light' | 'dark' {
  const chosen = useStore(usePage().settings, ({ theme }) => theme);
  const system = useMedia('(prefers-color-scheme: dark)') ? 'dark' : 'light';
  return chosen === 'system' ? system : chosen;
}
