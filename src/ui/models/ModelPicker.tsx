import { ChevronDown } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { askForLocalNetwork } from '../../base/local-network';
import { endpointFault, type ListedModel } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';
import { usePage } from '../page/context';
import { formatTokens } from './amounts';

interface Listing {
  readonly models: readonly ListedModel[];
  /** Why there are none to show, or none yet. */
  readonly note: string;
}

/** An endpoint's models. It is asked only on `load`, so no key goes to a half-typed address. */
function useListing(settings: ModelSettings): Listing & { readonly load: () => void } {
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

interface Props {
  readonly settings: ModelSettings;
  readonly value: string;
  /** `listed` is the endpoint's entry of that name, if it has one. */
  readonly onChange: (name: string, listed?: ListedModel) => void;
}

/** Takes any name, and offers those that the endpoint lists. */
export function ModelPicker({ settings, value, onChange }: Props): ReactNode {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const { models, note, load } = useListing(settings);
  /** What has been typed since the list opened. `null` while it is closed. */
  const [query, setQuery] = useState<string | null>(null);
  const [active, setActive] = useState(-1);

  const words = (query ?? '').toLowerCase().split(' ');
  const matches = models.filter(({ name }) => words.every((w) => name.toLowerCase().includes(w)));
  const isOpen = query !== null && matches.some(({ name }) => name !== query);

  function search(text: string | null): void {
    setQuery(text);
    setActive(-1);
  }

  function open(): void {
    if (query !== null) return;
    load();
    search('');
  }

  function pick(model: ListedModel): void {
    onChange(model.name, model);
    search(null);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const chosen = isOpen ? matches[active] : undefined;
    if (event.key === 'Enter' && chosen) {
      event.preventDefault();
      pick(chosen);
    } else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      event.preventDefault();
      open();
      const step = event.key === 'ArrowDown' ? 1 : -1;
      const next = Math.max(0, Math.min(active + step, matches.length - 1));
      setActive(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: 'nearest' });
    }
  }

  return (
    <div className="field model-picker">
      <label htmlFor={id}>Model</label>
      <Popover.Root open={isOpen} onOpenChange={() => search(null)}>
        <Popover.Anchor className="select">
          <input
            ref={input}
            id={id}
            role="combobox"
            aria-autocomplete="list"
            aria-expanded={isOpen}
            aria-controls={isOpen ? `${id}-list` : undefined}
            aria-activedescendant={isOpen && active >= 0 ? `${id}-${active}` : undefined}
            placeholder="Choose one, or type its name"
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            value={value}
            onFocus={open}
            onClick={open}
            onBlur={() => search(null)}
            onKeyDown={onKeyDown}
            onChange={({ target }) => {
              const listed = models.find(({ name }) => name === target.value);
              onChange(target.value, listed);
              search(target.value);
            }}
          />
          <ChevronDown />
        </Popover.Anchor>
        <Popover.Content
          id={`${id}-list`}
          role="listbox"
          aria-label="Listed names"
          className="menu model-list"
          align="start"
          sideOffset={4}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onInteractOutside={(event) => {
            if (event.target === input.current) event.preventDefault();
          }}
          onMouseDown={(event) => event.preventDefault()}
        >
          {matches.map((model, index) => (
            <div
              key={model.name}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === active}
              className="menu-item"
              onClick={() => pick(model)}
            >
              <span className="clipped">{model.name}</span>
              <span className="hint">
                {model.contextTokens && formatTokens(model.contextTokens)}
              </span>
            </div>
          ))}
        </Popover.Content>
      </Popover.Root>
      {note && query !== null && <p className="menu hint listing-note">{note}</p>}
    </div>
  );
}
