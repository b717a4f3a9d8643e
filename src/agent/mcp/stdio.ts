import {
  deserializeMessage,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import stripAnsi from 'strip-ansi';
import { messageOf } from '../../base/errors';
import type { Service, ServiceRequest } from '../../shell/sandbox';
import type { StdioServer } from '../../settings/mcp';

/** As the official transport has it. */
const MAX_MESSAGE_LENGTH = 10 * 2 ** 20;
/** Enough of `stderr` for the error that ended it. */
const KEPT_LOG_LENGTH = 600;

export type StartService = (request: Omit<ServiceRequest, 'branch'>) => Promise<Service>;

/** The official stdio transport needs Node's `child_process`. This one speaks to the sandbox. */
export class SandboxTransport implements Transport {
  onclose?: () => void;
  onmessage?: Transport['onmessage'];
  service?: Service;
  /** Why it ended, if it did so by itself. */
  ending?: string;
  private readonly life = new AbortController();
  private partial = '';
  private log = '';

  constructor(
    private readonly server: StdioServer,
    private readonly startService: StartService,
  ) {}

  async start(): Promise<void> {
    const { command, args, env } = this.server;
    // Instructions for Windows wrap the program in `cmd /c`.
    const argv = command === 'cmd' && args[0] === '/c' ? args.slice(1) : [command, ...args];
    this.service = await this.startService({
      argv,
      env,
      signal: this.life.signal,
      onOutput: (stream, text) => {
        if (stream === 'stdout') this.read(text);
        else this.log = (this.log + text).slice(-KEPT_LOG_LENGTH);
      },
    });
    void this.service.exit.then(
      (code) => this.end(`It exited with code ${code}. ${stripAnsi(this.log).trim()}`.trim()),
      (error: unknown) => this.end(messageOf(error)),
    );
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.service?.input(serializeMessage(message));
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.end();
    return Promise.resolve();
  }

  private end(why?: string): void {
    if (this.life.signal.aborted) return;
    this.ending = why;
    this.life.abort();
    this.onclose?.();
  }

  private read(text: string): void {
    const [first = '', ...rest] = text.split('\n');
    const lines = [this.partial + first, ...rest];
    this.partial = lines.pop() ?? '';
    for (const message of lines.flatMap(messageIn)) this.onmessage?.(message);
    if (this.partial.length > MAX_MESSAGE_LENGTH) this.end('It sent a message of over 10 MB.');
  }
}

/** Many servers print a banner among their messages. */
function messageIn(line: string): JSONRPCMessage[] {
  try {
    return [deserializeMessage(line)];
  } catch {
    return [];
  }
}
