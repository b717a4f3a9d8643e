// The values of the MCP servers and Tools sections, and how they become the user's choices.
import type { CustomTool } from '../../settings/custom-tools';
import { addressOf, type McpServer, type McpServers } from '../../settings/mcp';
import type { HostConfig, Preferences, Settings } from '../../settings/settings';

export interface ToolsDraft {
  /** The host's too. */
  readonly mcpServers: McpServers;
  readonly customTools: readonly CustomTool[];
  readonly disabledTools: readonly string[];
}

export function toolsDraftOf(settings: Settings): ToolsDraft {
  const { mcpServers = {}, customTools = [], disabledTools = [] } = settings;
  return { mcpServers, customTools, disabledTools };
}

/** A host's server is kept only if the user changed it, so that it otherwise follows the host. */
export function toolChoices(
  draft: ToolsDraft,
  host: HostConfig,
): Pick<Preferences, keyof ToolsDraft> {
  const hosted = new Map(Object.entries(host.mcpServers ?? {}));
  const own = Object.entries(draft.mcpServers).filter(
    ([name, server]) => !isUntouched(server, hosted.get(name)),
  );
  return { ...draft, mcpServers: Object.fromEntries(own) };
}

function isUntouched(server: McpServer, hosted?: McpServer): boolean {
  return (
    hosted !== undefined &&
    addressOf(server) === addressOf(hosted) &&
    Boolean(server.disabled) === Boolean(hosted.disabled) &&
    Object.keys(server.levels ?? {}).length === 0
  );
}

export function without<Value>(
  record: Readonly<Record<string, Value>>,
  name: string,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([other]) => other !== name));
}
