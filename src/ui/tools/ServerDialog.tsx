import { useState, type ReactNode } from 'react';
import type { McpServer, RemoteServer, StdioServer } from '../../settings/mcp';
import { Line, Lines } from '../controls/fields';
import type { FieldReader } from '../controls/FormDialog';
import { Select } from '../controls/Select';
import { EditDialog } from './EditDialog';
import { without } from './tools-draft';
import { linesOf, parseHeaders, parsePairs, parseServer, writePairs } from './written';

const TRANSPORTS = { http: 'Streamable HTTP', sse: 'SSE (legacy)', stdio: 'stdio, in the sandbox' };

interface Props {
  readonly name?: string;
  readonly server?: McpServer;
  /** The names that other servers have. */
  readonly taken: readonly string[];
  readonly onDone: (name: string, server: McpServer) => void;
  readonly onClose: () => void;
}

export function ServerDialog({ name, server, taken, onDone, onClose }: Props): ReactNode {
  const [type, setType] = useState(server?.type ?? 'http');

  function submit(field: FieldReader): void {
    const named = field('name');
    if (taken.includes(named)) throw new Error(`Another server is named ${named}.`);
    const written = parseServer(named, type === 'stdio' ? stdioIn(field) : remoteIn(field, type));
    const { levels, disabled, projectId, remember } = server ?? {};
    onDone(named, { ...written, levels, disabled, projectId, remember });
  }

  return (
    <EditDialog title="MCP server" onSubmit={submit} onClose={onClose}>
      <div className="field-row">
        <Line label="Name" name="name" defaultValue={name} placeholder="docs" />
        <Select label="Transport" value={type} options={TRANSPORTS} onChange={setType} />
      </div>
      {type === 'stdio' ? (
        <StdioFields server={server?.type === 'stdio' ? server : undefined} />
      ) : (
        <RemoteFields server={server?.type === 'stdio' ? undefined : server} />
      )}
    </EditDialog>
  );
}

function RemoteFields({ server }: { readonly server?: RemoteServer }): ReactNode {
  const headers = server?.headers ?? {};
  const [header = '', token = ''] =
    Object.entries(headers).find(
      ([name, value]) => /^authorization$/i.test(name) && value.startsWith('Bearer '),
    ) ?? [];
  return (
    <>
      <Line
        label="URL"
        name="url"
        defaultValue={server?.url}
        placeholder="https://example.com/mcp"
      />
      <Line label="Bearer token" name="token" type="password" defaultValue={bare(token)} />
      <Lines
        label="Headers"
        name="headers"
        placeholder="Name: value"
        defaultValue={writePairs(without(headers, header), ': ')}
      />
      <Line
        label="OAuth client ID"
        name="clientId"
        placeholder="Only if signing in asks for one"
        defaultValue={server?.clientId}
      />
      <p className="hint">
        For a server that uses OAuth, leave the token empty, and test it to sign in. The token and
        the headers are kept in this browser, and sent only to this server. It must allow this
        page’s origin (CORS).
      </p>
    </>
  );
}

function StdioFields({ server }: { readonly server?: StdioServer }): ReactNode {
  return (
    <>
      <Line label="Command" name="command" defaultValue={server?.command} placeholder="npx" />
      <Lines
        label="Arguments"
        name="args"
        placeholder="One on each line"
        defaultValue={server?.args.join('\n')}
      />
      <Lines
        label="Environment"
        name="env"
        placeholder="NAME=value"
        defaultValue={writePairs(server?.env ?? {}, '=')}
      />
      <p className="hint">
        It must be a Node program. It starts without asking when a project opens, and can read and
        change that project’s files.
      </p>
    </>
  );
}

function remoteIn(field: FieldReader, type: string): object {
  const token = bare(field('token'));
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...parseHeaders(field('headers')),
  };
  return { type, url: field('url'), headers, clientId: field('clientId') || undefined };
}

function stdioIn(field: FieldReader): object {
  // People paste a whole command line.
  const [command, ...more] = field('command').split(/\s+/);
  return {
    command,
    args: [...more, ...linesOf(field('args'))],
    env: parsePairs(field('env'), '='),
  };
}

function bare(token: string): string {
  return token.replace(/^Bearer +/i, '');
}
