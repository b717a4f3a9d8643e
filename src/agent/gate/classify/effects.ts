import type { Tier } from '../../../settings/rules';
import { assuming } from './computed';

export interface Verdict {
  readonly tier: Tier;
  /** A short sentence for the approval card. */
  readonly reason: string;
}

/** What a line is found to do. The tier and the description are both read off a list of these. */
export type Effect =
  | ({ readonly kind: 'verdict' } & Verdict)
  | { readonly kind: 'command'; readonly argv: readonly string[] }
  | { readonly kind: 'variable'; readonly name: string }
  | { readonly kind: 'network'; readonly hosts: readonly string[] };

/** What a program says of its arguments: an effect, or something for the survey to follow. */
export type Claim =
  | Effect
  | { readonly kind: 'path'; readonly path: string }
  | { readonly kind: 'cd'; readonly path: string }
  | { readonly kind: 'sets'; readonly name: string }
  | { readonly kind: 'runs'; readonly argv: readonly string[] }
  | { readonly kind: 'script'; readonly text: string }
  | { readonly kind: 'within'; readonly folder: string; readonly claims: readonly Claim[] };

/** Knowledge of one program. It is light unless a claim says otherwise. */
export type Program = (args: readonly string[], name: string) => Claim[];

export const heavy = (reason: string): Effect => ({ kind: 'verdict', tier: 'heavy', reason });
export const critical = (reason: string): Effect => ({ kind: 'verdict', tier: 'critical', reason });
export const touches = (path: string): Claim => ({ kind: 'path', path });
export const runs = (argv: readonly string[]): Claim => ({ kind: 'runs', argv });
/** A computed part of the code is taken for a variable. */
export const script = (text: string): Claim => ({ kind: 'script', text: assuming(text, '$_') });
export const sets = (name: string): Claim => ({ kind: 'sets', name });

export const when = (condition: boolean, ...claims: Claim[]): Claim[] => (condition ? claims : []);

/** Makes `claims` from the folder that options such as `git -C` lead to, one after another. */
export function within(folders: readonly string[], claims: Claim[]): Claim[] {
  return folders.reduceRight<Claim[]>(
    (inner, folder) => [{ kind: 'within', folder, claims: inner }],
    claims,
  );
}
