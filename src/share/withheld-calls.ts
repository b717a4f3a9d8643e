// Which calls are shared without their arguments and their results.
import { normalize } from 'pathe';
import picomatch from 'picomatch';
import stripAnsi from 'strip-ansi';
import { z } from 'zod';
import { isWithin, joinPath, ownerOf, PROJECT_ROOT } from '../fs/paths';
import { respell } from '../session/content/spellings';
import type { SessionEvent, ToolCall } from '../session/events';
import { callsOf, resultsOf } from '../session/views/results';
import { isSecretByName } from '../settings/private/secret-files';
import { LEFT_OUT, mentionId } from './carry';
import type { PrivateFiles } from './private-files';

const PRIVATE = `${LEFT_OUT}: it used a private file.`;
const PERSONAL = `${LEFT_OUT}: it used the sender’s own notes.`;
const SERVICE = `${LEFT_OUT}: its error may name the sender’s own service.`;

/** They read or write what belongs to the user, and to no one conversation. */
const PERSONAL_TOOLS = new Set([
  'recall_memory',
  'carve_memory',
  'search_conversations',
  'read_conversation_message',
  'pin_standing_order',
  'unpin_standing_order',
  'write_whiteboard',
  'use_skill',
]);

/** They ask a service from Settings, and on a failure give its address and what it said. */
const SERVICE_TOOL =
  /^(mcp__.*|optimize_prompt|web_search|generate_image|send_(email|notification))$/;

const text = z.string().catch('');
const argumentsSchema = z.object({
  path: text,
  paths: z.array(text).catch([]),
  from: text,
  to: text,
  command: text,
  cwd: text,
});

/** How tools name a file that they go on to quote. */
const QUOTED_FILE = [
  /^([^:\n]+):/gm, // grep, and the search tools
  /^(\S+?)-\d+-/gm, // grep's lines of context
  /^(.+)\n +\d+: /gm, // code_search
  /^==> (.+) <==/gm, // head, tail
  /^(?:\+\+\+ b|--- a)\/(.+)/gm, // git diff
];

/**
 * Why each such call is withheld, by its id. Likewise for the mentions of private files, and by the
 * event's id for jobs' reports and for the summaries that may quote any of these.
 *
 * @param hidden `null` if the user shares the private files too.
 */
export function withheldCalls(
  events: readonly SessionEvent[],
  hidden: PrivateFiles | null,
): Map<string, string> {
  const signs = hidden && new Signs(hidden);
  const reasons = new Map<string, string>();
  const results = resultsOf(events);
  let hasUnshared = false;
  for (const event of events) {
    hasUnshared ||= holdsUnshared(event);
    const isSummary = event.type === 'compaction' && event.summary !== undefined;
    if (isSummary && (hasUnshared || reasons.size > 0)) reasons.set(event.id, LEFT_OUT);
    for (const id of signs?.in(event) ?? []) reasons.set(id, PRIVATE);
    for (const { id, name } of callsOf(event)) {
      if (PERSONAL_TOOLS.has(name)) reasons.set(id, PERSONAL);
      if (SERVICE_TOOL.test(name) && results.get(id)?.outcome === 'failed')
        reasons.set(id, SERVICE);
    }
  }
  return reasons;
}

/** Whether it told the model something that no link holds, and that a summary may repeat. */
function holdsUnshared(event: SessionEvent): boolean {
  switch (event.type) {
    case 'user-message':
    case 'steering':
      return event.attachments?.some(({ kind }) => kind === 'skill') ?? false;
    case 'notice':
      return event.subject === 'activity' || event.subject === 'lost-changes';
    default:
      return event.type === 'instructions' && event.folder !== '';
  }
}

/** The signs that a private file was read or written. What a program opens by itself leaves none. */
class Signs {
  private readonly files = new Set<string>();
  private readonly folders = new Set<string>();
  private readonly links = new Map<string, string>();

  constructor(private readonly hidden: PrivateFiles) {
    for (const [path, entry] of hidden.versions) {
      if (entry?.kind === 'directory') this.folders.add(path);
      if (entry?.kind === 'symlink') this.links.set(path, from(`${path}/..`, entry.target));
      if (entry?.kind === 'file' && hidden.has(path)) this.files.add(path);
    }
  }

  /** The ids of those that this event gives away. */
  in(event: SessionEvent): string[] {
    const { has } = this.hidden;
    switch (event.type) {
      case 'user-message':
      case 'steering':
        return (event.attachments ?? [])
          .filter(({ kind, name }) => kind === 'file' && has(this.links.get(name) ?? name))
          .map(({ name }) => mentionId(name));
      case 'decision': {
        // Paths with their symlinks followed, or the line that a tool of the user's own stands for.
        const gives = (target: string): boolean =>
          (event.class !== 'shell' && has(target)) || this.names(target, '');
        return event.targets.some(gives) ? [event.callId] : [];
      }
      case 'tool-result':
      case 'job-changes': {
        const wrote = event.changes.some(({ path }) => has(path));
        return wrote || ('text' in event && this.quotes(event.text)) ? [event.callId] : [];
      }
      case 'job-report':
        return this.names(event.line, '') || this.quotes(event.log) ? [event.id] : [];
      default:
        return callsOf(event).flatMap((call) => (this.reaches(call) ? call.id : []));
    }
  }

  private reaches({ name, arguments: json }: ToolCall): boolean {
    try {
      const input = respell<unknown>(name, JSON.parse(json));
      const { path, paths, command, cwd, ...moved } = argumentsSchema.parse(input);
      const named = [path, ...paths, moved.from, moved.to, cwd].map((each) => from('', each));
      // Others' tools have other names for their arguments.
      const isFile = (value: string): boolean => this.files.has(from('', value));
      return (
        named.some(this.hidden.has) ||
        this.names(command, from('', cwd)) ||
        stringsIn(input).some(isFile)
      );
    } catch {
      // It was cut short, perhaps in the middle of writing a secret that no file ever got.
      return this.names(json, '');
    }
  }

  /** Whether a word of a command line stands for a private path, from wherever it may have gone. */
  private names(line: string, cwd: string): boolean {
    const quoted = [...line.matchAll(/"([^"]*)"|'([^']*)'/g)].map(([, a, b]) => a ?? b ?? '');
    const bare = line.replaceAll('\\ ', '\0').split(/[\s"'`;&|<>(){}=,:@\\]+/);
    const words = new Set([...quoted, ...bare.map((word) => word.replaceAll('\0', ' '))]);
    const starts = new Set([cwd]);
    for (const word of words) {
      const paths = word ? [...starts].map((start) => from(start, word)) : [];
      if (paths.some((path) => this.isPrivate(path))) return true;
      for (const path of paths) if (this.folders.has(path)) starts.add(path);
    }
    return false;
  }

  private isPrivate(written: string): boolean {
    const path = this.links.get(written) ?? written;
    if (this.files.has(path) || (isSecretByName(path) && !/\b(process|meta)\.env$/.test(path))) {
      return true;
    }
    if (this.folders.has(path) || ownerOf(path) !== 'tree') return this.hidden.has(path);
    // Only a short word is taken for a glob: a whole script is costly to match.
    if (!/^(?=.*[*?[])\S{1,200}$/.test(path)) return false;
    const matches = picomatch(path, { windows: false, nonegate: true, noextglob: true });
    return [...this.files].some((file) => matches(file));
  }

  private quotes(output: string): boolean {
    const plain = stripAnsi(output);
    return QUOTED_FILE.some((heading) =>
      [...plain.matchAll(heading)].some(([, path = '']) => this.files.has(from('', path.trim()))),
    );
  }
}

/** Less what is written to a file, which may well name another. */
function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || !value) return [];
  return Object.entries(value).flatMap(([name, field]) =>
    name === 'content' || name === 'edits' ? [] : stringsIn(field),
  );
}

/** The normal path that `written` names from `folder`; the root, if it lies outside the project. */
function from(folder: string, written: string): string {
  const start = joinPath(PROJECT_ROOT, folder);
  const path = normalize(written.startsWith('/') ? written : `${start}/${written}`);
  return isWithin(path, PROJECT_ROOT) ? path.slice(PROJECT_ROOT.length + 1).replace(/\/$/, '') : '';
}
