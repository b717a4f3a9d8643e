import { Command } from 'cmdk';
import {
  Box,
  Braces,
  File,
  MessageSquare,
  Search,
  SquareFunction,
  Type,
  type LucideIcon,
} from 'lucide-react';
import {
  useCallback,
  useEffect,
  useReducer,
  useState,
  type KeyboardEvent,
  type ReactNode,
} from 'react';
import type { FoundMessage } from '../../protocol/protocol';
import { PathLabel } from '../code/PlaceList';
import { useAnswer } from '../code/use-answer';
import { Chord } from '../keys/Chord';
import type { PageCommand } from '../keys/shortcuts';
import { useAgent, usePage } from '../page/context';
import { counted, reveal } from '../page/wording';
import type { Destination } from './destinations';
import { kindOf, rowsOf, type Row } from './rows';

const SYMBOL_ICONS: Partial<Record<string, LucideIcon>> = {
  function: SquareFunction,
  method: SquareFunction,
  class: Box,
  struct: Box,
  interface: Type,
  type: Type,
  enum: Type,
};
const DAY = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });

/** `pauseMs` is how long typing must rest first: a search of conversations reads every log. */
const KINDS = {
  place: { label: 'File or symbol', none: 'Nothing has such a name.', pauseMs: 30 },
  command: { label: 'Command', none: 'No command matches.', pauseMs: 0 },
  message: { label: 'Words from a conversation', none: 'No message matches.', pauseMs: 120 },
};

const PREFIXES = { '>': 'commands', '?': 'conversations' };
const PLACE_PREFIXES = { '@': 'symbols here', '#': 'all symbols', ':': 'line' };

interface Props {
  readonly initial: string;
  readonly onChoose: (row: Row) => void;
}

/** The palette's field, and the rows that answer it. */
export function Finder({ initial, onChoose }: Props): ReactNode {
  const page = usePage();
  const hasProject = useAgent((agent) => agent.project !== null);
  const [typed, setTyped] = useState(initial);
  const [round, askAgain] = useReducer((count: number) => count + 1, 0);
  /** Enter was pressed before the rows had caught up with the typing. */
  const [isEager, setEager] = useState(false);
  const [selected, setSelected] = useState(0);
  const kind = kindOf(typed, hasProject);
  const { label, none, pauseMs } = KINDS[kind];

  const ask = useCallback(
    async () => ({ typed, ...(await rowsOf(kind, typed, page)) }),
    [kind, page, typed],
  );
  const { value, error } = useAnswer(ask, pauseMs, round);
  const isBehind = value?.typed !== typed;

  useEffect(() => {
    if (value?.pending) askAgain();
  }, [value]);
  useEffect(() => {
    if (isEager && !isBehind && value.rows[selected]) onChoose(value.rows[selected]);
  }, [onChoose, isBehind, isEager, selected, value]);

  /** cmdk acts on the row that it has marked, and marks a new one only some time after it is drawn. */
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (isBehind) setEager(true);
    else if (value.rows[selected]) onChoose(value.rows[selected]);
  }

  return (
    <>
      <Command
        label={label}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={String(selected)}
        onValueChange={(index) => setSelected(Number(index))}
      >
        <div className="palette-field">
          <Search />
          <Command.Input
            autoFocus
            placeholder={hasProject ? 'Go to a file' : 'Run a command'}
            value={typed}
            onValueChange={(text) => {
              setTyped(text);
              setEager(false);
              setSelected(0);
            }}
            onKeyDown={onKeyDown}
          />
        </div>
        <Command.List label="Matches">
          {value?.rows.map((row, index) => (
            <Command.Item key={index} value={String(index)} onSelect={() => onChoose(row)}>
              <RowView row={row} />
            </Command.Item>
          ))}
        </Command.List>
      </Command>
      {value?.rows.length === 0 && value.pending === 0 && <p className="palette-note">{none}</p>}
      {error && (
        <p role="alert" className="palette-note danger-text">
          {error}
        </p>
      )}
      <footer className="hint">
        {Object.entries({ ...PREFIXES, ...(hasProject && PLACE_PREFIXES) }).map(([sign, what]) => (
          <span key={sign} className="chord">
            <kbd>{sign}</kbd> {what}
          </span>
        ))}
        <span className="spacer" />
        {value && value.pending > 0 && <span>Reading {counted(value.pending, 'more file')}…</span>}
      </footer>
    </>
  );
}

function RowView({ row }: { readonly row: Row }): ReactNode {
  switch (row.kind) {
    case 'command':
      return <CommandView {...row.command} />;
    case 'message':
      return <MessageView {...row.message} />;
    case 'place':
      return <PlaceView {...row.place} />;
  }
}

function CommandView({ icon: Icon, label, chord }: PageCommand): ReactNode {
  return (
    <>
      <Icon /> <span className="clipped">{label}</span>
      <span className="spacer" />
      {chord && <Chord chord={chord} />}
    </>
  );
}

function MessageView({ conversation, from, excerpt, time }: FoundMessage): ReactNode {
  return (
    <>
      <MessageSquare />
      <span className="palette-message">
        <span className="clipped">{conversation.title}</span>
        <span className="hint">
          {from === 'user' ? 'You' : 'Agent'}: {excerpt}
        </span>
      </span>
      <span className="hint">{DAY.format(time)}</span>
    </>
  );
}

function PlaceView({ path, line, symbol }: Destination): ReactNode {
  if (!symbol) {
    return (
      <>
        <File /> <PathLabel path={path} />
        {line !== undefined && <span className="hint palette-where">line {line}</span>}
      </>
    );
  }
  const Icon = SYMBOL_ICONS[symbol.kind] ?? Braces;
  return (
    <>
      <Icon />
      <span className="clipped">
        <code>{symbol.fullName}</code> <span className="hint">{symbol.kind}</span>
      </span>
      <span className="hint clipped palette-where">
        {reveal(path)}:{line}
      </span>
    </>
  );
}
