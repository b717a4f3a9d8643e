// What the user's choices say of an action: rules, profiles and the mode.
import { coverMatcher } from '../../fs/glob';
import { nameOf } from '../../fs/paths';
import type { GrantSummary } from '../../protocol/protocol';
import {
  describeRule,
  type ActionClass,
  type Mode,
  type Rule,
  type Tier,
} from '../../settings/rules';
import type { Settings } from '../../settings/settings';

/** All that the gate knows of what an action would do. */
export interface Subject {
  readonly tool: string;
  readonly class: ActionClass;
  readonly tier?: Tier;
  readonly paths: readonly string[];
  readonly commands?: readonly (readonly string[])[];
  readonly hosts?: readonly string[];
  readonly network?: boolean;
  /** The files of secrets that it would show the model. */
  readonly secrets?: readonly string[];
}

export interface Ruling {
  readonly effect: Rule['effect'];
  /** The rule or the profile, in words. */
  readonly rule: string;
  /** What a wide answer allows in place of the action's class. A user's rule has none: it always asks. */
  readonly grant?: GrantSummary;
}

type Limits = Pick<Settings, 'rules' | 'profiles'>;

/** Every rule and profile that bears on a subject, denials first. */
export function rulingsOn(subject: Subject, { rules, profiles }: Limits): Ruling[] {
  const rulings = rules
    .filter((rule) => applies(rule, subject))
    .map((rule): Ruling => ({ effect: rule.effect, rule: describeRule(rule) }));
  if (profiles.includes('read-only') && subject.class !== 'read' && subject.tier !== 'light') {
    rulings.push({ effect: 'deny', rule: 'the read-only profile' });
  }
  if (profiles.includes('no-network') && subject.network) {
    rulings.push({ effect: 'deny', rule: 'the no-network profile' });
  }
  for (const path of subject.secrets ?? []) {
    const grant = { id: `secrets:${path}`, label: `Reading ${path}` };
    rulings.push({ effect: 'ask', rule: `${path} holds secrets`, grant });
  }
  return rulings.sort((a, b) => Number(b.effect === 'deny') - Number(a.effect === 'deny'));
}

/** The globs of the rules that can bear on files which a tool reaches without naming them. */
export function guardedPaths(tool: string, { rules }: Limits, isLine = false): string[] {
  return rules.flatMap((rule) =>
    rule.path &&
    (!rule.tool || isLike(tool, rule.tool)) &&
    (isLine || (!rule.command && !rule.host))
      ? [rule.path]
      : [],
  );
}

function applies({ tool, path, command, host }: Rule, subject: Subject): boolean {
  const { paths, commands = [], hosts = [] } = subject;
  return (
    (!tool || isLike(subject.tool, tool)) &&
    (!path || paths.some(coverMatcher(path))) &&
    (!command || commands.some((argv) => runs(argv, command))) &&
    (!host || hosts.some((name) => isLike(name.toLowerCase(), host.toLowerCase())))
  );
}

/** `git push` matches `git -C web push -u`: the program, then its other words in order. */
export function runs([program = '', ...words]: readonly string[], pattern: string): boolean {
  const [wantedProgram = '', ...wanted] = pattern
    .split(/\s+/)
    .filter((word, index) => !index || word !== '*');
  let matched = 0;
  for (const word of words) {
    const next = wanted[matched];
    if (next !== undefined && isLike(word, next)) matched++;
  }
  return isLike(nameOf(program), nameOf(wantedProgram)) && matched === wanted.length;
}

/** Equality in which `*` stands for any text. */
export function isLike(text: string, pattern: string): boolean {
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  // A regular expression would backtrack, for as long as a model cares to make the text.
  let position = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.startsWith(first) && text.slice(position).endsWith(last);
}

/**
 * Globs for the paths that a tool's programs must not see at all.
 *
 * @param isNamed Whether a rule's pattern names the tool.
 */
export function deniedPaths(tool: string, { rules }: Limits, isNamed = isLike): string[] {
  return rules
    .filter(({ effect, command, host }) => effect === 'deny' && !command && !host)
    .flatMap(({ path, tool: pattern }) =>
      path && (!pattern || isNamed(tool, pattern)) ? path : [],
    );
}

/** The modes in which each kind of action runs unasked. */
const RUNS_IN: Record<Exclude<ActionClass, 'shell'> | Tier, readonly Mode[]> = {
  read: ['manual', 'edits', 'full'],
  write: ['edits', 'full'],
  light: ['edits', 'full'],
  heavy: ['full'],
  custom: ['full'],
  delete: [],
  critical: [],
};

export function modesThatRun(action: { class: ActionClass; tier?: Tier }): readonly Mode[] {
  return RUNS_IN[action.class === 'shell' ? (action.tier ?? 'critical') : action.class];
}
