// npm's `overrides`, Yarn's `resolutions` and pnpm's `overrides`, as rules of one kind.
import semver from 'semver';
import { z } from 'zod';
import type { Manager, Settings } from '../clients/manager';
import { declarationOf, type Manifest } from '../manifest';
import { splitArgument } from './spec';

/** A package's name, and unless it is empty, the versions of it that are meant. */
interface Selector {
  readonly name?: string;
  readonly spec: string;
}

export interface Override {
  /** The packages that must lead to the dependency, in this order, at any depth. */
  readonly ancestors: readonly Selector[];
  /** The package whose own dependency it must be. */
  readonly parent?: Selector;
  readonly target: Selector;
  /** Berry selects a dependency by its very text. The others select any range that overlaps. */
  readonly isLiteral?: boolean;
  readonly spec: string;
}

/** For each rule with ancestors, how many of them lead to a package, itself included. */
export type Progress = ReadonlyMap<Override, number>;

export interface Dependent {
  readonly name: string;
  readonly version: string;
}

/** A project's rules, the most specific first. */
export function overridesOf(manager: Manager, root: Manifest, settings: Settings): Override[] {
  const { overrides = {}, resolutions = {}, pnpm } = root;
  const rules =
    manager === 'npm'
      ? nestedRules(overrides, [])
      : manager === 'pnpm'
        ? Object.entries({ ...resolutions, ...pnpm?.overrides, ...settings.overrides }).map(
            pnpmRule,
          )
        : Object.entries(resolutions).map((pair) => yarnRule(pair, manager === 'berry'));
  const specificity = ({ ancestors, parent, target }: Override): number =>
    2 * (ancestors.length + (parent ? 1 : 0)) + (target.spec ? 1 : 0);
  const specOf = (text: string): string =>
    text.startsWith('$') ? (declarationOf(root, text.slice(1))?.spec ?? text) : text;
  return rules
    .map((rule) => ({ ...rule, spec: specOf(rule.spec) }))
    .sort((a, b) => specificity(b) - specificity(a));
}

const nestedSchema = z.record(z.string(), z.unknown()).catch({});

function nestedRules(rules: Record<string, unknown>, ancestors: readonly Selector[]): Override[] {
  return Object.entries(rules).flatMap(([key, value]) => {
    if (key === '.') return [];
    const target = splitArgument(key);
    const inner = nestedSchema.parse(value);
    const spec = typeof value === 'string' ? value : inner['.'];
    const own = typeof spec === 'string' && spec ? [{ ancestors, target, spec }] : [];
    return [...own, ...nestedRules(inner, [...ancestors, target])];
  });
}

/** `parent@1>child@<2`. The sign after an `@`, a space or a bar belongs to a range. */
function pnpmRule([key, spec]: [string, string]): Override {
  const [first = '', second] = key.split(/(?<=[^ |@])>/);
  if (second === undefined) return { ancestors: [], target: splitArgument(first), spec };
  return { ancestors: [], parent: splitArgument(first), target: splitArgument(second), spec };
}

/** `child`, `parent/child`, or with `**` between them for any depth. */
function yarnRule([key, spec]: [string, string], isLiteral: boolean): Override {
  const steps = key.match(/(@[^/]+\/)?[^/]+/g) ?? [];
  const selectorOf = (step = ''): Selector => splitArgument(step.replace('@npm:', '@'));
  const above = steps.slice(0, -1);
  const parent = above.length > 0 && above.at(-1) !== '**' ? selectorOf(above.pop()) : undefined;
  const ancestors = above.filter((step) => step !== '**').map(selectorOf);
  return { ancestors, parent, target: selectorOf(steps.at(-1)), isLiteral, spec };
}

/** A package's progress, given that of one that leads to it. */
export function advance(rules: readonly Override[], above: Progress, to: Dependent): Progress {
  return new Map(
    rules.map((rule) => {
      const met = above.get(rule) ?? 0;
      const next = rule.ancestors[met];
      return [rule, next && selects(next, to.name, to.version) ? met + 1 : met];
    }),
  );
}

/** The spec that a dependency has once the rules are applied. */
export function override(
  rules: readonly Override[],
  dependent: Dependent,
  progress: Progress,
  [name, spec]: readonly [string, string],
): string {
  const applies = (rule: Override): boolean =>
    selects(rule.target, name, spec, rule.isLiteral) &&
    (progress.get(rule) ?? 0) === rule.ancestors.length &&
    (!rule.parent || selects(rule.parent, dependent.name, dependent.version));
  return rules.find(applies)?.spec ?? spec;
}

function selects(selector: Selector, name: string, range: string, isLiteral = false): boolean {
  if (selector.name !== name) return false;
  if (selector.spec === '' || selector.spec === range.replace(/^npm:/, '')) return true;
  const areRanges = semver.validRange(selector.spec) !== null && semver.validRange(range) !== null;
  return !isLiteral && areRanges && semver.intersects(selector.spec, range);
}
