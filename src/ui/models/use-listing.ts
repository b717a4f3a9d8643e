import { useState } from 'react';
import { messageOf } from '../../base/errors';
import { askForLocalNetwork } from '../../base/local-network';
import { endpointFault, type ListedModel } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';
import { usePage } from '../page/context';

export interface Listing {
  readonly models: readonly ListedModel[];
  /** Why there are none to show, or none yet. */
  readonly note: string;
}

/** An endpoint's models. It is asked only on `load`, so no key goes to a half-typed address. */
export function useListing(settings: ModelSettings): Listing & { readonly load: () => void } {
  const { commands } = usePage();
  const [listings, setListings] = useState<Partial<Record<string, Listing>>>({});
  const { format, baseUrl, apiKey } = settings;
  const id = JSON.stringify([format, baseUrl, apiKey]);
  const listing = listings[id] ?? { models: [], note: '' };
  const show = (models: Listing['models'], note: string): void =>
    setListings((others) => ({ ...others, [id]: { models, note } }));

  function load(): void {
    if (listing.models.length > 0 || endpointFault(baseUrl, apiKey)) return;
    show([], 'Asking the endpoint for its models…');
    askForLocalNetwork(baseUrl)
      .then(() => commands.listModels(settings))
      .then((models) => show(models, models.length > 0 ? '' : 'The endpoint has no models yet.'))
      .catch((error: unknown) => show([], messageOf(error)));
  }
  return { ...listing, load };
}
