// Tells the model what has happened in the project since its last step, by any hand but its own.
import { firstOf } from '../../base/wording';
import { sumChanges, type Change } from '../../fs/change-set';
import type { Cause, JournalEntry } from '../../fs/journal';
import { decodeText } from '../../fs/text';
import { isSameEntry, type Entry } from '../../fs/tree';
import { opensTurn, type SessionEvent } from '../../session/events';
import type { SessionLog } from '../../session/log';
import { Mask } from '../../settings/private/mask';
import { secretPartsOf } from '../../settings/private/secret-values';
import { isRuled } from '../knowledge/readable';
import { hunksBetween } from '../pipeline/amendments';
import { pathsIn } from '../tools/seen';
import type { ProjectScope } from '../turn/turn';

const HEADING =
  'Since your last step, this was done in the project, and not by you. Work with it, and undo none of it unasked.';
const NOT_IN_THE_COPY = 'Your dry run works on a copy that lacks these changes.';

const MAX_DEEDS = 12;
const MAX_PATHS_NAMED = 8;
const MAX_LINE_LENGTH = 200;
/** For all diffs together: about 700 tokens. A file whose diff does not fit is only named. */
const MAX_DIFFS_LENGTH = 2800;
const MAX_DIFFS = 8;
const MAX_DIFFED_BYTES = 500_000;

/** A variable, an option or a header, with its value. It looks ahead, since a value may hold another. */
const NAMED_VALUE = /(?<![\w-])([\w-]+(?:=|: *)|[-_][\w-]+ +(?!-))(?=(["'])(.*?)\2|([^\s"';&|]+))/g;
/** As curl takes it. */
const LOGIN = /\s(?:-u|--user)[ =]?["']?[^\s:]+:([^\s"']+)/g;

/** All that one cause did. */
interface Deed {
  readonly cause: Omit<Cause, 'id'>;
  readonly changes: readonly Change[];
}

/** @param isOnACopy Whether the model is at work on a fork, which what happened has not reached. */
export async function tellOfActivity(
  scope: ProjectScope,
  log: SessionLog,
  isOnACopy = false,
): Promise<void> {
  const { open, app } = scope;
  if (!open) return;
  const through = await open.project.main.mark();
  const events = log.branch();
  if (!events.some(({ type }) => type === 'user-message')) return;

  const since = lastLook(events);
  const entries = (await open.project.journalAfter(since)).filter(
    ({ time, cause }) => time <= through && cause.conversationId !== log.id,
  );
  const deeds = [...rejectionsAfter(since, events), ...deedsOf(entries)];
  // A rule keeps even a file's name from the model.
  const isShown = (path: string): boolean => !isRuled(path, app.settings());
  const lines = [...new Set(deeds.flatMap((deed) => describe(deed, isShown)))];
  if (lines.length === 0) return;

  await scope.knowledge.secrets.learn();
  const changes = sumChanges(deeds.map((deed) => deed.changes)).filter(({ path }) => isShown(path));
  const text = [
    HEADING,
    ...(lines.length > MAX_DEEDS ? [`- [${lines.length - MAX_DEEDS} earlier ones]`] : []),
    ...lines.slice(-MAX_DEEDS).map((line) => `- ${line}`),
    ...(isOnACopy && changes.length > 0 ? [NOT_IN_THE_COPY] : []),
    ...(await diffsOf(changes, events, scope)),
  ].join('\n');
  const masked = scope.knowledge.secrets.mask(text);
  await log.append({ type: 'notice', subject: 'activity', text: masked, through });
}

/** The time up to which the model knows the journal. It is told before each message is logged. */
function lastLook(events: readonly SessionEvent[]): number {
  const last = events.findLast((event) =>
    event.type === 'notice'
      ? event.through !== undefined
      : opensTurn(event) || event.type === 'restored',
  );
  return (last?.type === 'notice' ? last.through : last?.time) ?? 0;
}

function deedsOf(entries: readonly JournalEntry[]): Deed[] {
  const deeds = new Map<string, Deed>();
  for (const { cause, changes } of entries) {
    const earlier = deeds.get(cause.id);
    deeds.set(cause.id, {
      cause: { ...earlier?.cause, ...cause },
      changes: sumChanges([earlier?.changes ?? [], changes]),
    });
  }
  return [...deeds.values()];
}

/** What the user took out of a dry run's changes, or altered, before applying them. */
function rejectionsAfter(time: number, events: readonly SessionEvent[]): Deed[] {
  const settlings = events.filter((event) => event.type === 'proposal-settled');
  return settlings.flatMap((event): Deed[] => {
    if (!event.landed || event.time <= time) return [];
    const proposal = events.find(({ id }) => id === event.proposal);
    const landed = new Map(event.landed.map(({ path, after }) => [path, after]));
    const changes = (proposal?.type === 'proposal' ? proposal.changes : [])
      .map(({ path, before, after }) => ({
        path,
        before: after,
        after: landed.has(path) ? (landed.get(path) ?? null) : before,
      }))
      .filter(({ before, after }) => !isSameEntry(before, after));
    return [{ cause: { label: "Reject or edit parts of your dry run's changes" }, changes }];
  });
}

function describe({ cause, changes }: Deed, isShown: (path: string) => boolean): string[] {
  const shown = changes.filter(({ path }) => isShown(path));
  const files = shown.filter(({ before, after }) => (after ?? before)?.kind !== 'directory');
  const effects = effectsOf(files.length > 0 ? files : shown);
  if (!effects && cause.line === undefined) return [];
  const mayQuote = shown.length === changes.length && pathsIn(cause.line ?? '', '').every(isShown);
  return [[doerOf(cause, mayQuote), effects].filter(Boolean).join(': ')];
}

/** @param mayQuote Whether its label or its line can be given: neither has to do with a file under a rule. */
function doerOf(cause: Deed['cause'], mayQuote: boolean): string {
  const { line, exitCode, conversationId, isOutside, label } = cause;
  if (line !== undefined) {
    const ending = exitCode === undefined ? 'no exit yet' : `exit ${exitCode}`;
    return `The user ran ${mayQuote ? `\`${quoted(line)}\`` : 'a command'} in a terminal (${ending})`;
  }
  if (conversationId !== undefined) return 'Another conversation';
  if (isOutside) return 'Another program, in the folder on disk';
  return mayQuote ? `The user (${label})` : 'The user';
}

/** A terminal's line was not written for the model, so all that looks like a credential is masked. */
function quoted(line: string): string {
  const named = [...line.matchAll(NAMED_VALUE)].flatMap(([, name = '', , inQuotes, word = '']) =>
    secretPartsOf(name, inQuotes ?? word),
  );
  const logins = [...line.matchAll(LOGIN)].map(([, password = '']) => password);
  const unnamed = secretPartsOf('', line.replace(/["']/g, ' '));
  const text = new Mask([...named, ...logins, ...unnamed].map((value) => ({ name: '', value })))
    .text(line)
    .trim()
    .replace(/\s*\n\s*/g, '; ');
  return text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)}…` : text;
}

function effectsOf(changes: readonly Change[]): string {
  const verbOf = ({ before, after }: Change): string =>
    before && after ? 'changed' : after ? 'added' : 'removed';
  return ['changed', 'added', 'removed']
    .flatMap((verb) => {
      const paths = changes.filter((change) => verbOf(change) === verb).map(({ path }) => path);
      return paths.length > 0 ? `${verb} ${firstOf(paths, MAX_PATHS_NAMED)}` : [];
    })
    .join('; ');
}

/** Only of files that the model has met: of any other it has no picture to correct. */
async function diffsOf(
  changes: readonly Change[],
  events: readonly SessionEvent[],
  { open, knowledge: { secrets } }: ProjectScope,
): Promise<string[]> {
  const met = new Set(events.flatMap(filesMetIn));
  const wanted = changes.filter(({ path }) => met.has(path) && !secrets.files.has(path));

  async function textOf(entry: Entry | null): Promise<string | undefined> {
    if (!open || entry?.kind !== 'file' || entry.size > MAX_DIFFED_BYTES) return undefined;
    const text = decodeText(await open.project.main.read(entry.hash))?.text;
    return text && secrets.mask(text);
  }

  const diffs: string[] = [];
  let room = MAX_DIFFS_LENGTH;
  for (const { path, before, after } of wanted.slice(0, MAX_DIFFS)) {
    const [from, to] = [await textOf(before), await textOf(after)];
    if (from === undefined || to === undefined) continue;
    const hunks = hunksBetween(from, to);
    if (!hunks || hunks.length > room) continue;
    room -= hunks.length;
    diffs.push(`<diff name=${JSON.stringify(path)}>\n${hunks}\n</diff>`);
  }
  return diffs;
}

function filesMetIn(event: SessionEvent): string[] {
  if (event.type === 'tool-result')
    return [...(event.seen ?? []), ...event.changes].map(({ path }) => path);
  const attachments = 'attachments' in event ? (event.attachments ?? []) : [];
  return attachments.flatMap(({ name, withheld }) => (withheld ? [] : name));
}
