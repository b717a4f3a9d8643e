// TCP and Unix sockets, on the kernel's loopback network.
import { statusOf, SystemError, uvError } from '../../errno';
import type { Endpoint } from '../../kernel/descriptors';
import type { Address, Connection } from '../../kernel/network';
import type { Task } from '../../process/loop';
import { absolute, type System } from '../../process/system';
import { Stream, type Request } from './stream';

const [SOCKET, SERVER] = [0, 1];
const ANY = ['0.0.0.0', '::'];
/** What `sockaddr_un` holds. */
const MAX_SOCKET_PATH = 107;

export function isLoopback(host: string): boolean {
  return /^(::ffff:)?127\./.test(host) || host === '::1' || ANY.includes(host);
}

/** A stream that can also listen and connect. */
abstract class Socket extends Stream {
  declare onconnection: (status: number, client?: Socket) => void;

  protected abstract accepted(connection: Connection): Socket;

  /** Gives the address that it got. */
  protected listenOn(wanted: Address): Address {
    const { fd, address } = this.system.kernel.call('listen', wanted);
    this.fd = fd;
    this.setActive(true);
    this.#accept();
    return address;
  }

  /** The outcome is known at once, and told in the next turn. */
  protected connectWith(request: Request, connect: () => Connection): number {
    const { loop } = this.system;
    const status = statusOf(() => (this.fd = connect().fd));
    loop.enqueue(() => {
      request.oncomplete(this.isClosed ? uvError('ECANCELED') : status, this, request, true, true);
    });
    return 0;
  }

  #accept(): void {
    const { kernel } = this.system;
    kernel.request('poll', [this.fd], () => {
      if (this.isClosed) return;
      const connection = kernel.call('accept', this.fd);
      this.#accept();
      if (connection) this.onconnection(0, this.accepted(connection));
    });
  }
}

export function tcpBinding(system: System): object {
  class TCP extends Socket {
    #local: Endpoint | undefined;
    #remote: Endpoint | undefined;
    #typeOfService = 0;

    constructor(kind: number) {
      super(system, kind === SERVER ? 'TCPServerWrap' : 'TCPSocketWrap');
    }

    bind(host: string, port: unknown): number {
      if (!isLoopback(host)) return uvError('EADDRNOTAVAIL');
      this.#local = { host, port: Number(port) || 0 };
      return 0;
    }

    bind6(host: string, port: number): number {
      return this.bind(host, port);
    }

    listen(): number {
      const { host, port } = this.#local ?? { host: '0.0.0.0', port: 0 };
      if (this.fd >= 0) return 0;
      return statusOf(() => (this.#local = { host, port: Number(this.listenOn(port)) }));
    }

    connect(request: Request, wanted: string, port: number): number {
      if (!isLoopback(wanted)) return uvError('ENETUNREACH');
      const own = wanted.includes(':') && !wanted.includes('.') ? '::1' : '127.0.0.1';
      const from = { port: 0, ...this.#local, host: specific(this.#local?.host, own) };
      return this.connectWith(request, () => {
        const connection = system.kernel.call('connect', port, specific(wanted, own), from);
        [this.#local, this.#remote] = [connection.addresses?.local, connection.addresses?.remote];
        return connection;
      });
    }

    connect6(request: Request, host: string, port: number): number {
      return this.connect(request, host, port);
    }

    getsockname(into: object): number {
      return describe(this.#local, into);
    }

    getpeername(into: object): number {
      return describe(this.#remote, into);
    }

    reset(callback: Task): number {
      system.kernel.notify('reset', this.fd);
      this.close(callback);
      return 0;
    }

    setNoDelay(): number {
      return 0;
    }

    setKeepAlive(): number {
      return 0;
    }

    setTypeOfService(value: number): number {
      this.#typeOfService = value;
      return 0;
    }

    getTypeOfService(): number {
      return this.#typeOfService;
    }

    protected accepted({ fd, addresses }: Connection): TCP {
      // A server on IPv6 sees an IPv4 address mapped.
      const seen = (end: Endpoint | undefined): Endpoint | undefined =>
        end && this.#local?.host.includes(':') && !end.host.includes(':')
          ? { ...end, host: `::ffff:${end.host}` }
          : end;
      const client = new TCP(SOCKET);
      [client.fd, client.#local, client.#remote] = [
        fd,
        seen(addresses?.local),
        seen(addresses?.remote),
      ];
      return client;
    }
  }
  return { TCP, TCPConnectWrap: Object };
}

function specific(host: string | undefined, otherwise: string): string {
  return host === undefined || ANY.includes(host) ? otherwise : host;
}

function describe(end: Endpoint | undefined, into: object): number {
  if (!end) return uvError('ENOTCONN');
  const family = end.host.includes(':') ? 'IPv6' : 'IPv4';
  Object.assign(into, { address: end.host, family, port: end.port });
  return 0;
}

export function pipeBinding(system: System): object {
  const { kernel } = system;

  /** A name that starts with a zero byte is not in the file system. */
  function addressOf(path: string): string {
    if (path.length > MAX_SOCKET_PATH) throw new SystemError('EINVAL');
    return path.startsWith('\0')
      ? path
      : system.node.require('path').resolve(absolute(system, path));
  }

  class Pipe extends Socket {
    #address: string | undefined;

    constructor() {
      super(system, 'PipeWrap');
    }

    bind(path: string): number {
      return statusOf(() => {
        this.#address = addressOf(path);
        const folder = this.#address.replace(/[^/]*$/, '');
        if (folder && !kernel.call('probe', folder)) throw new SystemError('EACCES');
        if (folder && kernel.call('probe', this.#address)) throw new SystemError('EADDRINUSE');
      });
    }

    listen(): number {
      const address = this.#address;
      return address === undefined ? uvError('EINVAL') : statusOf(() => this.listenOn(address));
    }

    connect(request: Request, path: string): number {
      return this.connectWith(request, () =>
        kernel.call('connect', addressOf(path), '', { host: '', port: 0 }),
      );
    }

    fchmod(): number {
      return 0;
    }

    protected accepted({ fd }: Connection): Pipe {
      return Object.assign(new Pipe(), { fd });
    }
  }
  return { Pipe, PipeConnectWrap: Object };
}
