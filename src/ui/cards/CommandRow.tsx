import { Square } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { CallEntry } from '../../session/views/transcript';
import { ChangeList } from '../changes/ChangeList';
import { Fold } from '../controls/Fold';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage } from '../page/context';
import { useNow } from '../page/use-now';
import { formatDuration, reveal } from '../page/wording';
import { CommandOutput } from '../terminal/CommandOutput';
import { endingOf, shortenCommand } from './describe-call';
import { StateIcon, stateOf } from './StateIcon';

/** The timer shows tenths of a second. */
const TICK_MS = 100;

interface Props {
  readonly entry: CallEntry;
  readonly command: string;
  readonly folder?: string;
}

export function CommandRow({ entry, command, folder }: Props): ReactNode {
  const { commands, view } = usePage();
  const { call, result } = entry;
  const since = useAgent(({ running }) =>
    !result && running?.callId === call.id ? running.since : null,
  );
  const printed = useAgent(({ output }) => (output?.callId === call.id ? output.text : ''));
  const record = result?.command;
  const ending = record ? endingOf(record) : null;

  const row = (
    <>
      <StateIcon state={stateOf(entry)} />
      {command ? <CommandText command={command} /> : <span className="tool-title">Command</span>}
      {folder && <span className="hint clipped">in {reveal(folder)}</span>}
      <span className="spacer" />
      {result?.outcome === 'withheld' && <span className="tool-fact">withheld</span>}
      {ending && <span className="tool-fact danger-text">{ending}</span>}
      {record && <span className="tool-fact">{formatDuration(record.durationMs)}</span>}
      {since !== null && (
        <>
          <Elapsed since={since} />
          <IconButton
            icon={Square}
            label="End this command"
            className="quiet solid"
            onClick={() => void commands.stopCall(call.id).catch(view.report)}
          />
        </>
      )}
    </>
  );

  return (
    <>
      <Fold label="Show output" row={row}>
        {(result ?? since) !== null && (
          <CommandOutput text={record?.output ?? result?.text ?? printed} />
        )}
      </Fold>
      {result && <ChangeList changes={result.changes} folded />}
      {record && record.conflicts.length > 0 && (
        <p className="callout warning">
          Your newer edit was kept over the command’s in {reveal(record.conflicts.join(', '))}.
        </p>
      )}
    </>
  );
}

function CommandText({ command }: { readonly command: string }): ReactNode {
  const { view } = usePage();
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(command);
    setCopied(true);
  }

  return (
    <>
      <button
        className="command-text clipped"
        aria-label="Copy command"
        title={reveal(command, '\n')}
        onClick={() => void copy().catch(view.report)}
      >
        {reveal(shortenCommand(command))}
      </button>
      {copied && (
        <span role="status" className="tool-fact copied" onAnimationEnd={() => setCopied(false)}>
          Copied
        </span>
      )}
    </>
  );
}

function Elapsed({ since }: { readonly since: number }): ReactNode {
  const now = useNow(TICK_MS);
  return (
    <span role="timer" className="tool-fact">
      {formatDuration(now - since)}
    </span>
  );
}
