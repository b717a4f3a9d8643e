import {
  Bookmark,
  MessageCircleQuestion,
  Pin,
  PinOff,
  Presentation,
  ShieldCheck,
  ShieldX,
  Square,
  WandSparkles,
  type LucideIcon,
} from 'lucide-react';
import { lazy, useMemo, type ReactNode } from 'react';
import { NOTHING_SENT } from '../../session/content/email';
import type { CallEntry } from '../../session/views/transcript';
import { UNCONFIRMED } from '../../settings/web';
import { ChangeCounts, ChangeDiff } from '../changes/ChangeDiff';
import { ChangeList } from '../changes/ChangeList';
import { changesContent } from '../changes/describe-change';
import { Enclosures } from '../composer/Enclosures';
import { Deferred } from '../controls/Deferred';
import { Fold } from '../controls/Fold';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage } from '../page/context';
import { counted, reveal } from '../page/wording';
import { CommandRow } from './CommandRow';
import { describeCall, recordOf, type CallDescription } from './describe-call';
import { FileLink } from './FileLink';
import { StateIcon, stateOf } from './StateIcon';
import { TodoFold } from './TodoFold';
import './cards.css';
import './note.css';
import './added-tool.css';

/** The tools whose text outlasts the turn, or is the answer itself. It is shown, never folded. */
const ICONS: Partial<Record<string, LucideIcon>> = {
  ask_user: MessageCircleQuestion,
  carve_memory: Bookmark,
  pin_standing_order: Pin,
  unpin_standing_order: PinOff,
  write_whiteboard: Presentation,
  optimize_prompt: WandSparkles,
};

/** The end of the text that is streaming in: enough to see it move. */
const PREVIEW_LINES = 6;

/** More paths than this do not fit in a row. */
const MAX_NAMED_PATHS = 2;

interface Props {
  readonly entry: CallEntry;
  /** Only a recent write's diff starts open, as each diff is an editor. */
  readonly age?: 'streaming' | 'recent' | 'old';
}

export function ToolCard({ entry, age = 'old' }: Props): ReactNode {
  const { call, decisions } = entry;
  const description = useMemo(() => describeCall(call), [call]);
  return (
    <div className="tool-card" role="group" aria-label={`${description.title} call`}>
      {description.why && <p className="tool-why">{description.why}</p>}
      {call.name === 'run_command' ? (
        <CommandRow entry={entry} command={description.subject} folder={description.folder} />
      ) : description.title === call.name ? (
        <AddedToolRow entry={entry} />
      ) : isNote(entry) ? (
        <NoteRow entry={entry} description={description} />
      ) : (
        <DrawnCall entry={entry}>
          <ToolRow entry={entry} description={description} age={age} />
        </DrawnCall>
      )}
      <Enclosures images={entry.result?.images} />
      {decisions.map((decision) => {
        const record = recordOf(decision);
        return (
          record && (
            <p key={decision.id} className="decision">
              {decision.allowed ? <ShieldCheck /> : <ShieldX />}
              {record}
            </p>
          )
        );
      })}
    </div>
  );
}

function ToolRow(props: Required<Props> & { readonly description: CallDescription }): ReactNode {
  const { entry, description, age } = props;
  const { title, subject, paths, incoming } = description;
  const { call, result } = entry;
  const state = stateOf(entry);
  if (call.name === 'manage_todos' && state === 'done') {
    return <TodoFold title={title} todos={description.todos} />;
  }
  const changes = result?.changes ?? [];
  const writesText = call.name === 'write_file' || call.name === 'edit_file';
  const written = writesText ? changes.find(changesContent) : undefined;

  const row = (
    <>
      <StateIcon state={state} />
      <span className="tool-title">{reveal(title)}</span>
      {subject && <code className="clipped">{reveal(subject)}</code>}
      {paths.slice(0, MAX_NAMED_PATHS).map((path, index) => (
        <FileLink key={index} path={path} />
      ))}
      {paths.length > MAX_NAMED_PATHS && (
        <span className="tool-fact">and {counted(paths.length - MAX_NAMED_PATHS, 'other')}</span>
      )}
      <span className="spacer" />
      {state === 'withheld' && <span className="tool-fact">withheld</span>}
      {result?.text.startsWith(UNCONFIRMED) && <span className="tool-fact">sent, unconfirmed</span>}
      {written && <ChangeCounts change={written} />}
    </>
  );

  function details(): [body: ReactNode, open: boolean] {
    if (written)
      return [
        <ChangeDiff key="diff" change={written} />,
        age === 'recent' && call.name === 'write_file',
      ];
    if (changes.length > 0) return [<ChangeList key="paths" changes={changes} folded />, true];
    const text = result?.text ?? (age === 'streaming' ? lastLines(incoming) : incoming);
    const body = text && (
      <pre className="tool-text" tabIndex={0}>
        {text}
      </pre>
    );
    return [body, age === 'streaming' || state === 'failed'];
  }

  const [body, open] = details();
  return (
    <Fold label="Show details" row={row} openByDefault={open}>
      {body}
    </Fold>
  );
}

function lastLines(text: string): string {
  return text.split('\n').slice(-PREVIEW_LINES).join('\n');
}

const Drawn = lazy(async () => ({ default: (await import('../widgets/Drawn')).Drawn }));

interface DrawnCallProps {
  readonly entry: CallEntry;
  /** The call's ordinary row. */
  readonly children: ReactNode;
}

/** A widget, or an email that became a draft, takes the place of its call's row. */
function DrawnCall({ entry: { call, result }, children }: DrawnCallProps): ReactNode {
  const isDraft = call.name === 'send_email' && result?.text.startsWith(NOTHING_SENT);
  if (result?.outcome !== 'done' || !(isDraft || call.name === 'render_widget')) return children;
  return (
    <Deferred fallback={children}>
      <Drawn call={call} otherwise={children} />
    </Deferred>
  );
}

function isNote({ call, result }: CallEntry): boolean {
  return Object.hasOwn(ICONS, call.name) && result?.outcome === 'done';
}

interface NoteRowProps {
  readonly entry: CallEntry;
  readonly description: CallDescription;
}

function NoteRow({ entry: { call, result }, description }: NoteRowProps): ReactNode {
  const Icon = ICONS[call.name] ?? Bookmark;
  const text = description.incoming || result?.text;
  return (
    <div className="fold note-card">
      <div className="fold-row">
        <Icon />
        <span className="tool-title">{description.title}</span>
        <span className="spacer" />
        {description.scope === 'all' && <span className="tag">All projects</span>}
      </div>
      {/* In a shared session both say only that the call was left out. */}
      {text !== description.why && <p className="verbatim">{text}</p>}
    </div>
  );
}

/** A call to a tool that the page knows only by its name: an MCP server's, or the user's own. */
function AddedToolRow({ entry }: { readonly entry: CallEntry }): ReactNode {
  const { commands, view } = usePage();
  const { call, result } = entry;
  const state = stateOf(entry);
  const isRunning = useAgent(({ running }) => !result && running?.callId === call.id);
  const [, server, tool = call.name] = /^mcp__(.+?)__(.+)$/.exec(call.name) ?? [];
  const input = inputOf(call.arguments);

  const row = (
    <>
      <StateIcon state={state} />
      {server && <span className="tag">{reveal(server)}</span>}
      <span className="tool-title added-tool clipped">{reveal(tool)}</span>
      <code className="clipped">{reveal(input)}</code>
      <span className="spacer" />
      {state === 'withheld' && <span className="tool-fact">withheld</span>}
      {isRunning && (
        <IconButton
          icon={Square}
          label="End this call"
          className="quiet solid"
          onClick={() => void commands.stopCall(call.id).catch(view.report)}
        />
      )}
    </>
  );
  return (
    <>
      <Fold label="Show details" row={row} openByDefault={state === 'failed'}>
        {result && (
          <pre className="tool-text" tabIndex={0}>
            {[input, result.text].filter(Boolean).join('\n\n')}
          </pre>
        )}
      </Fold>
      {result && <ChangeList changes={result.changes} folded />}
    </>
  );
}

/** `name: value` for each argument. Nothing until they have all arrived. */
function inputOf(json: string): string {
  try {
    const input: unknown = JSON.parse(json);
    return Object.entries(input ?? {})
      .filter(([name]) => name !== 'why')
      .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
      .join(', ');
  } catch {
    return '';
  }
}
