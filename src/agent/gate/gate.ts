import type { Amendment } from '../../fs/amend';
import type { ChangeSet } from '../../fs/change-set';
import type { TurnOptions } from '../../session/content/message';
import type { BodyOf, Scope } from '../../session/events';
import type { ApprovalRequest, GrantSummary } from '../../protocol/protocol';
import type { Mode } from '../../settings/rules';
import type { Settings } from '../../settings/settings';
import type { SessionLog } from '../../session/log';
import type { Approvals, Card } from './approvals';
import { grantForClass, grantForCommand, type Grants } from './grants';
import { modesThatRun, rulingsOn, type Ruling, type Subject } from './rules';

/** A model that is refused this often in a row is not going to find the way by itself. */
export const MAX_DENIALS = 3;

/** What the card shows of an action, beyond what the gate knows. */
export type Evidence = Pick<ApprovalRequest, 'target'> &
  Partial<
    Pick<
      ApprovalRequest,
      | 'tierReason'
      | 'cwd'
      | 'rehearsal'
      | 'variables'
      | 'irreversible'
      | 'warnings'
      | 'payload'
      | 'status'
    >
  > & {
    readonly changeSet?: ChangeSet;
    /** How a command's diff would be judged afterwards, had the command not been asked about. */
    readonly landing?: Pick<Subject, 'class' | 'paths'>;
  };

/** What an action would do: all that the gate judges, whatever made the action. */
export interface Effects extends Omit<Subject, 'tool' | 'paths'> {
  readonly paths?: readonly string[];
  /** Those of them that a rule has had the user asked about already. Only denials still bear on these. */
  readonly askedPaths?: readonly string[];
  /** For the audit: the paths, or the command. */
  readonly targets: readonly string[];
  /** The same for two actions that would do the same. */
  readonly identity: string;
  /** The modes in which it runs unasked, if not those of its class and tier. */
  readonly runsIn?: readonly Mode[];
  /** What a wide answer allows, if not its class. */
  readonly grant?: GrantSummary;
  /** Its first card went stale, so the answer to that one, however wide, is not enough. */
  readonly isRepeat?: boolean;
  /** The user has allowed these changes, on the card that showed them or by a grant. Only rules still bear. */
  readonly isAnswered?: boolean;
  /** It can reach beyond the sandbox, so even a dry run asks. */
  readonly leavesTab?: boolean;
  /** It is a hook that can run sealed off, so only what it changes is asked about. */
  readonly isSealedHook?: boolean;
  /** It writes the plan, which is the one write of Plan mode. */
  readonly isPlan?: boolean;
  /** Called only if the user is to be asked, since it may start a rehearsal, which updates the card. */
  readonly evidence: (update: (evidence: Evidence) => void) => Evidence | Promise<Evidence>;
}

/** Effects, with the call that has them. */
export interface Question extends Omit<Effects, 'paths'>, Subject {
  readonly callId: string;
  readonly why: string;
  readonly asker?: string;
  /** Whether its tool is still as the settings have it. A grant lasts no longer. */
  readonly isCurrent?: () => boolean;
  /** The turn's Stop. */
  readonly stop: AbortSignal;
  /** Aborted once the call is over, when only its job can still ask. */
  readonly ended: AbortSignal;
}

type Verdict = Pick<BodyOf<'decision'>, 'allowed' | 'by' | 'scope' | 'detail'> & {
  readonly amendments?: readonly Amendment[];
  readonly isEarly?: boolean;
};

export interface Decision {
  /** `null` lets the action go ahead. A string tells the model why it may not. */
  readonly refusal: string | null;
  /** What the user changed of the diff on its card. */
  readonly amendments: readonly Amendment[];
  /** The user answered while the card's rehearsal still ran, and so has not seen its diff. */
  readonly isEarly: boolean;
  readonly by?: Verdict['by'];
}

/** Decides, for one turn, which actions go ahead. Each decision goes in the log. */
export class Gate {
  private readonly turnGrants = new Set<string>();
  private readonly denied = new Set<string>();
  /** By call: the rules that its own card named, and the steps allowed while it ran. */
  private readonly answered = new Set<string>();
  private denialsInARow = 0;

  constructor(
    private readonly options: TurnOptions,
    private readonly settings: () => Settings,
    private readonly grants: Grants,
    private readonly approvals: Approvals,
    private readonly log: Pick<SessionLog, 'append'>,
  ) {}

  get isExhausted(): boolean {
    return this.denialsInARow >= MAX_DENIALS;
  }

  async decide(question: Question): Promise<Decision> {
    if (question.isAnswered) return this.decideByRules(question);
    const rulings = this.rulingsOn(question);
    const unasked = this.unasked(question, rulings);
    const isEnough = unasked && !(question.isRepeat && unasked.allowed);
    const verdict = isEnough ? unasked : await this.ask(question, rulings);
    for (const { rule } of verdict.allowed ? rulings : [])
      this.answered.add(key(question.callId, rule));
    return this.settle(question, verdict);
  }

  /** For what an allowed command turns out to do as it runs, on which only rules bear. */
  async enforce(question: Question): Promise<string | null> {
    return (await this.decideByRules(question)).refusal;
  }

  /** Whether it would be refused without the user being asked. */
  refuses(question: Question): boolean {
    return this.unasked(question, this.rulingsOn(question))?.allowed === false;
  }

  /** Whether any rule would stop or question a subject, other than those that bear on `besides`. */
  isRuled(subject: Subject, besides?: Subject): boolean {
    const covered = besides ? this.rulingsOn(besides).map(({ rule }) => rule) : [];
    return this.rulingsOn(subject).some(({ rule }) => !covered.includes(rule));
  }

  private async decideByRules(question: Question): Promise<Decision> {
    const step = key(question.callId, question.identity);
    const rulings = this.rulingsOn(question).filter(
      ({ rule }) => !this.answered.has(key(question.callId, rule)),
    );
    if (rulings.length === 0 || (this.answered.has(step) && rulings[0]?.effect !== 'deny'))
      return { refusal: null, amendments: [], isEarly: false };
    const verdict = this.unasked(question, rulings) ?? (await this.ask(question, rulings));
    if (verdict.allowed) this.answered.add(step);
    return this.settle(question, verdict);
  }

  private rulingsOn(subject: Subject & Pick<Effects, 'askedPaths'>): Ruling[] {
    const asked = new Set(subject.askedPaths);
    const rest = { ...subject, paths: subject.paths.filter((path) => !asked.has(path)) };
    const denials = rulingsOn(subject, this.settings()).filter(({ effect }) => effect === 'deny');
    const questions = rulingsOn(rest, this.settings()).filter(({ effect }) => effect === 'ask');
    return [...denials, ...questions].filter(
      ({ grant }) => !grant || !(this.turnGrants.has(grant.id) || this.grants.has(grant)),
    );
  }

  private unasked(question: Question, [ruling]: readonly Ruling[]): Verdict | null {
    const { options, settings, grants } = this;
    if (options.plan && question.class !== 'read' && !question.isPlan) {
      return { allowed: false, by: 'plan-mode' };
    }
    if (ruling?.effect === 'deny') return { allowed: false, by: 'rule', detail: ruling.rule };
    if (this.denied.has(question.identity)) return { allowed: false, by: 'earlier-denial' };
    if (ruling) return null;

    // Nothing of a dry run lands until the user has seen and applied its whole diff.
    const isWithheld = options.dryRun && !question.leavesTab;
    if (isWithheld && question.class !== 'read') return { allowed: true, by: 'dry-run' };
    const { mode } = settings();
    if (this.modesOf(question).includes(mode)) return { allowed: true, by: 'mode', detail: mode };
    if (question.tier === 'critical') return null;

    const granted = (scope: Scope): Verdict => ({ allowed: true, by: 'grant', scope });
    if (this.turnGrants.has(grantOf(question).id)) return granted('turn');
    // What was granted for real work was not granted for a dry run.
    if (options.dryRun && question.leavesTab) return null;
    if (grants.has(grantOf(question))) return granted('session');
    if (grants.has(grantForCommand(question.identity, ''))) return granted('command');
    return question.isSealedHook ? { allowed: true, by: 'hook' } : null;
  }

  private modesOf(question: Question): readonly Mode[] {
    if (this.options.dryRun && question.leavesTab) return [];
    return question.runsIn ?? modesThatRun(question);
  }

  private modesThatSkip(question: Question, landing: Evidence['landing']): readonly Mode[] {
    const modes = this.modesOf(question);
    if (!landing) return modes;
    if (this.isRuled({ ...landing, tool: question.tool })) return [];
    return modes.filter((mode) => modesThatRun(landing).includes(mode));
  }

  private async ask(question: Question, rulings: readonly Ruling[]): Promise<Verdict> {
    const id = crypto.randomUUID();
    const isForTurn = this.options.dryRun && question.leavesTab;
    const scopes = scopesFor(question, rulings).filter(
      (scope) => !isForTurn || scope === 'once' || scope === 'turn',
    );
    const cardOf = ({ changeSet, landing, ...evidence }: Evidence): Card => ({
      contents: changeSet?.contents,
      request: {
        ...evidence,
        id,
        callId: question.callId,
        asker: question.asker,
        tool: question.tool,
        why: question.why,
        class: question.class,
        tier: question.tier,
        changes: changeSet?.changes ?? [],
        hosts: question.hosts ?? [],
        variables: evidence.variables ?? [],
        irreversible: evidence.irreversible ?? false,
        warnings: [...(evidence.warnings ?? []), ...secretsWarning(rulings)],
        rule: rulings[0]?.rule,
        skippedIn: rulings.length > 0 ? [] : this.modesThatSkip(question, landing),
        scopes,
      },
    });
    const card = cardOf(await question.evidence((next) => this.approvals.update(cardOf(next))));
    const { request } = card;

    if (question.ended.aborted) {
      const detail = `${request.rule ?? ''}; a job cannot ask, so run the line in the foreground`;
      return { allowed: false, by: 'rule', detail };
    }
    const withdrawn = AbortSignal.any([question.stop, question.ended]);
    const answer = await this.approvals.ask(card, withdrawn);
    // A rule may have been added while the card was open.
    const [ruling] = this.rulingsOn(question);
    if (ruling?.effect === 'deny') return { allowed: false, by: 'rule', detail: ruling.rule };
    if (!answer.allowed) {
      this.denied.add(question.identity);
      return { allowed: false, by: 'user', detail: answer.note.trim() || undefined };
    }
    const scope = scopes.includes(answer.scope) ? answer.scope : 'once';
    const granted = rulings.flatMap(({ grant }) => grant ?? []);
    for (const grant of granted.length > 0 ? granted : [grantOf(question)]) {
      if (scope === 'turn') this.turnGrants.add(grant.id);
      if (scope === 'session') this.grants.add(grant, question.isCurrent);
    }
    if (scope === 'command') {
      this.grants.add(grantForCommand(question.identity, request.target), question.isCurrent);
    }

    return {
      allowed: true,
      by: 'user',
      scope,
      amendments: answer.amendments,
      isEarly: answer.isEarly,
    };
  }

  private async settle(question: Question, verdict: Verdict): Promise<Decision> {
    const { callId, tool, tier, targets } = question;
    const { allowed, by, scope, detail, amendments = [], isEarly = false } = verdict;
    await this.log.append({
      type: 'decision',
      callId,
      tool,
      class: question.class,
      tier,
      targets,
      allowed,
      by,
      scope,
      detail,
    });
    if (verdict.allowed) {
      // Reading between two refused attempts does not make the second a fresh start.
      if (question.class !== 'read' || verdict.by === 'user') this.denialsInARow = 0;
    } else if (by === 'user' || by === 'earlier-denial') this.denialsInARow++;
    return { refusal: allowed ? null : refusal(verdict), amendments, isEarly, by };
  }
}

function key(callId: string, what: string): string {
  return `${callId} ${what}`;
}

function grantOf(question: Question): GrantSummary {
  return question.grant ?? grantForClass(question);
}

function secretsWarning(rulings: readonly Ruling[]): string[] {
  if (!rulings.some(({ grant }) => grant)) return [];
  return [
    'Allowing this can send secret values to the model’s provider. Deny gives it only their names.',
  ];
}

function scopesFor(question: Question, rulings: readonly Ruling[]): Scope[] {
  if (question.tier === 'critical' || rulings.some(({ grant }) => !grant)) return ['once'];
  return question.class === 'shell' && rulings.length === 0
    ? ['once', 'turn', 'session', 'command']
    : ['once', 'turn', 'session'];
}

function refusal({ by, detail }: Verdict): string {
  switch (by) {
    case 'plan-mode':
      return 'Refused: in Plan mode only read tools can be used. Put this step in the plan.';
    case 'rule':
      return `Refused by a rule (${detail ?? ''}). Do not work around it.`;
    case 'earlier-denial':
      return 'The user already refused this same action in this turn. Do not try it again.';
    default:
      return `The user refused this action. Do not try it again, in this or any other way.${detail ? ` Their note: ${detail}` : ''}`;
  }
}
