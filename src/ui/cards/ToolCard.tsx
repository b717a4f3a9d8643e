import { ShieldCheck, ShieldX } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import type { CallEntry } from '../../session/views/transcript';
import { UNCONFIRMED } from '../../settings/web';
import { ChangeCounts, ChangeDiff } from '../changes/ChangeDiff';
import { ChangeList } from '../changes/ChangeList';
import { changesContent } from '../changes/describe-change';
import { Enclosures } from '../composer/Enclosures';
import { Fold } from '../controls/Fold';
import { counted, reveal } from '../page/wording';
import { AddedToolRow } from './AddedToolRow';
import { CommandRow } from './CommandRow';
import { describeCall, recordOf, type CallDescription } from './describe-call';
import { DrawnCall } from './DrawnCall';
import { FileLink } from './FileLink';
import { isNote, NoteRow } from './NoteRow';
import { StateIcon, stateOf } from './StateIcon';
import { TodoFold } from './TodoFold';
import './cards.css';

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
