// The hosts outside the project that a previewed page may reach: none, until the user allows one.
import { urlOf } from './address';

export interface OutsideHosts {
  readonly allowed: readonly string[];
  /** Whether a rule or a profile keeps the user from allowing it. */
  readonly isForbidden: (host: string) => boolean;
}

export const NO_HOSTS: OutsideHosts = { allowed: [], isForbidden: () => false };

/** A name with any port. It goes into a policy, so it can hold no wildcard, space or semicolon. */
const HOST = /^[a-z\d-]+(\.[a-z\d-]+)*(:\d{1,5})?$/;

/** The host to allow so that a page can reach a URL. `null` if it is not HTTPS, which none can. */
export function hostToAllow(written: string): string | null {
  const url = urlOf(written);
  return url && /^(https|wss):$/.test(url.protocol) && HOST.test(url.host) ? url.host : null;
}

export function policyFor(hosts: readonly string[]): string {
  const sources = hosts
    .filter((host) => HOST.test(host))
    .map((host) => ` https://${host} wss://${host}`);
  return `default-src blob: data: 'unsafe-inline' 'unsafe-eval'${sources.join('')}`;
}
