import {
  Box,
  Braces,
  File,
  MessageSquare,
  SquareFunction,
  Type,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { FoundMessage } from '../../protocol/protocol';
import { PathLabel } from '../code/PlaceList';
import { Chord } from '../keys/Chord';
import type { PageCommand } from '../keys/shortcuts';
import { reveal } from '../page/wording';
import type { Destination } from './destinations';
import type { Row } from './rows';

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

export function RowView({ row }: { readonly row: Row }): ReactNode {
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
