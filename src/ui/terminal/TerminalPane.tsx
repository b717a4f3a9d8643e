import { Plus, SquareTerminal } from 'lucide-react';
import { useCallback, useEffect, useTransition, type ReactNode } from 'react';
import { Tabs } from '../controls/Tabs';
import { usePage, useStore } from '../page/context';
import { useTheme } from '../page/use-media';
import type { UserTerminal } from './user-terminal';
import './terminal.css';

/** With no terminal open, it is only the bar that opens one. */
export function TerminalPane(): ReactNode {
  const { terminals, view } = usePage();
  const { open, active } = useStore(terminals, (state) => state);
  const [adding, startAdding] = useTransition();

  const tabs = open.map((terminal) => ({
    id: terminal.id,
    label: terminal.name,
    selected: terminal === active,
    onSelect: () => terminals.update({ active: terminal }),
    onClose: () => void terminals.close(terminal).catch(view.report),
  }));

  return (
    <section className="terminal-pane" aria-label="Terminals">
      <header>
        {active && <Tabs label="Open terminals" tabs={tabs} />}
        <button
          className="button quiet small"
          title="Your own shell in the project. It asks for no permission."
          disabled={adding}
          onClick={() => startAdding(() => terminals.add().then(() => undefined, view.report))}
        >
          {active ? <Plus /> : <SquareTerminal />} New terminal
        </button>
      </header>
      {active && (
        <div className="layers" role="tabpanel" aria-label={active.name}>
          {open.map((terminal) => (
            <TerminalView key={terminal.id} terminal={terminal} shown={terminal === active} />
          ))}
        </div>
      )}
    </section>
  );
}

interface Props {
  readonly terminal: UserTerminal;
  readonly shown: boolean;
}

function TerminalView({ terminal, shown }: Props): ReactNode {
  const theme = useTheme();
  const attach = useCallback((host: HTMLDivElement) => terminal.attach(host), [terminal]);
  useEffect(() => terminal.recolour(), [terminal, theme]);
  return <div ref={attach} className="layer terminal-frame" inert={!shown} />;
}
