import { segmentsOf } from '../fs/paths';

/** What to look at in a folder: all of it, or some names, each with a scope of its own. */
export type Scope = 'all' | ReadonlyMap<string, Scope>;

/** These paths, with all below them. */
export function scopeOf(paths: Iterable<string>): Scope {
  return narrowed([...paths].map(segmentsOf));
}

function narrowed(paths: readonly string[][]): Scope {
  const below = new Map<string, string[][]>();
  for (const [name, ...rest] of paths) {
    if (name === undefined) return 'all';
    const others = below.get(name);
    if (others) others.push(rest);
    else below.set(name, [rest]);
  }
  return new Map([...below].map(([name, rests]) => [name, narrowed(rests)]));
}

export function covers(scope: Scope, path: string): boolean {
  let inner: Scope | undefined = scope;
  for (const name of segmentsOf(path)) inner = inner === 'all' ? inner : inner?.get(name);
  return inner === 'all';
}
