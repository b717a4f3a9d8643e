import { createContext, use, useSyncExternalStore } from 'react';
import type { Preferences } from '../../settings/settings';
import type { AgentState } from './agent-state';
import type { Watched } from './paced';
import type { Page } from './page';
import type { ViewState } from './view';

export const PageContext = createContext<Page | null>(null);

export function usePage(): Page {
  const page = use(PageContext);
  if (!page) throw new Error('This component must be rendered inside the App.');
  return page;
}

/** Renders again when the selection changes, so `select` must not build a new object. */
export function useStore<State extends object, Selection>(
  store: Watched<State>,
  select: (state: State) => Selection,
): Selection {
  return useSyncExternalStore(store.subscribe, () => select(store.state));
}

export function useAgent<Selection>(select: (state: AgentState) => Selection): Selection {
  return useStore(usePage().drawnAgent, select);
}

export function useView<Selection>(select: (state: ViewState) => Selection): Selection {
  return useStore(usePage().view, select);
}

/** Whether a turn is running, or about to. */
export function useBusy(): boolean {
  const sending = useView((view) => view.sending);
  return useAgent((agent) => agent.busy) || sending;
}

/** The model in force: the user's, or else the host's. */
export function useModel(): Preferences['model'] {
  const { settings } = usePage();
  return useStore(settings, ({ model }) => model ?? settings.host.model);
}
