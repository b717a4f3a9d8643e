import { SystemError } from '../errno';
import { connectedPair, type Endpoint, type Handle } from './descriptors';
import type { Process } from './process';
import { Queue } from './queue';

/** Where Linux looks for a free port. */
const EPHEMERAL = { first: 32768, last: 60999 };
const PAGE: Endpoint = { host: '127.0.0.1', port: 0 };

/** A TCP port, or the path of a Unix socket. */
export type Address = number | string;

export interface Connection {
  readonly fd: number;
  readonly addresses: Handle['addresses'];
}

export interface NetworkCalls {
  /** Port 0 takes any free port. Closing the descriptor stops listening. */
  listen(address: Address): { fd: number; address: Address };
  /** Gives `null` if no connection waits. */
  accept(fd: number): Connection | null;
  /** `host` is the loopback address that was asked for. Port 0 in `from` takes any. */
  connect(address: Address, host: string, from: Endpoint): Connection;
}

/** A loopback network between processes, on which all addresses are one. It leads nowhere else. */
export class Network {
  private readonly listeners = new Map<Address, Queue<Handle>>();
  private lastPort = EPHEMERAL.last;

  constructor(private readonly onPort: (port: number, state: 'open' | 'closed') => void) {}

  /** The client's end of a new connection, or `null` if nothing listens. */
  connect(address: Address, host = PAGE.host, from = PAGE): Handle | null {
    const backlog = this.listeners.get(address);
    if (!backlog) return null;
    const [client, server] = connectedPair(typeof address === 'number');
    if (typeof address === 'number') {
      const local = { host: from.host, port: from.port || this.freePort() };
      const remote = { host, port: address };
      client.addresses = { local, remote };
      server.addresses = { local: remote, remote: local };
    }
    backlog.push(server);
    return client;
  }

  callsFor({ descriptors }: Process): NetworkCalls {
    const connectionOf = (handle: Handle): Connection => ({
      fd: descriptors.add(handle),
      addresses: handle.addresses,
    });
    return {
      listen: (wanted) => {
        const address = wanted === 0 ? this.freePort() : wanted;
        return { fd: descriptors.add(this.listen(address)), address };
      },
      accept(fd) {
        const connection = descriptors.get(fd).backlog?.poll();
        return connection ? connectionOf(connection) : null;
      },
      connect: (address, host, from) => {
        const connection = this.connect(address, host, from);
        if (connection) return connectionOf(connection);
        throw new SystemError(typeof address === 'number' ? 'ECONNREFUSED' : 'ENOENT');
      },
    };
  }

  private freePort(): number {
    do this.lastPort = this.lastPort === EPHEMERAL.last ? EPHEMERAL.first : this.lastPort + 1;
    while (this.listeners.has(this.lastPort));
    return this.lastPort;
  }

  private listen(address: Address): Handle {
    if (this.listeners.has(address)) throw new SystemError('EADDRINUSE');
    const backlog = new Queue<Handle>();
    this.listeners.set(address, backlog);
    if (typeof address === 'number') this.onPort(address, 'open');
    return {
      backlog,
      close: () => {
        this.listeners.delete(address);
        for (const connection of backlog.takeAll()) {
          connection.reset?.();
          connection.close?.();
        }
        backlog.end();
        if (typeof address === 'number') this.onPort(address, 'closed');
      },
    };
  }
}
