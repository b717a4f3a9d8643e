import { messageOf } from '../../base/errors';
import type { Level } from '../../settings/custom-tools';
import { addressOf } from '../../settings/mcp';
import { argumentsFor, isOpenEnded, offeredSchema, refuseUnknown } from '../tools/schema';
import type { Tool } from '../tools/tool';
import type { ServerTool } from './connection';
import type { Link } from './link';
import { replyOf } from './reply';

/** Every request pays for a description, and some providers refuse a longer one. */
const MAX_DESCRIPTION_LENGTH = 1024;

export interface Offer {
  readonly server: string;
  readonly link: Link;
  readonly listed: ServerTool;
  /** Only ever the user's. What a server hints about its tools is not read. */
  readonly level?: Level;
}

export function mcpTool(name: string, { server, link, listed, level }: Offer): Tool {
  const description = listed.description ?? listed.title ?? listed.name;
  const parameters = offeredSchema(listed.inputSchema);
  return {
    name,
    description: description.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed(),
    parameters,
    class: level ?? 'custom',
    keepsOrder: true,
    scope: 'session',
    isCurrent({ mcpServers = {} }) {
      const now = new Map(Object.entries(mcpServers)).get(server);
      if (!now || now.disabled || addressOf(now) !== addressOf(link.server)) return false;
      return new Map(Object.entries(now.levels ?? {})).get(listed.name) === level;
    },
    prepare(_, { json }) {
      const input = argumentsFor(listed.inputSchema, json);
      if (!isOpenEnded(listed.inputSchema)) refuseUnknown(name, parameters, input);
      return Promise.resolve({
        kind: 'outside',
        target: `${listed.name} on ${server}`,
        hosts: link.server.type === 'stdio' ? [] : [new URL(link.server.url).hostname],
        payload: JSON.stringify(input, null, 2),
        send: (signal, _admit, place) =>
          link.call(listed, input, signal, place).then(replyOf, (cause: unknown) => {
            throw new Error(`The MCP server ${server} failed. ${messageOf(cause)}`, { cause });
          }),
      });
    },
  };
}
