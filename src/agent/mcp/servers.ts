import { isAlike } from '../../base/alike';
import { unlessAborted } from '../../base/waiting';
import {
  addressOf,
  SIGN_IN,
  type ListedTool,
  type McpServer,
  type ServerStatus,
} from '../../settings/mcp';
import { deniedPaths, rulingsOn, type Subject } from '../gate/rules';
import type { Tool } from '../tools/tool';
import type { Access, ServerTool } from './connection';
import { Link } from './link';
import { Logins, type LoginsSetting } from './logins';
import { mayName, prefixOf, withNames } from './names';
import type { StartService } from './stdio';
import { mcpTool, type Offer } from './tool';

const LATE = 'It has not answered yet. Its tools will be offered with a message after it does.';
const STALE = 'It has not answered yet, so its last list of tools is used.';

export interface ServersSetting extends LoginsSetting {
  readonly project: { readonly id: string; readonly startService: StartService } | null;
  readonly onStatus: (statuses: readonly ServerStatus[]) => void;
}

export interface ServerTools {
  readonly tools: readonly Tool[];
  /** The names of the servers that have none to offer, because of a problem. */
  readonly missing: readonly string[];
}

/** The MCP servers that serve one project, or the page while none is open. */
export class Servers {
  readonly logins: Logins;
  private readonly links = new Map<string, Link>();
  /** Why a server is not contacted at all, by its name. */
  private barred = new Map<string, string>();
  /** How many of a server's tools the last turn had no room for. */
  private readonly leftOut = new Map<string, number>();
  private isClosed = false;

  constructor(private readonly setting: ServersSetting) {
    this.logins = new Logins(setting);
  }

  /** Follows the settings. It starts stdio servers, which take longer than a turn would wait. */
  async configure(): Promise<void> {
    const barred = new Map<string, string>();
    for (const [name, server] of this.wanted()) {
      const reason = await this.whyBarred(server, name);
      if (reason) barred.set(name, reason);
    }
    this.barred = barred;

    const allowed = new Map(this.wanted().filter(([name]) => !barred.has(name)));
    for (const [name, link] of this.links) {
      const server = allowed.get(name);
      const isSame =
        server &&
        addressOf(server) === addressOf(link.server) &&
        isAlike(this.hiddenFrom(server, name), link.hiddenPaths);
      if (isSame) continue;
      link.close();
      this.links.delete(name);
    }
    for (const [name, server] of allowed) {
      const known = this.links.get(name);
      // The change may be a sign-in, after which its refusal must not stay on the page.
      if (known?.problem?.endsWith(SIGN_IN) && this.logins.has(server)) void this.refresh(known);
      if (known) continue;
      const link = this.linkTo(server, name);
      this.links.set(name, link);
      if (server.type === 'stdio') void this.refresh(link);
    }
    this.announce();
  }

  /** Lists every server's tools afresh, and gives at most `room` of them. */
  async offer(room: number, signal: AbortSignal): Promise<ServerTools> {
    await this.configure();
    const links = [...this.links.values()];
    for (const link of links) void this.refresh(link);
    await unlessAborted(Promise.all(links.map((link) => link.wait())), signal);

    const named = withNames(this.listed());
    const offers = named.flatMap(([{ level, ...offer }, name]): [string, Offer][] =>
      level === 'off' ? [] : [[name, { ...offer, level }]],
    );
    this.leftOut.clear();
    for (const [, { server }] of offers.splice(Math.max(room, 0))) {
      this.leftOut.set(server, (this.leftOut.get(server) ?? 0) + 1);
    }
    const statuses = this.announce();
    return {
      tools: offers.map(([name, offer]) => mcpTool(name, offer)),
      missing: statuses
        .filter((each) => each.problem && !each.tools.length)
        .map(({ name }) => name),
    };
  }

  /** Lists the tools of a server that may not be saved yet. */
  async test(server: McpServer, signal: AbortSignal): Promise<ListedTool[]> {
    const reason = await this.whyBarred(server, '');
    if (reason) throw new Error(reason);
    const link = this.linkTo(server, '');
    await unlessAborted(link.refresh(), signal).finally(() => link.close());
    if (link.problem) throw new Error(link.problem);
    return link.tools.map(summaryOf);
  }

  close(): void {
    this.isClosed = true;
    for (const link of this.links.values()) link.close();
    this.links.clear();
  }

  private wanted(): [name: string, server: McpServer][] {
    const { settings, project } = this.setting;
    if (this.isClosed) return [];
    return Object.entries(settings().mcpServers ?? {}).filter(
      ([, { disabled, projectId }]) => !disabled && (!projectId || projectId === project?.id),
    );
  }

  private linkTo(server: McpServer, name: string): Link {
    const { project } = this.setting;
    const hiddenPaths = this.hiddenFrom(server, name);
    const noProject = 'It runs in the sandbox, so it needs an open project.';
    const access: Access = {
      startService: (request) =>
        project?.startService({ ...request, hiddenPaths }) ?? Promise.reject(new Error(noProject)),
      credentialsFor: (remote) => this.logins.credentialsFor(remote),
    };
    return new Link(server, access, hiddenPaths);
  }

  /** One process serves all its tools, so a file that is denied to any of them is hidden from all. */
  private hiddenFrom(server: McpServer, name: string): string[] {
    return server.type === 'stdio' ? deniedPaths(name, this.setting.settings(), mayName) : [];
  }

  private async refresh(link: Link): Promise<void> {
    await link.refresh();
    this.announce();
  }

  /** Rules bind the connection too, and not only the calls on it. */
  private async whyBarred(server: McpServer, name: string): Promise<string | null> {
    const subject = { tool: prefixOf(name), paths: [], ...(await reachOf(server)) };
    const [ruling] = rulingsOn(subject, this.setting.settings());
    return ruling?.effect === 'deny' ? `It is refused by a rule (${ruling.rule}).` : null;
  }

  private listed(): (Omit<Offer, 'level'> & { tool: string; level?: Offer['level'] | 'off' })[] {
    return this.wanted().flatMap(([server, { levels = {} }]) => {
      const link = this.links.get(server);
      if (!link) return [];
      const chosen = new Map(Object.entries(levels));
      // A list that changes while it is paged through can name a tool twice.
      const tools = new Map(link.tools.map((listed) => [listed.name, listed]));
      return [...tools].map(([tool, listed]) => ({
        server,
        tool,
        link,
        listed,
        level: chosen.get(tool),
      }));
    });
  }

  private announce(): ServerStatus[] {
    const statuses = this.wanted().map(([name]) => ({
      name,
      tools: this.links.get(name)?.tools.map(summaryOf) ?? [],
      problem: this.barred.get(name) ?? this.problemOf(name),
    }));
    if (!this.isClosed) this.setting.onStatus(statuses);
    return statuses;
  }

  private problemOf(name: string): string | undefined {
    const [link, leftOut] = [this.links.get(name), this.leftOut.get(name)];
    if (link?.problem) return link.problem;
    if (link?.isLate) return link.tools.length > 0 ? STALE : LATE;
    if (!leftOut) return undefined;
    return `Models take only so many tools, so ${leftOut} of its own were left out. Switch some off in Settings.`;
  }
}

async function reachOf(server: McpServer): Promise<Omit<Subject, 'tool' | 'paths'>> {
  if (server.type !== 'stdio') {
    return { class: 'read', hosts: [new URL(server.url).hostname], network: true };
  }
  const argv = [server.command, ...server.args];
  const { describeArgv } = await import('../gate/classify/describe');
  return { class: 'shell', tier: 'heavy', commands: [argv], ...describeArgv(argv) };
}

function summaryOf({ name, description = '' }: ServerTool): ListedTool {
  return { name, description };
}
