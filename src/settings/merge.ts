// Merges two edits of the user's choices, so that neither tab undoes what the other did.
import { z } from 'zod';
import { isAlike } from '../base/alike';
import { preferencesSchema, type Preferences } from './settings';

/** Gives `theirs` with the changes from `base` to `mine`. Where both changed one thing, `mine` wins. */
type Merge = (base: unknown, mine: unknown, theirs: unknown) => unknown;

const whole: Merge = (base, mine, theirs) => (isAlike(base, mine) ? theirs : mine);

/** For a list whose items have no identity but their value. */
const items: Merge = (...sides) => {
  const [base = [], mine = [], theirs = []] = z.array(z.array(z.unknown()).optional()).parse(sides);
  if (isAlike(base, theirs) || isAlike(base, mine)) return whole(...sides);
  const has = (list: unknown[], item: unknown): boolean => list.some((each) => isAlike(each, item));
  return [
    ...theirs.filter((item) => has(mine, item) || !has(base, item)),
    ...mine.filter((item) => !has(base, item) && !has(theirs, item)),
  ];
};

/** @param groups Fields that change together, so that a key never meets another's address. */
function fields(mergeOf: (name: string) => Merge, groups: readonly string[][] = []): Merge {
  return (...sides) => {
    const [base, mine, theirs] = sides.map((side) =>
      side instanceof Object ? new Map<string, unknown>(Object.entries(side)) : undefined,
    );
    if (!base || !mine || !theirs) return whole(...sides);
    const entries = [...new Set([...theirs.keys(), ...mine.keys()])].map((name) => {
      const group = groups.find((names) => names.includes(name));
      if (!group) return [name, mergeOf(name)(base.get(name), mine.get(name), theirs.get(name))];
      const isChanged = group.some((each) => !isAlike(base.get(each), mine.get(each)));
      return [name, (isChanged ? mine : theirs).get(name)];
    });
    const result: unknown = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    return result;
  };
}

/** For a list of things that each have a name of their own. */
function named(merge: Merge): Merge {
  const listSchema = z.array(z.looseObject({ name: z.string() }));
  const byName = (list: unknown): object =>
    Object.fromEntries(listSchema.parse(list).map((item) => [item.name, item]));
  return (base, mine, theirs) => {
    const all = fields(() => merge)(byName(base), byName(mine), byName(theirs));
    return Object.values(z.looseObject({}).parse(all));
  };
}

const eachField = fields(() => whole);
const server = fields(
  () => whole,
  [['type', 'url', 'headers', 'command', 'args', 'env', 'remember']],
);
const services = fields(
  (name) => (name === 'webhooks' ? items : whole),
  [
    ['readerUrl', 'readerKey'],
    ['searchUrl', 'searchKey'],
    ['mailUrl', 'mailKey'],
    ['imageProvider', 'imageUrl', 'imageModel', 'imageKey'],
  ],
);

/** Leave to remember the keys that one tab has is not leave to remember another's. */
const web: Merge = (...sides) => {
  const [base, mine] = z.array(z.object({ remember: z.boolean() })).parse(sides);
  return base?.remember === mine?.remember ? services(...sides) : sides[1];
};

/** Any other choice changes whole. */
const MERGES: Partial<Record<string, Merge>> = {
  rules: items,
  profiles: items,
  disabledTools: items,
  hooks: items,
  approvedHooks: eachField,
  apiKeys: eachField,
  git: eachField,
  gitTokens: eachField,
  mcpLogins: eachField,
  web,
  previewHosts: fields(() => items),
  mcpServers: fields(() => server),
  customTools: named(fields(() => whole, [['body', 'remember']])),
};

export function merged(base: Preferences, mine: Preferences, theirs: Preferences): Preferences {
  return preferencesSchema.parse(fields((name) => MERGES[name] ?? whole)(base, mine, theirs));
}
