import { ClipboardPaste, Plus } from 'lucide-react';
import { useCallback, useState, type ReactNode } from 'react';
import { addressOf, type McpServer, type McpServers } from '../../settings/mcp';
import { Lines } from '../controls/fields';
import { useAgent, usePage } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import { reveal } from '../page/wording';
import type { SectionProps } from '../settings/settings-draft';
import { EditDialog } from './EditDialog';
import { ServerDialog } from './ServerDialog';
import { ServerRow, whereIs } from './ServerRow';
import { suggestionsIn } from './suggestions';
import { without } from './tools-draft';
import { parseServers } from './written';
import './tools.css';

const EXAMPLE = `{
  "mcpServers": {
    "docs": { "url": "https://example.com/mcp" }
  }
}`;

interface Editing {
  readonly name?: string;
  readonly server?: McpServer;
  /** The name of the server that it takes the place of. */
  readonly replaces?: string;
}

export function McpSection({ draft: { tools }, onChange }: SectionProps): ReactNode {
  const { host } = usePage().settings;
  const [editing, setEditing] = useState<Editing | 'json' | null>(null);
  const servers = tools.mcpServers;
  const change = (mcpServers: McpServers): void => onChange({ tools: { ...tools, mcpServers } });
  const close = (): void => setEditing(null);

  return (
    <section aria-label="MCP servers">
      <h3>MCP servers</h3>
      <p className="hint">
        Each of their tools asks as a heavy command does, until you give it a level.
      </p>
      <div className="tool-list">
        {Object.entries(servers).map(([name, server]) => (
          <ServerRow
            key={name + addressOf(server)}
            name={name}
            server={server}
            onChange={(changed) => change({ ...servers, [name]: changed })}
            onEdit={() => setEditing({ name, server, replaces: name })}
            onRemove={
              Object.hasOwn(host.mcpServers ?? {}, name)
                ? undefined
                : () => change(without(servers, name))
            }
          />
        ))}
        <Suggestions servers={servers} onReview={setEditing} />
      </div>
      <div className="field-row">
        <button type="button" className="button" onClick={() => setEditing({})}>
          <Plus /> Add a server
        </button>
        <button type="button" className="button" onClick={() => setEditing('json')}>
          <ClipboardPaste /> Paste JSON
        </button>
      </div>
      {editing === 'json' && (
        <EditDialog
          title="Paste MCP servers"
          onSubmit={(field) =>
            change({ ...servers, ...parseServers(field('json'), Object.keys(servers)) })
          }
          onClose={close}
        >
          <Lines label="mcpServers JSON" name="json" className="tall" placeholder={EXAMPLE} />
          <p className="hint">A server takes the place of one that has its name.</p>
        </EditDialog>
      )}
      {editing && editing !== 'json' && (
        <ServerDialog
          {...editing}
          taken={Object.keys(without(servers, editing.replaces ?? ''))}
          onDone={(name, server) => {
            const kept =
              name === editing.replaces ? servers : without(servers, editing.replaces ?? '');
            change({ ...kept, [name]: server });
          }}
          onClose={close}
        />
      )}
    </section>
  );
}

interface SuggestionsProps {
  readonly servers: McpServers;
  readonly onReview: (editing: Editing) => void;
}

function Suggestions({ servers, onReview }: SuggestionsProps): ReactNode {
  const { commands } = usePage();
  const tree = useAgent((agent) => agent.tree);
  const projectId = useAgent((agent) => agent.project?.id);
  const { value: suggested } = useLoaded(
    useCallback(() => suggestionsIn(tree, (hash) => commands.readContent(hash)), [tree, commands]),
  );
  const serving = Object.entries(servers).filter(
    ([, server]) => (server.projectId ?? projectId) === projectId,
  );
  const rows = suggested?.suggestions
    .filter(({ name, server }) =>
      serving.every(([other, own]) => other !== name && addressOf(own) !== addressOf(server)),
    )
    .map(({ path, name, server }) => (
      <div key={name} role="group" aria-label={`Suggested: ${name}`}>
        <div className="tool-item suggested">
          <strong className="clipped">{reveal(name)}</strong>
          <code className="clipped">{whereIs(server)}</code>
          <span className="tag">suggested by {path}</span>
          <button
            type="button"
            className="button small"
            onClick={() => onReview({ name, server: { ...server, projectId } })}
          >
            Review
          </button>
        </div>
      </div>
    ));
  return (
    <>
      {rows}
      {suggested?.faults.map((fault) => (
        <p key={fault} className="callout warning">
          {reveal(fault)}
        </p>
      ))}
    </>
  );
}
