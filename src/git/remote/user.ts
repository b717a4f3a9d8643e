// What git needs to know of its user, and how it asks for what is missing.

/** isomorphic-git's own, which is free for small-scale use. */
export const PUBLIC_PROXY = 'https://cors.isomorphic-git.org';

export interface Identity {
  readonly name: string;
  readonly email: string;
}

export interface GitSettings {
  readonly identity: Identity | null;
  /** For hosts that do not let a web page reach them. */
  readonly proxy: string;
  /** What may pass through it. A host's choice of proxy is not the user's consent for a token. */
  readonly proxyCarries: 'nothing' | 'code' | 'tokens';
  /** By the origin that each is for. It is sent to no other. */
  readonly tokens: Readonly<Record<string, string>>;
}

export type GitQuestion =
  | { readonly kind: 'identity' }
  | {
      readonly kind: 'proxy';
      readonly origin: string;
      readonly proxy: string;
      readonly withToken: boolean;
    }
  | {
      readonly kind: 'token';
      readonly origin: string;
      /** The one that the token would pass through. */
      readonly proxy: string | null;
      readonly wasRefused: boolean;
    };

export interface GitUser {
  settings(): GitSettings;
  /** Resolves once the user has answered, which changes the settings, or has declined. */
  ask(question: GitQuestion, signal: AbortSignal): Promise<void>;
  /** A push has made this link worth opening. */
  offerPullRequest(url: string): void;
}

export const NO_GIT_SETTINGS: GitSettings = {
  identity: null,
  proxy: PUBLIC_PROXY,
  proxyCarries: 'nothing',
  tokens: {},
};

/** Has set nothing, and declines every question. */
export const ABSENT_USER: GitUser = {
  settings: () => NO_GIT_SETTINGS,
  ask: () => Promise.resolve(),
  offerPullRequest: () => undefined,
};
