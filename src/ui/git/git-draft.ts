// The git part of the Settings form.
import type { Preferences } from '../../settings/settings';
import type { SettingsStore } from '../../settings/store';

export interface GitDraft {
  readonly name: string;
  readonly email: string;
  readonly proxy: string;
  /** Whether consent to the default proxy stands. */
  readonly isAgreed: boolean;
  /** The origins whose tokens are kept. */
  readonly origins: readonly string[];
}

export function gitDraftOf({ state, defaultProxy }: SettingsStore): GitDraft {
  const { identity, proxy = '', agreed } = state.git;
  return {
    name: identity?.name ?? '',
    email: identity?.email ?? '',
    proxy,
    isAgreed: agreed?.proxy === defaultProxy,
    origins: Object.keys(state.gitTokens),
  };
}

export function gitFaultOf({ name, email, proxy }: GitDraft): string | null {
  if (proxy.trim() && !(URL.canParse(proxy) && /^https?:\/\//i.test(proxy.trim()))) {
    return 'The git proxy must be a full address that starts with http:// or https://.';
  }
  return !name.trim() === !email.trim() ? null : 'Commits need both a name and an email.';
}

export function gitChoices(draft: GitDraft, before: Preferences): Partial<Preferences> {
  const [name, email] = [draft.name.trim(), draft.email.trim()];
  const tokens = Object.entries(before.gitTokens);
  return {
    git: {
      identity: name ? { name, email } : undefined,
      proxy: draft.proxy.trim() || undefined,
      agreed: draft.isAgreed ? before.git.agreed : undefined,
    },
    gitTokens: Object.fromEntries(tokens.filter(([origin]) => draft.origins.includes(origin))),
  };
}
