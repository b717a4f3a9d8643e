import type { Branch } from '../../fs/branch';
import { messageOf } from '../../base/errors';
import type { Cause } from '../../fs/journal';
import { unlessAborted, within } from '../../base/waiting';
import type { McpServer } from '../../settings/mcp';
import { Connection, type Access, type CallToolResult, type ServerTool } from './connection';

/** How long a turn waits for a list of tools. */
const WAIT_MS = 3000;

/** One server over time: connected when first needed, and again after it has gone away. */
export class Link {
  /** As last listed. */
  tools: readonly ServerTool[] = [];
  /** Why the last listing failed, if it did. */
  problem?: string;
  /** Whether it is known to take longer than a turn waits. No turn waits for it then. */
  private isSlow = false;
  private connection?: Connection;
  private listing?: Promise<void>;
  private readonly life = new AbortController();

  constructor(
    readonly server: McpServer,
    private readonly access: Access,
    /** Globs for the files that it is started without, if it runs in the sandbox. */
    readonly hiddenPaths: readonly string[],
  ) {}

  /** Whether a turn has had to go on without its list. */
  get isLate(): boolean {
    return this.isSlow && this.listing !== undefined;
  }

  /** Never rejects. It joins a listing that is under way. */
  refresh(): Promise<void> {
    return (this.listing ??= this.list().finally(() => (this.listing = undefined)));
  }

  /** Resolves when the listing that is under way has ended, or is not worth waiting for. */
  async wait(): Promise<void> {
    if (this.isSlow || !this.listing) return;
    await within(WAIT_MS, this.listing, 'It is late.').catch(() => (this.isSlow = true));
  }

  /** A call is never sent twice, since the first may have taken effect. */
  async call(
    tool: ServerTool,
    input: Record<string, unknown>,
    signal: AbortSignal,
    place: { readonly cause: Cause; readonly branch?: Branch },
  ): Promise<CallToolResult> {
    if (this.life.signal.aborted) throw new Error('Its settings have changed during this turn.');
    if (this.connection?.isClosed !== false) await unlessAborted(this.refresh(), signal);
    if (!this.connection) throw new Error(this.problem);
    return this.connection.callTool(tool, input, signal, place);
  }

  close(): void {
    this.life.abort();
  }

  private async list(): Promise<void> {
    let asked = performance.now();
    try {
      // A server that was restarted has forgotten the session, and takes a new one.
      let tools = await this.connection?.listTools().catch(() => undefined);
      if (!tools) {
        this.connection?.close();
        this.connection = await Connection.open(this.server, this.access, this.life.signal);
        // Only the first list has to wait for a server to start.
        asked = performance.now();
        tools = await this.connection.listTools();
      }
      [this.tools, this.problem] = [tools, undefined];
    } catch (error) {
      this.connection?.close();
      [this.connection, this.tools, this.problem] = [undefined, [], messageOf(error)];
    }
    this.isSlow = performance.now() - asked > WAIT_MS;
  }
}
