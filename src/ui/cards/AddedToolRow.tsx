import { Square } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CallEntry } from '../../session/views/transcript';
import { ChangeList } from '../changes/ChangeList';
import { Fold } from '../controls/Fold';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage } from '../page/context';
import { reveal } from '../page/wording';
import { StateIcon, stateOf } from './StateIcon';
import './added-tool.css';

/** A call to a tool that the page knows only by its name: an MCP server's, or the user's own. */
export function AddedToolRow({ entry }: { readonly entry: CallEntry }): ReactNode {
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
