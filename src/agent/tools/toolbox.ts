import type { CustomTool } from '../../settings/custom-tools';
import type { ToolCommands } from '../../settings/mcp';
import type { Servers, ServersSetting, ServerTools } from '../mcp/servers';
import { TOOLS } from '.';
import type { Tool } from './tool';

/** OpenAI refuses a request with more. */
const MAX_TOOLS = 128;

/** The built-in tools, the user's own and those of MCP servers. The last two load on first use. */
export class Toolbox {
  private servers?: Promise<Servers>;
  private isClosed = false;

  constructor(private readonly setting: ServersSetting) {}

  /** Call it when the settings have changed. */
  async configure(): Promise<void> {
    if (this.needsServers()) await (await this.loadServers()).configure();
  }

  /** All the tools that there are for a turn. */
  async forTurn(signal: AbortSignal): Promise<ServerTools> {
    const { customTools = [], disabledTools = [] } = this.setting.settings();
    const written = customTools.filter(({ disabled }) => !disabled);
    const builtIn = TOOLS.filter(({ name }) => !disabledTools.includes(name));
    const own = [...builtIn, ...(await toolsFrom(written))];
    if (!this.needsServers()) return { tools: own, missing: [] };
    const { tools, missing } = await (
      await this.loadServers()
    ).offer(MAX_TOOLS - own.length, signal);
    return { tools: [...own, ...tools], missing };
  }

  loadServers(): Promise<Servers> {
    return (this.servers ??= import('../mcp/servers').then(({ Servers }) => {
      const servers = new Servers(this.setting);
      if (this.isClosed) servers.close();
      return servers;
    }));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    (await this.servers?.catch(() => undefined))?.close();
    this.setting.onStatus([]);
  }

  private needsServers(): boolean {
    const servers = Object.values(this.setting.settings().mcpServers ?? {});
    return this.servers !== undefined || servers.some(({ disabled }) => !disabled);
  }
}

async function toolsFrom(written: readonly CustomTool[]): Promise<Tool[]> {
  // A later version may have given a built-in tool the name of one of the user's.
  const free = written.filter(({ name }) => !TOOLS.some((tool) => tool.name === name));
  return free.length > 0 ? free.map((await import('../custom/tool')).customTool) : [];
}

export function toolCommands(toolbox: () => Toolbox): ToolCommands {
  const tests = new Map<string, AbortController>();
  return {
    listBuiltInTools: () =>
      Promise.resolve(TOOLS.map(({ name, description }) => ({ name, description }))),
    async testMcpServer(id, server) {
      const test = new AbortController();
      tests.set(id, test);
      const servers = await toolbox().loadServers();
      return servers.test(server, test.signal).finally(() => tests.delete(id));
    },
    cancelMcpTest: (id) => Promise.resolve(tests.get(id)?.abort()),
    beginMcpSignIn: async (server, redirectUrl) =>
      (await toolbox().loadServers()).logins.begin(server, redirectUrl),
    finishMcpSignIn: async (query) => (await toolbox().loadServers()).logins.finish(query),
    async checkCustomTool(tool) {
      if (TOOLS.some(({ name }) => name === tool.name)) {
        throw new Error(`A built-in tool is named ${tool.name}. Choose another name.`);
      }
      await (await import('../custom/tool')).checkTool(tool);
    },
  };
}
