// The model's part of the Settings form, and how it becomes the user's choice.
import {
  bareUrl,
  endpointFault,
  PRESETS,
  providerOf,
  WORKSPACE_ID,
  type Effort,
  type ListedModel,
  type ModelChoice,
  type Price,
  type Provider,
  type WireFormat,
} from '../../settings/providers';
import { withKey, type Key, type ModelSettings, type Preferences } from '../../settings/settings';
import type { SettingsStore } from '../../settings/store';
import { dollarsIn, tokensIn } from './amounts';

/** The system prompt and the tools alone take most of a smaller window. */
const MIN_CONTEXT_TOKENS = 4000;

type TypedPrice = Readonly<Record<keyof Price, string>>;

const NO_PRICE: TypedPrice = { input: '', cached: '', output: '' };

export interface ModelDraft {
  readonly provider: Provider;
  readonly format: WireFormat;
  readonly baseUrl: string;
  readonly name: string;
  /** As typed. Empty if it is not known. */
  readonly contextTokens: string;
  /** Set if the window was typed before any name, and so is for the name that is typed next. */
  readonly isWindowOfNext: boolean;
  readonly effort: Effort | 'default';
  readonly price: TypedPrice;
  readonly workspaceId: string;
  /** `null` until it is set in the form, which then shows what is kept for this base URL. */
  readonly typedKey: string | null;
  readonly remember: boolean | null;
}

/** After a login, the form opens on the endpoint that gave the key. */
export function modelDraftOf(model: ModelChoice | null, loggedInTo?: string | null): ModelDraft {
  if (loggedInTo && loggedInTo !== model?.baseUrl) {
    return { ...presetDraft('openrouter'), baseUrl: loggedInTo };
  }
  if (!model) return presetDraft('custom');
  const { format, baseUrl, name, price } = model;
  const typed = (amount?: number): string => String(amount ?? '');
  return {
    ...presetDraft(providerOf(model)),
    format,
    baseUrl,
    name,
    contextTokens: typed(model.contextTokens),
    effort: model.effort ?? 'default',
    price: {
      input: typed(price?.input),
      cached: typed(price?.cached),
      output: typed(price?.output),
    },
    workspaceId: model.workspaceId ?? '',
  };
}

/** Nothing carries over from another provider, least of all its key. */
export function presetDraft(provider: Provider): ModelDraft {
  const { format, baseUrl } = PRESETS[provider];
  return {
    provider,
    format,
    baseUrl,
    name: '',
    contextTokens: '',
    isWindowOfNext: false,
    effort: 'default',
    price: NO_PRICE,
    workspaceId: '',
    typedKey: null,
    remember: null,
  };
}

/** A hosted service's address brings its preset. Any other may be a proxy for the one chosen. */
export function withBaseUrl(draft: ModelDraft, baseUrl: string): ModelDraft {
  const provider = providerOf({ baseUrl });
  const { keysUrl, format } = PRESETS[provider];
  const isAnother = keysUrl !== undefined && provider !== draft.provider;
  if (!isAnother) return { ...draft, baseUrl };
  // A key that was typed for one service is not shown to the next.
  const typedKey = PRESETS[draft.provider].keysUrl ? null : draft.typedKey;
  return { ...draft, baseUrl, provider, format, typedKey, contextTokens: '', price: NO_PRICE };
}

/** A window and a price are one model's. @param listed The endpoint's entry of that name, if it has one. */
export function withName(draft: ModelDraft, name: string, listed?: ListedModel): ModelDraft {
  const isKept = draft.isWindowOfNext || name.trim() === draft.name.trim();
  const contextTokens = String(listed?.contextTokens ?? (isKept ? draft.contextTokens : ''));
  const price = name.trim() === draft.name.trim() ? draft.price : NO_PRICE;
  return { ...draft, name, contextTokens, price, isWindowOfNext: draft.isWindowOfNext && !listed };
}

export function keyOf(draft: ModelDraft, settings: SettingsStore): Key {
  const kept = settings.keyFor(draft.baseUrl);
  return {
    value: draft.typedKey ?? kept?.value ?? '',
    remember: draft.remember ?? kept?.remember ?? false,
  };
}

/** Why the draft names no usable model, if it does not. */
export function modelFault(draft: ModelDraft): string | null {
  const { baseUrl, typedKey, name, contextTokens, price } = draft;
  const fault = endpointFault(baseUrl, typedKey ?? '');
  if (fault) return fault;
  if (!name.trim()) return 'Choose a model, or enter its name as your provider spells it.';
  if (!WORKSPACE_ID.test(workspaceOf(draft) ?? 'none')) {
    return 'A workspace ID has only letters, digits and underscores, as in wrkspc_01AbC.';
  }
  if (Object.values(price).some((typed) => typed.trim()) && !priceOf(price)) {
    return 'A price needs an amount for input and one for output, such as 3 and 15.';
  }
  const tokens = tokensIn(contextTokens);
  return tokens === undefined || (Number.isSafeInteger(tokens) && tokens >= MIN_CONTEXT_TOKENS)
    ? null
    : `The context window must be a number of tokens, ${MIN_CONTEXT_TOKENS} or more, such as 64000 or 200k.`;
}

/** A blank draft is saved as no model of the user's own. */
export function isBlank({ baseUrl, name, typedKey }: ModelDraft): boolean {
  return !baseUrl.trim() && !name.trim() && !typedKey;
}

export function settingsOf(draft: ModelDraft, settings: SettingsStore): ModelSettings {
  return { ...choiceOf(draft, settings), apiKey: keyOf(draft, settings).value.trim() };
}

/** A model that equals the host's is not kept, so that it follows the host's changes. */
export function modelChoices(
  draft: ModelDraft,
  settings: SettingsStore,
  before: Preferences,
): Pick<Preferences, 'model' | 'apiKeys'> {
  const model = choiceOf(draft, settings);
  const hosts = choiceOf(modelDraftOf(settings.host.model ?? null), settings);
  const isOwn = !isBlank(draft) && JSON.stringify(model) !== JSON.stringify(hosts);
  const { value, remember } = keyOf(draft, settings);
  const key = { value: value.trim(), remember };
  return {
    model: isOwn ? model : undefined,
    apiKeys: withKey(before.apiKeys, bareUrl(model.baseUrl), key),
  };
}

function choiceOf(draft: ModelDraft, { host }: SettingsStore): ModelChoice {
  const baseUrl = draft.baseUrl.trim();
  return {
    format: draft.format,
    baseUrl,
    name: draft.name.trim(),
    provider: draft.provider === 'custom' ? undefined : draft.provider,
    contextTokens: tokensIn(draft.contextTokens),
    silenceSeconds: host.model?.baseUrl === baseUrl ? host.model.silenceSeconds : undefined,
    effort: draft.effort === 'default' ? undefined : draft.effort,
    price: priceOf(draft.price),
    workspaceId: workspaceOf(draft),
  };
}

/** Another provider's CORS would refuse the header. */
function workspaceOf({ provider, workspaceId }: ModelDraft): string | undefined {
  return (provider === 'anthropic' && workspaceId.trim()) || undefined;
}

function priceOf(typed: TypedPrice): Price | undefined {
  const [input, cached, output] = [typed.input, typed.cached, typed.output].map(dollarsIn);
  if (input === undefined || output === undefined) return undefined;
  return [input, cached, output].some(Number.isNaN) ? undefined : { input, cached, output };
}
