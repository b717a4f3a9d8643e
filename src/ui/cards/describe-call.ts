// What a card says of a call, from arguments that may be unfinished or wrong.
import { parse } from 'partial-json';
import { z } from 'zod';
import { PROJECT_ROOT } from '../../fs/paths';
import { respell } from '../../session/content/spellings';
import {
  todoSchema,
  type CommandRecord,
  type EventOf,
  type Scope,
  type Todo,
  type ToolCall,
} from '../../session/events';

const text = z.string().catch('');

const argumentsSchema = z.object({
  why: text,
  path: text,
  paths: z.array(text).catch([]),
  pattern: text,
  from: text,
  to: text,
  command: text,
  cwd: text,
  content: text,
  text,
  scope: z.string().optional().catch(undefined),
  query: text,
  name: text,
  channel: text,
  subject: text,
  action: text,
  url: text,
  element: text,
  todos: z.array(todoSchema).catch([]),
  questions: z.array(z.object({ question: text })).catch([]),
  edits: z.array(z.object({ new: text })).catch([]),
});

const TITLES = new Map([
  ['read_file', 'Read'],
  ['read_files', 'Read'],
  ['list_dir', 'List'],
  ['glob', 'Find files'],
  ['code_grep', 'Search'],
  ['code_search', 'Look for'],
  ['symbols', 'Find definition'],
  ['references', 'Find references'],
  ['check_errors', 'Check types'],
  ['write_file', 'Write'],
  ['edit_file', 'Edit'],
  ['create_dirs', 'Create folders'],
  ['move_path', 'Move'],
  ['copy_path', 'Copy'],
  ['delete', 'Delete'],
  ['run_command', 'Run'],
  ['browser', 'Browser'],
  ['take_screenshot', 'Screenshot'],
  ['manage_todos', 'Update todos'],
  ['ask_user', 'Question'],
  ['dispatch_subagents', 'Sub-agents'],
  ['use_skill', 'Use skill'],
  ['get_current_datetime', 'Date and time'],
  ['optimize_prompt', 'Optimize prompt'],
  ['recall_memory', 'Recall'],
  ['carve_memory', 'Remember'],
  ['search_conversations', 'Search conversations'],
  ['read_conversation_message', 'Read a past message'],
  ['pin_standing_order', 'Pin standing order'],
  ['unpin_standing_order', 'Unpin standing order'],
  ['write_whiteboard', 'Write whiteboard'],
  ['web_fetch', 'Fetch'],
  ['web_search', 'Search the web'],
  ['send_notification', 'Notify'],
  ['send_email', 'Email'],
  ['generate_image', 'Generate image'],
  ['render_widget', 'Widget'],
]);

export interface CallDescription {
  readonly title: string;
  readonly why: string;
  /** A command, a pattern, or `from → to`. Empty where `paths` say it all. */
  readonly subject: string;
  /** The folder that a command runs in, unless that is the root. */
  readonly folder?: string;
  /** As normal paths. */
  readonly paths: readonly string[];
  /** The text that a write or an edit brings. */
  readonly incoming: string;
  readonly todos: readonly Todo[];
  /** `all` for a note that every project sees. */
  readonly scope?: string;
}

export function describeCall(call: ToolCall): CallDescription {
  const { why, path, paths, pattern, from, to, command, content, edits, todos, ...rest } =
    argumentsOf(call);
  const inPreview = [rest.action, rest.url, rest.element, rest.action && rest.text];
  return {
    title: TITLES.get(call.name) ?? call.name,
    why,
    subject:
      command ||
      pattern ||
      rest.query ||
      rest.name ||
      rest.url ||
      rest.channel ||
      rest.subject ||
      rest.questions[0]?.question ||
      [from, to].filter(Boolean).join(' → ') ||
      inPreview.filter(Boolean).join(' '),
    paths: [path, ...paths].filter(Boolean).map(fromRoot),
    folder: [PROJECT_ROOT, '.'].includes(fromRoot(rest.cwd)) ? undefined : fromRoot(rest.cwd),
    scope: rest.scope,
    todos,
    incoming: content || rest.text || edits.map((edit) => edit.new).join('\n'),
  };
}

function argumentsOf(call: ToolCall): z.infer<typeof argumentsSchema> {
  try {
    return argumentsSchema.parse(respell(call.name, parse(call.arguments)));
  } catch {
    return argumentsSchema.parse({});
  }
}

function fromRoot(path: string): string {
  const prefix = [`${PROJECT_ROOT}/`, './'].find((start) => path.startsWith(start)) ?? '';
  return path.slice(prefix.length) || '.';
}

/** One shell word that runs nothing: a substitution is worth reading, so it is never left out. */
const WORD = String.raw`(?:'[^']*'|"[^"\\\x60(]*"|[^\s'"\\;&|<>()\x60])`;
const PREAMBLE = new RegExp(
  String.raw`^(?:cd +${WORD}+ *&&\s*|[A-Za-z_]\w*=${WORD}* +(?=[^\s;&|]))+`,
);
const HOME = /(?<![^\s"'=:])(?:\$HOME|\$\{HOME\}|\/home\/[\w.-]+)(?![^\s/"'])/g;

/** A command for reading: without a leading `cd … &&` or `NAME=value`, and with `~` for home. */
export function shortenCommand(command: string): string {
  const line = command.trim();
  return (line.replace(PREAMBLE, '') || line).replace(HOME, '~');
}

/** How a command ended, unless it succeeded. */
export function endingOf({ ending, exitCode }: CommandRecord): string | null {
  if (ending === 'exited') return exitCode === 0 ? null : `exit ${exitCode}`;
  return ending === 'timed-out' ? 'timed out' : ending;
}

const SCOPES: Record<Scope, string> = {
  once: 'once',
  turn: 'for this turn',
  session: 'for this session',
  command: 'for this session, this exact command',
};

/** The one-line record of a verdict. `null` for what merely ran, as the mode or a grant allows. */
export function recordOf({ tool, allowed, by, scope, detail }: EventOf<'decision'>): string | null {
  if (by === 'user' && allowed) return `You allowed ${tool} ${SCOPES[scope ?? 'once']}`;
  if (by === 'user') return `You denied ${tool}${detail ? `: “${detail}”` : ''}`;
  if (by === 'earlier-denial') return `Refused ${tool}: you denied this earlier in the turn`;
  if (by === 'plan-mode') return `Refused ${tool}: Plan mode only reads`;
  if (by === 'rule' && !allowed) return `Refused ${tool} by a rule${detail ? `: ${detail}` : ''}`;
  return null;
}
