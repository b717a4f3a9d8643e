import { SystemError } from '../errno';
import { connectedPair, type Descriptors, type Endpoint, type Handle } from './descriptors';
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

type PortListener = (port: number, state: 'open' | 'closed') => void;

/** A socket that listens. */
interface Server {
  readonly backlog: Queue<Handle>;
  readonly job: number;
  network: Network;
}

/** A loopback network between processes, on which all addresses are one. It leads nowhere else. */
export class Network {
  private readonly servers = new Map<Address, Server>();
  private lastPort = EPHEMERAL.last;

  /** Set while the preview shows it. */
  onPort: PortListener | undefined;

  /** @param outer The network that it stands in for, whose ports count as taken. */
  constructor(readonly outer?: Network) {}

  get ports(): number[] {
    return [...this.servers.keys()].filter((address) => typeof address === 'number');
  }

  private isTaken(address: Address): boolean {
    return this.servers.has(address) || !!this.outer?.servers.has(address);
  }

  /** The client's end of a new connection, or `null` if nothing listens. */
  connect(address: Address, host = PAGE.host, from = PAGE): Handle | null {
    const backlog = this.servers.get(address)?.backlog;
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

  /** Port 0 takes any free port. `onPort` is told when it opens and closes. */
  listen(wanted: Address, job: number, onPort: PortListener): [Handle, Address] {
    const address = wanted === 0 ? this.freePort() : wanted;
    if (this.isTaken(address)) throw new SystemError('EADDRINUSE');
    const backlog = new Queue<Handle>();
    const server: Server = { backlog, job, network: this };
    this.set(address, server);
    if (typeof address === 'number') onPort(address, 'open');
    function close(): void {
      server.network.set(address, null);
      for (const connection of backlog.takeAll()) {
        connection.reset?.();
        connection.close?.();
      }
      backlog.end();
      if (typeof address === 'number') onPort(address, 'closed');
    }
    return [{ backlog, close }, address];
  }

  /** Moves a job's servers to another network, and gives the addresses that are taken there. */
  move(job: number, to: Network): Address[] {
    const own = to === this ? [] : [...this.servers].filter(([, server]) => server.job === job);
    const taken = own.map(([address]) => address).filter((address) => to.servers.has(address));
    for (const [address, server] of taken.length > 0 ? [] : own) {
      this.set(address, null);
      to.set(address, server);
    }
    return taken;
  }

  private set(address: Address, server: Server | null): void {
    if (server) this.servers.set(address, Object.assign(server, { network: this }));
    else this.servers.delete(address);
    if (typeof address === 'number') this.onPort?.(address, server ? 'open' : 'closed');
  }

  private freePort(): number {
    do this.lastPort = this.lastPort === EPHEMERAL.last ? EPHEMERAL.first : this.lastPort + 1;
    while (this.isTaken(this.lastPort));
    return this.lastPort;
  }
}

export function networkCalls(
  descriptors: Descriptors,
  job: { readonly id: number; readonly mount: { readonly network: Network } },
  onPort: PortListener,
  onOutside: (port: number) => void,
): NetworkCalls {
  const connectionOf = (handle: Handle): Connection => ({
    fd: descriptors.add(handle),
    addresses: handle.addresses,
  });
  return {
    listen(wanted) {
      const [handle, address] = job.mount.network.listen(wanted, job.id, onPort);
      return { fd: descriptors.add(handle), address };
    },
    accept(fd) {
      const connection = descriptors.get(fd).backlog?.poll();
      return connection ? connectionOf(connection) : null;
    },
    connect(address, host, from) {
      const { network } = job.mount;
      const connection = network.connect(address, host, from);
      if (connection) return connectionOf(connection);
      if (typeof address === 'number' && network.outer?.ports.includes(address)) onOutside(address);
      throw new SystemError(typeof address === 'number' ? 'ECONNREFUSED' : 'ENOENT');
    },
  };
}
