import { Pencil, X } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { askForLocalNetwork } from '../../base/local-network';
import {
  addressOf,
  SIGN_IN,
  type ListedTool,
  type McpServer,
  type ServerStatus,
} from '../../settings/mcp';
import { lacksToken } from '../../settings/tool-credentials';
import { Alert } from '../controls/Alert';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage } from '../page/context';
import { reveal } from '../page/wording';
import { ServerLogin } from './ServerLogin';
import { TokenKeeping } from './TokenKeeping';
import { ToolLevels } from './ToolLevels';

interface Props {
  readonly name: string;
  readonly server: McpServer;
  readonly onChange: (server: McpServer) => void;
  readonly onEdit: () => void;
  /** Absent for a host's server, which can only be switched off. */
  readonly onRemove?: () => void;
}

export function ServerRow({ name, server, onChange, onEdit, onRemove }: Props): ReactNode {
  const { settings } = usePage();
  const live = useAgent(({ mcpServers }) => mcpServers.find((status) => status.name === name));
  const saved = settings.inForce.mcpServers?.[name];
  const test = useTest(server);
  const status =
    test.status ?? (saved && addressOf(saved) === addressOf(server) ? live : undefined);
  return (
    <div role="group" aria-label={name}>
      <div className="tool-item">
        <label className="check">
          <input
            type="checkbox"
            checked={!server.disabled}
            onChange={(event) => onChange({ ...server, disabled: !event.target.checked })}
          />
          <strong className="clipped">{reveal(name)}</strong>
        </label>
        <code className="clipped">{whereIs(server)}</code>
        {!onRemove && <span className="tag">set by the host</span>}
        {server.projectId && <span className="tag">one project</span>}
        <button type="button" className="button small" onClick={test.toggle}>
          {test.isRunning ? 'Cancel the test' : 'Test'}
        </button>
        <IconButton icon={Pencil} label="Edit" onClick={onEdit} />
        {onRemove && <IconButton icon={X} label="Remove" onClick={onRemove} />}
      </div>
      <TokenKeeping holder={server} onChange={(remember) => onChange({ ...server, remember })} />
      {test.isRunning && <progress aria-label="Connecting" />}
      {!test.isRunning && status?.problem && !lacksToken(server) && <Alert>{status.problem}</Alert>}
      {server.type !== 'stdio' && (
        <ServerLogin
          server={server}
          isWanted={!test.isRunning && Boolean(status?.problem?.endsWith(SIGN_IN))}
          onChange={test.run}
        />
      )}
      {status && (status.tools.length > 0 || (test.status && !status.problem)) && (
        <ToolLevels
          tools={status.tools}
          levels={server.levels ?? {}}
          onChange={(levels) => onChange({ ...server, levels })}
        />
      )}
    </div>
  );
}

/** Without a query or later arguments, where a token may stand. */
export function whereIs(server: McpServer): string {
  if (server.type !== 'stdio') return new URL(server.url).host;
  return reveal(`${server.command} ${server.args.find((word) => !word.startsWith('-')) ?? ''}`);
}

interface Test {
  readonly status?: Omit<ServerStatus, 'name'>;
  readonly isRunning: boolean;
  readonly run: () => void;
  readonly toggle: () => void;
}

function useTest(server: McpServer): Test {
  const { commands } = usePage();
  const [status, setStatus] = useState<Test['status']>();
  const [isRunning, setRunning] = useState(false);
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  async function list(signal: AbortSignal): Promise<readonly ListedTool[]> {
    if (server.type !== 'stdio') await askForLocalNetwork(server.url, signal);
    signal.throwIfAborted();
    const id = crypto.randomUUID();
    signal.addEventListener('abort', () => void commands.cancelMcpTest(id));
    return commands.testMcpServer(id, server);
  }

  async function run(): Promise<void> {
    const { signal } = (running.current = new AbortController());
    setRunning(true);
    const found = await list(signal).then(
      (tools) => ({ tools }),
      (error: unknown) => ({ tools: [], problem: messageOf(error) }),
    );
    if (!signal.aborted) setStatus(found);
    setRunning(false);
  }

  return {
    status,
    isRunning,
    run: () => void run(),
    toggle: () => (isRunning ? running.current?.abort() : void run()),
  };
}
