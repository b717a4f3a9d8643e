// What is copied from a conversation to a link, and back. Each event is built anew
// from named fields, so a new type does not compile, and a new field stays behind, until it is here.
import { jsonIn } from '../base/parsing';
import type { Change } from '../fs/change-set';
import type { Entry, FileEntry } from '../fs/tree';
import type { CommandRecord, EventBody, SessionEvent, ToolCall } from '../session/events';
import type { Attachment } from '../session/content/message';
import { isSafeLink, isSafePath } from './safe-paths';
import type { Placing, Step, Timeline } from './timeline';

/** What one direction does to all that it copies. */
export interface Filter {
  /** For what is said. Paths and files go as they are, or not at all. */
  readonly text: (text: string) => string;
  readonly file: (file: FileEntry, path: string) => FileEntry;
  /** Asked of a symlink with its target too. */
  readonly admits: (path: string, target?: string) => boolean;
  /** Why what this call, job's report, summary or mention says stays behind, if it does. */
  readonly withholds: (id: string) => string | undefined;
}

export const LEFT_OUT = 'Left out of the shared session';

/** What `withholds` knows an attached file by. */
export function mentionId(path: string): string {
  return `@${path}`;
}

/** The last instant that a `Date` can hold. */
const END_OF_TIME = 8.64e15;

/** Ids are given out afresh: random ones do not compress, and a stranger's may clash. */
export function carryTimeline(timeline: Timeline, filter: Filter): Timeline {
  const copier = new Copier(filter);
  const start = copier.placings(timeline.start);
  const steps: Step[] = [];
  let files: Placing[] = [];
  for (const step of timeline.steps) {
    files = files.concat(copier.placings(step.files));
    const body = carryEvent(step.event, copier);
    const parent = steps.at(-1)?.event.id ?? null;
    const id = body ? String(steps.length) : parent;
    if (id !== null) copier.eventIds.set(step.event.id, id);
    if (!body || id === null) continue;
    const time = Math.min(Math.max(0, step.event.time), END_OF_TIME);
    steps.push({ event: { ...body, id, parent, time }, files });
    files = [];
  }
  return { start, steps, later: [...files, ...copier.placings(timeline.later)] };
}

/** No search can tell what a picture gives away. */
function withoutImages({ images = [] }: { readonly images?: readonly unknown[] }): string {
  return '\n[An image was left out.]'.repeat(images.length);
}

function carryEvent(event: SessionEvent, copier: Copier): EventBody | null {
  const { text, withholds } = copier.filter;
  const optional = (value?: string): string | undefined => value && text(value);
  const agent = 'agent' in event && event.agent ? copier.eventId(event.agent) : undefined;

  switch (event.type) {
    case 'user-message':
      return {
        type: event.type,
        text: text(event.text) + withoutImages(event),
        plan: event.plan,
        dryRun: event.dryRun,
        attachments: event.attachments?.map((attachment) => copier.attachment(attachment)),
      };
    case 'steering':
      return {
        type: event.type,
        text: text(event.text) + withoutImages(event),
        attachments: event.attachments?.map((attachment) => copier.attachment(attachment)),
      };
    case 'notice':
      // The others tell of the sender's terminal and private files. A fork makes its own sketch.
      if (event.subject !== 'written-call') return null;
      return { type: event.type, agent, subject: event.subject, text: text(event.text) };
    case 'instructions': {
      // Only the names are kept, so a fork reads its instructions from the files that it has.
      const sent = event.files.flatMap(({ path, withheld }) => (withheld ? [] : path));
      const files = copier.paths(sent).map((path) => ({ path, text: '' }));
      const [folder] = event.folder ? copier.paths([event.folder]) : [''];
      if (files.length === 0 || folder === undefined) return null;
      return { type: event.type, agent, folder, files };
    }
    case 'question':
      if (withholds(event.callId)) return null;
      return {
        type: event.type,
        callId: copier.callId(event.callId),
        questions: event.questions.map(({ question, choices }) => ({
          question: text(question),
          choices: choices.map(text),
        })),
      };
    case 'aside':
      return null;
    case 'reply':
      return {
        type: event.type,
        agent,
        text: text(event.text),
        reasoning: '',
        calls: event.calls.map((call) => copier.call(call)),
        finish: event.finish,
      };
    case 'decision':
      // What was allowed, and by what, tells of grants and settings.
      if (event.allowed) return null;
      return {
        type: event.type,
        callId: copier.callId(event.callId),
        tool: text(event.tool),
        class: event.class,
        targets: [],
        allowed: false,
        by: event.by,
        detail: event.by === 'user' ? optional(event.detail) : undefined,
      };
    case 'tool-result': {
      // A refusal quotes the rule behind it.
      const instead = event.outcome === 'denied' ? 'Denied.' : withholds(event.callId);
      return {
        type: event.type,
        agent,
        callId: copier.callId(event.callId),
        outcome: event.outcome,
        text: instead ?? text(event.text) + withoutImages(event),
        changes: copier.changes(event.changes),
        command: event.command && copier.command(event.command, instead),
      };
    }
    case 'plan':
      return {
        type: event.type,
        text: text(event.text),
        path: event.path && copier.paths([event.path])[0],
      };
    case 'attempts':
      // They are other conversations. The one that landed is a proposal in this one.
      return null;
    case 'proposal':
      return { type: event.type, changes: copier.changes(event.changes) };
    case 'proposal-settled':
      return {
        type: event.type,
        proposal: copier.eventId(event.proposal),
        applied: event.applied,
        isSuperseded: event.isSuperseded,
        landed: event.landed && copier.changes(event.landed),
      };
    case 'job-report': {
      const instead = withholds(event.id);
      return {
        type: event.type,
        pid: event.pid,
        line: instead ? '' : text(event.line),
        exitCode: event.exitCode,
        log: instead ?? text(event.log),
      };
    }
    case 'job-changes':
      return {
        type: event.type,
        callId: copier.callId(event.callId),
        changes: copier.changes(event.changes),
      };
    case 'compaction':
      // A fork has all that it stood for, and makes its own.
      if (withholds(event.id)) return null;
      return {
        type: event.type,
        agent,
        through: event.through && copier.eventId(event.through),
        summary: optional(event.summary),
        clip: event.clip,
        tokensBefore: event.tokensBefore,
        tokensAfter: event.tokensAfter,
      };
    case 'todos':
      return {
        type: event.type,
        todos: event.todos.map((todo) => ({ text: text(todo.text), status: todo.status })),
      };
    case 'reminder':
      return { type: event.type };
    case 'check':
      return { type: event.type, call: copier.call(event.call), hook: event.hook };
    case 'verification':
      return {
        type: event.type,
        status: event.status,
        command: optional(event.command),
        callId: event.callId && copier.callId(event.callId),
        passed: optional(event.passed),
        notes: event.notes.map(text),
        repair: event.repair,
        isRerun: event.isRerun,
      };
    case 'subagent-started':
      return {
        type: event.type,
        callId: copier.callId(event.callId),
        role: event.role,
        prompt: text(event.prompt),
      };
    case 'subagent-ended':
    case 'turn-ended': {
      // A failure names the model's address, and quotes what its provider said of the account.
      const message = event.reason === 'failed' ? 'It ended in an error.' : optional(event.message);
      const ending = { reason: event.reason, message };
      return event.type === 'turn-ended'
        ? { type: event.type, ...ending }
        : { type: event.type, agent, ...ending };
    }
    case 'restored':
      // Any other leaves a branch, which is not shared. What it did to the files is in the timeline.
      if (event.scope !== 'files') return null;
      return {
        type: event.type,
        direction: event.direction,
        scope: event.scope,
        tree: '',
        left: { event: copier.eventId(event.left.event), tree: '' },
      };
  }
}

/** The parts that several events share, and the ids given out so far. */
class Copier {
  /** An event that stayed behind is stood for by the one before it. */
  readonly eventIds = new Map<string, string>();
  private readonly callIds = new Map<string, string>();
  private calls = 0;

  constructor(readonly filter: Filter) {}

  eventId(id: string): string {
    return this.eventIds.get(id) ?? 'gone';
  }

  callId(id: string): string {
    return this.callIds.get(id) ?? this.newCallId(id);
  }

  call({ id, name, arguments: json }: ToolCall): ToolCall {
    const { text, withholds } = this.filter;
    const why = withholds(id);
    return {
      id: this.newCallId(id),
      name: text(name),
      arguments: why ? JSON.stringify({ why }) : carryJson(json, text),
    };
  }

  command(record: CommandRecord, instead?: string): CommandRecord {
    return {
      ending: record.ending,
      exitCode: record.exitCode,
      durationMs: record.durationMs,
      output: instead ?? this.filter.text(record.output),
      conflicts: this.paths(record.conflicts),
    };
  }

  /** A skill may be the user's own, and no part of the project. */
  attachment({ kind, name, text, withheld }: Attachment): Attachment {
    const isShared =
      kind === 'file' && !withheld && this.admits(name) && !this.filter.withholds(mentionId(name));
    const named = { kind, name: this.filter.text(name) };
    return isShared
      ? { ...named, text: this.filter.text(text) }
      : { ...named, text: `${LEFT_OUT}.`, withheld: true };
  }

  paths(paths: readonly string[]): string[] {
    return paths.filter((path) => this.admits(path));
  }

  placings(placings: readonly Placing[]): Placing[] {
    return placings
      .filter(([path]) => this.admits(path))
      .map(([path, entry]) => [path, this.entry(entry, path)]);
  }

  changes(changes: readonly Change[]): Change[] {
    return changes
      .filter(({ path }) => this.admits(path))
      .map(({ path, before, after }) => ({
        path,
        before: this.entry(before, path),
        after: this.entry(after, path),
      }))
      .filter(({ before, after }) => before ?? after);
  }

  /** No two calls get the same, or a sub-agent could be made to hold the call that started it. */
  private newCallId(id: string): string {
    // Nine letters and digits is the one form that every provider accepts.
    const given = `call${String(this.calls++).padStart(5, '0')}`;
    this.callIds.set(id, given);
    return given;
  }

  private admits(path: string): boolean {
    return isSafePath(path) && this.filter.admits(path);
  }

  private entry(entry: Entry | null, path: string): Entry | null {
    switch (entry?.kind) {
      case undefined:
        return null;
      case 'directory':
        return { kind: 'directory' };
      case 'symlink':
        if (!isSafeLink(path, entry.target) || !this.filter.admits(path, entry.target)) return null;
        return { kind: 'symlink', target: entry.target };
      case 'file':
        return { ...this.filter.file(entry, path), mode: entry.mode & 0o777 };
    }
  }
}

/** Each string is taken out of its escapes first, where a secret could hide. */
function carryJson(json: string, text: Filter['text']): string {
  const carried = jsonIn(json, (_, value: unknown) =>
    typeof value === 'string' ? text(value) : value,
  );
  return text(carried === undefined ? json : JSON.stringify(carried));
}
