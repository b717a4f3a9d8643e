// Every action of a session, those that a restore has since left behind included.
import { sumChanges, type Change } from '../../fs/change-set';
import type { JournalEntry } from '../../fs/journal';
import type { Entry } from '../../fs/tree';
import type { EventOf, Scope, SessionEvent } from '../events';
import { callsOf, resultsOf } from './results';
import type { ActionClass, Tier } from '../../settings/rules';

/** A file's hash, `directory`, `symlink:<target>`, or `null` where nothing stands. */
type Image = string | null;

interface Verdict {
  readonly decision: 'allowed' | 'denied';
  readonly by: EventOf<'decision'>['by'];
  readonly scope?: Scope;
  readonly detail?: string;
}

/** The verdict's fields are absent for a call that never reached the gate. */
export interface AuditRecord extends Partial<Verdict> {
  readonly id: string;
  /** ISO 8601. */
  readonly time: string;
  /** A tool's name, `save_plan`, or one of the user's own actions: `restore`, `redo`, `settle_dry_run`. */
  readonly tool: string;
  readonly class?: ActionClass;
  readonly tier?: Tier;
  readonly targets: readonly string[];
  /** The verdicts before the last one, where the gate was asked more than once. */
  readonly earlier?: readonly Verdict[];
  readonly outcome: EventOf<'tool-result'>['outcome'] | 'unfinished';
  readonly exitCode?: number;
  /** For a restore, one change: of the whole tree, at the path `.`. */
  readonly changes: readonly {
    readonly path: string;
    readonly before: Image;
    readonly after: Image;
  }[];
}

/** @param journal The conversation's entries, which say what each call landed. */
export function auditOf(
  events: readonly SessionEvent[],
  journal: readonly JournalEntry[] = [],
): AuditRecord[] {
  const landed = new Map<string | undefined, readonly Change[]>();
  for (const { cause, changes } of journal) {
    landed.set(cause.callId, sumChanges([landed.get(cause.callId) ?? [], changes]));
  }
  const decisions = new Map<string, EventOf<'decision'>[]>();
  const results = resultsOf(events);
  const proposals = new Map<string, readonly Change[]>();
  for (const event of events) {
    if (event.type === 'proposal') proposals.set(event.id, event.changes);
    if (event.type === 'decision') {
      decisions.set(event.callId, [...(decisions.get(event.callId) ?? []), event]);
    }
  }

  return events.flatMap((event): AuditRecord[] => {
    switch (event.type) {
      case 'reply':
      case 'check':
        return callsOf(event).map(({ id, name }) => ({
          id,
          tool: name,
          ...callFacts(event.time, decisions.get(id) ?? [], results.get(id), landed.get(id)),
        }));
      case 'plan': {
        const { callId: id, time, path } = event;
        if (id === undefined) return [];
        const facts = callFacts(time, decisions.get(id) ?? [], undefined, landed.get(id));
        return [{ id, tool: 'save_plan', ...facts, outcome: path ? 'done' : 'denied' }];
      }
      case 'restored':
        return [
          userRecord(event, event.direction, true, [
            { path: '.', before: event.left.tree, after: event.tree },
          ]),
        ];
      case 'proposal-settled': {
        if (event.isSuperseded) return [];
        const changes = (event.landed ?? proposals.get(event.proposal) ?? []).map(imagesOf);
        return [userRecord(event, 'settle_dry_run', event.applied, changes)];
      }
      default:
        return [];
    }
  });
}

function callFacts(
  calledAt: number,
  decisions: readonly EventOf<'decision'>[],
  result: EventOf<'tool-result'> | undefined,
  landed: readonly Change[] | undefined,
): Omit<AuditRecord, 'id' | 'tool'> {
  const [first] = decisions;
  const verdicts = decisions.map(verdictOf);
  return {
    time: new Date(first?.time ?? calledAt).toISOString(),
    class: first?.class,
    tier: first?.tier,
    targets: [...new Set(decisions.flatMap((decision) => decision.targets))],
    ...verdicts.at(-1),
    earlier: verdicts.length > 1 ? verdicts.slice(0, -1) : undefined,
    outcome: result?.outcome ?? 'unfinished',
    exitCode: result?.command?.exitCode,
    // What a dry run changed is in no journal.
    changes: (landed ?? result?.changes ?? []).map(imagesOf),
  };
}

function userRecord(
  { id, time }: SessionEvent,
  tool: string,
  landed: boolean,
  changes: AuditRecord['changes'],
): AuditRecord {
  return {
    id,
    tool,
    time: new Date(time).toISOString(),
    targets: changes.map((change) => change.path),
    decision: landed ? 'allowed' : 'denied',
    by: 'user',
    outcome: landed ? 'done' : 'denied',
    changes: landed ? changes : [],
  };
}

function verdictOf({ allowed, by, scope, detail }: EventOf<'decision'>): Verdict {
  return { decision: allowed ? 'allowed' : 'denied', by, scope, detail };
}

function imagesOf({ path, before, after }: Change): AuditRecord['changes'][number] {
  return { path, before: imageOf(before), after: imageOf(after) };
}

function imageOf(entry: Entry | null): Image {
  if (entry?.kind === 'file') return entry.hash;
  return entry?.kind === 'symlink' ? `symlink:${entry.target}` : (entry?.kind ?? null);
}

/** The records that hold every word of `query`, in any field and any case. */
export function filterAudit(records: readonly AuditRecord[], query: string): AuditRecord[] {
  const words = query.toLowerCase().split(/\s+/);
  return records.filter((record) => {
    const text = valuesOf(record).join('\n').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

function valuesOf(value: unknown): unknown[] {
  return typeof value === 'object' && value ? Object.values(value).flatMap(valuesOf) : [value];
}

export function toJsonLines(records: readonly AuditRecord[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}
