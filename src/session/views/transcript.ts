// The conversation as the page shows it: a view of the log's current branch.
import { currentBranch } from './current-path';
import type { CommandRecord, EventOf, SessionEvent, ToolCall } from '../events';
import { openQuestionOf } from './question';
import { callsOf, resultsOf, type Results } from './results';
import { threadOf } from './thread';

/** A tool call with all that the log says of it. */
export interface CallEntry {
  readonly kind: 'call';
  readonly id: string;
  readonly call: ToolCall;
  readonly decisions: readonly EventOf<'decision'>[];
  readonly result: EventOf<'tool-result'> | null;
  /** Whether its turn is running, so that a missing result may still come. */
  readonly live: boolean;
}

export interface SubagentEntry {
  readonly started: EventOf<'subagent-started'>;
  readonly ended?: EventOf<'subagent-ended'>;
  readonly entries: readonly TranscriptEntry[];
  /** How many replies it has given. */
  readonly steps: number;
  readonly live: boolean;
}

export type TranscriptEntry =
  | CallEntry
  | (Omit<CallEntry, 'kind'> & {
      readonly kind: 'subagents';
      readonly subagents: readonly SubagentEntry[];
    })
  | { readonly kind: 'compaction'; readonly id: string; readonly event: EventOf<'compaction'> }
  | {
      readonly kind: 'verification';
      readonly id: string;
      readonly event: EventOf<'verification'>;
      /** The run that it rests on, which says of which tree it speaks. */
      readonly run?: CommandRecord;
      /** It speaks of a dry run's files, which have not been applied. */
      readonly isOfDryRun: boolean;
      readonly isLatest?: boolean;
    }
  | { readonly kind: 'reminder'; readonly id: string }
  | { readonly kind: 'steering'; readonly id: string; readonly event: EventOf<'steering'> }
  | { readonly kind: 'notice'; readonly id: string; readonly event: EventOf<'notice'> }
  | { readonly kind: 'instructions'; readonly id: string; readonly event: EventOf<'instructions'> }
  | { readonly kind: 'explored'; readonly id: string; readonly calls: readonly CallEntry[] }
  | {
      readonly kind: 'message';
      readonly id: string;
      readonly event: EventOf<'user-message'>;
    }
  | { readonly kind: 'job-report'; readonly id: string; readonly event: EventOf<'job-report'> }
  | { readonly kind: 'reply'; readonly id: string; readonly event: EventOf<'reply'> }
  | { readonly kind: 'plan'; readonly id: string; readonly event: EventOf<'plan'> }
  | {
      readonly kind: 'proposal';
      readonly id: string;
      readonly event: EventOf<'proposal'>;
      readonly withheld: readonly CallEntry[];
      readonly state: 'open' | 'applied' | 'discarded';
      /** What was applied, if the user amended it. */
      readonly landed?: EventOf<'proposal-settled'>['landed'];
    }
  | { readonly kind: 'attempts'; readonly id: string; readonly event: EventOf<'attempts'> }
  | { readonly kind: 'ended'; readonly id: string; readonly event: EventOf<'turn-ended'> }
  /** The turn never ended, as when its tab was closed. */
  | { readonly kind: 'interrupted'; readonly id: string }
  | { readonly kind: 'restored'; readonly id: string; readonly event: EventOf<'restored'> };

export type EntryOf<Kind extends TranscriptEntry['kind']> = Extract<
  TranscriptEntry,
  { kind: Kind }
>;

/** The tools whose calls fold into one row when they come in a run. */
const EXPLORING = new Set([
  'read_file',
  'read_files',
  'list_dir',
  'glob',
  'code_grep',
  'code_search',
  'symbols',
  'references',
]);

/** `busy` tells a last turn that is still running from one that was cut off. */
export function transcriptOf(events: readonly SessionEvent[], busy: boolean): TranscriptEntry[] {
  const branch = currentBranch(events);
  const settlings = new Map(
    ofType(branch, 'proposal-settled').map((event) => [event.proposal, event]),
  );
  const results = resultsOf(branch);
  const turns = splitTurns(branch);
  // A turn that waits for answers goes on once it has them, even after a reload.
  const goesOn = busy || openQuestionOf(branch) !== undefined;
  const entries = turns.flatMap((turn) =>
    foldReads(entriesOf(turn, goesOn && turn === turns.at(-1), results, settlings)),
  );
  const verdict = entries.findLast((entry) => entry.kind === 'verification');
  return verdict ? entries.with(entries.indexOf(verdict), { ...verdict, isLatest: true }) : entries;
}

/** The events that begin or end a turn, or that change how the entries before them read. */
const FAR_REACHING = new Set<SessionEvent['type']>([
  'user-message',
  'job-report',
  'restored',
  'turn-ended',
  'verification',
  'plan',
  'proposal',
  'proposal-settled',
]);

/**
 * `transcriptOf` for a log that grows. While a turn runs, the entries before its newest reply are
 * kept, so that a step costs no more in a long conversation than in a short one.
 */
export function transcriptReader(): typeof transcriptOf {
  let kept: { end: number; reply?: SessionEvent; entries: readonly TranscriptEntry[] } | undefined;
  return (events, busy) => {
    const end = events.findLastIndex((event) => event.type === 'reply' && !event.agent);
    if (!busy || end < 1 || !areSteps(events, end, events.length)) {
      kept = undefined;
      return transcriptOf(events, busy);
    }
    const entries =
      kept && kept.reply === events[kept.end] && kept.end <= end && areSteps(events, kept.end, end)
        ? withSteps(kept.entries, events.slice(kept.end, end))
        : transcriptOf(events.slice(0, end), true);
    kept = { end, reply: events[end], entries };
    return withSteps(entries, events.slice(end));
  };
}

/** Whether a stretch of the log only carries its turn on, and speaks of no calls but its own. */
function areSteps(events: readonly SessionEvent[], start: number, end: number): boolean {
  const steps = events.slice(start, end);
  const calls = new Set<string | undefined>(steps.flatMap(callsOf).map(({ id }) => id));
  return steps.every(
    (event, index) =>
      event.parent === events[start + index - 1]?.id &&
      !FAR_REACHING.has(event.type) &&
      (!('callId' in event) || calls.has(event.callId)),
  );
}

function withSteps(
  entries: readonly TranscriptEntry[],
  steps: readonly SessionEvent[],
): TranscriptEntry[] {
  const added = entriesOf(steps, true, resultsOf(steps), new Map());
  return entries.slice(0, -1).concat(foldReads([...entries.slice(-1), ...added]));
}

function ofType<Type extends SessionEvent['type']>(
  events: readonly SessionEvent[],
  type: Type,
): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

function opensTurn(event: SessionEvent): boolean {
  return event.type === 'user-message' || event.type === 'job-report';
}

/** Cuts the branch before each turn and each jump in time. */
function splitTurns(branch: readonly SessionEvent[]): SessionEvent[][] {
  const turns: SessionEvent[][] = [];
  for (const event of branch) {
    const turn = turns.at(-1);
    if (!turn || opensTurn(event) || event.type === 'restored') turns.push([event]);
    else turn.push(event);
  }
  return turns;
}

function entriesOf(
  turn: readonly SessionEvent[],
  running: boolean,
  results: Results,
  settlings: ReadonlyMap<string, EventOf<'proposal-settled'>>,
): TranscriptEntry[] {
  const ended = turn.some((event) => event.type === 'turn-ended');

  const decisions = new Map<string, EventOf<'decision'>[]>();
  for (const decision of ofType(turn, 'decision')) {
    decisions.set(decision.callId, [...(decisions.get(decision.callId) ?? []), decision]);
  }
  const plans = new Set(ofType(turn, 'plan').map((plan) => plan.text.trim()));

  const callEntry = (call: ToolCall): CallEntry => ({
    kind: 'call',
    id: `call-${call.id}`,
    call,
    decisions: decisions.get(call.id) ?? [],
    result: results.get(call.id) ?? null,
    live: running && !ended,
  });

  const isDryRun =
    ofType(turn, 'user-message').some(({ dryRun }) => dryRun) &&
    !ofType(turn, 'proposal').some(({ id }) => settlings.get(id)?.applied);
  const dispatched = ofType(turn, 'subagent-started');

  function withSubagents(entry: CallEntry): TranscriptEntry {
    const subagents = dispatched
      .filter(({ callId }) => callId === entry.call.id)
      .map((started): SubagentEntry => {
        const thread = threadOf(turn, started.id);
        return {
          started,
          ended: ofType(thread, 'subagent-ended')[0],
          entries: foldReads(thread.flatMap(entriesFor)),
          steps: ofType(thread, 'reply').length,
          live: entry.live,
        };
      });
    return subagents.length > 0 ? { ...entry, kind: 'subagents', subagents } : entry;
  }

  function entriesFor(event: SessionEvent): TranscriptEntry[] {
    const { id } = event;
    switch (event.type) {
      case 'user-message':
        return [{ kind: 'message', id, event }];
      case 'reply': {
        // A plan's card shows its text, so the reply that it came from need not.
        const reply = plans.has(event.text.trim()) ? { ...event, text: '' } : event;
        const calls = reply.calls.map(callEntry).map(withSubagents);
        const saysSomething = reply.text.trim() || reply.reasoning.trim();
        return saysSomething ? [{ kind: 'reply', id, event: reply }, ...calls] : calls;
      }
      case 'check':
        // The user may run it again after the turn has ended.
        return [{ ...callEntry(event.call), live: running }];
      case 'verification':
        return [
          {
            kind: 'verification',
            id,
            event,
            run: results.get(event.callId ?? '')?.command,
            isOfDryRun: isDryRun && !event.isRerun,
          },
        ];
      case 'compaction':
        return [{ kind: 'compaction', id, event }];
      case 'reminder':
        return [{ kind: 'reminder', id }];
      case 'steering':
        return [{ kind: 'steering', id, event }];
      case 'notice':
        return [{ kind: 'notice', id, event }];
      case 'instructions':
        return event.files.length > 0 ? [{ kind: 'instructions', id, event }] : [];
      case 'job-report':
        return [{ kind: 'job-report', id, event }];
      case 'plan':
        return [{ kind: 'plan', id, event }];
      case 'attempts':
        return [{ kind: 'attempts', id, event }];
      case 'proposal': {
        if (settlings.get(id)?.isSuperseded) return [];
        const withheld = ofType(turn, 'reply')
          .flatMap((reply) => reply.calls.map(callEntry))
          .filter((entry) => entry.result?.outcome === 'withheld');
        const settling = settlings.get(id);
        const settled = settling?.applied ? 'applied' : 'discarded';
        const state = settling ? settled : 'open';
        return [{ kind: 'proposal', id, event, withheld, state, landed: settling?.landed }];
      }
      case 'turn-ended':
        return event.reason === 'done' ? [] : [{ kind: 'ended', id, event }];
      case 'restored':
        return [{ kind: 'restored', id, event }];
      default:
        return [];
    }
  }

  const entries = threadOf(turn).flatMap(entriesFor);
  const [first] = turn;
  if (first && opensTurn(first) && !ended && !running) {
    entries.push({ kind: 'interrupted', id: `interrupted-${first.id}` });
  }
  return entries;
}

/** A read that failed, or that the user was asked about, keeps a row of its own. */
function isPlainRead(entry: TranscriptEntry | undefined): entry is CallEntry {
  return (
    entry?.kind === 'call' &&
    EXPLORING.has(entry.call.name) &&
    entry.result?.outcome === 'done' &&
    entry.decisions.every((decision) => decision.by !== 'user')
  );
}

function foldReads(entries: readonly TranscriptEntry[]): TranscriptEntry[] {
  const folded: TranscriptEntry[] = [];
  let calls: CallEntry[] = [];
  for (const entry of entries) {
    const last = folded.at(-1);
    if (isPlainRead(entry) && last?.kind === 'explored') {
      calls.push(entry);
    } else if (isPlainRead(entry) && isPlainRead(last)) {
      calls = [last, entry];
      folded[folded.length - 1] = { kind: 'explored', id: last.id, calls };
    } else if (entry.kind === 'explored') {
      calls = [...entry.calls];
      folded.push({ ...entry, calls });
    } else {
      folded.push(entry);
    }
  }
  return folded;
}
