// The values of the MCP servers and Tools sections, and how they become the user's choices.
import type { CustomTool } from '../../settings/custom-tools';
import { addressOf, loginKeyOf, type McpServers } from '../../settings/mcp';
import type { HostConfig, Preferences, Settings } from '../../settings/settings';
import { tokensIn } from '../../settings/tool-credentials';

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
  const own = Object.entries(draft.mcpServers).flatMap(([name, server]) => {
    const hosts = hosted.get(name);
    if (!hosts || addressOf(server) !== addressOf(hosts)) return [[name, server] as const];
    const isUntouched =
      Boolean(server.disabled) === Boolean(hosts.disabled) &&
      Object.keys(server.levels ?? {}).length === 0;
    // Every visitor can read what the host wrote, so none of it is kept for the tab alone.
    const remember = tokensIn(server).length > 0 || undefined;
    return isUntouched ? [] : [[name, { ...server, remember }] as const];
  });
  return { ...draft, mcpServers: Object.fromEntries(own) };
}

/** A server's login goes with it. */
export function loginsFor(
  { mcpServers }: ToolsDraft,
  logins: Preferences['mcpLogins'],
): Preferences['mcpLogins'] {
  const keys = Object.values(mcpServers).map((each) => each.type !== 'stdio' && loginKeyOf(each));
  return Object.fromEntries(Object.entries(logins).filter(([key]) => keys.includes(key)));
}

export function without<Value>(
  record: Readonly<Record<string, Value>>,
  name: string,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([other]) => other !== name));
}
