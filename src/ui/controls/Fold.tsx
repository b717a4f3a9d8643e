import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';

interface Props {
  /** The name of the button that unfolds it. */
  readonly label: string;
  /** The row that is always shown. It may hold buttons of its own. */
  readonly row: ReactNode;
  /** Whether it is open until the user says otherwise. */
  readonly openByDefault?: boolean;
  /** For a caller that keeps whether it is open itself. */
  readonly open?: boolean;
  readonly onToggle?: (isOpen: boolean) => void;
  /** Rendered only while open. Without any, the row does not unfold. */
  readonly children?: ReactNode;
}

export function Fold(props: Props): ReactNode {
  const [chosen, setChosen] = useState<boolean | null>(null);
  const { label, row, openByDefault = false, onToggle = setChosen, children } = props;
  const open = Boolean(children) && (props.open ?? chosen ?? openByDefault);
  return (
    <div className="fold">
      <div className="fold-row">
        {row}
        {children && (
          <button
            className="fold-toggle"
            aria-label={label}
            aria-expanded={open}
            onClick={() => onToggle(!open)}
          >
            <ChevronRight />
          </button>
        )}
      </div>
      {open && <div className="fold-body">{children}</div>}
    </div>
  );
}
