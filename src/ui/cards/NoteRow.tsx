import { Bookmark, Pin, PinOff, Presentation, WandSparkles, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CallEntry } from '../../session/views/transcript';
import type { CallDescription } from './describe-call';
import './note.css';

/** The tools whose text outlasts the turn, or is the answer itself. It is shown, never folded. */
const ICONS: Partial<Record<string, LucideIcon>> = {
  carve_memory: Bookmark,
  pin_standing_order: Pin,
  unpin_standing_order: PinOff,
  write_whiteboard: Presentation,
  optimize_prompt: WandSparkles,
};

export function isNote({ call, result }: CallEntry): boolean {
  return Object.hasOwn(ICONS, call.name) && result?.outcome === 'done';
}

interface Props {
  readonly entry: CallEntry;
  readonly description: CallDescription;
}

export function NoteRow({ entry: { call, result }, description }: Props): ReactNode {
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
