// Stream sockets on the kernel's loopback network, which leads nowhere else.
import { OPEN_FLAGS } from '../../abi';
import { SystemError } from '../../errno';
import type { Endpoint } from '../../kernel/descriptors';
import type { Connection } from '../../kernel/network';
import { O_NONBLOCK, type Calls, type Guest, type Socket } from './guest';

export const [AF_INET, AF_INET6] = [2, 10];
const [SOCK_STREAM, TYPE_BITS] = [1, 0xf];
const [SO_TYPE, SO_ERROR, SO_ACCEPTCONN, SO_PROTOCOL, SO_DOMAIN] = [3, 4, 30, 38, 39];
const [MSG_PEEK, MSG_DONTWAIT] = [2, 0x40];
const SHUT_RD = 0;
const LOOPBACK = '127.0.0.1';
export const ANY: Endpoint = { host: '0.0.0.0', port: 0 };

/** Where a socket that is bound to port 0 starts to look. It is below the kernel's own range. */
const FIRST_FREE_PORT = 20000;
const FREE_PORTS = 12000;

export function socketCalls(guest: Guest): Calls {
  const { kernel, memory } = guest;

  function socketOf(number: number): Socket {
    const { socket } = guest.file(number);
    if (!socket) throw new SystemError('ENOTSOCK');
    return socket;
  }

  /** IPv6's two local addresses stand for IPv4's. */
  function addressAt(pointer: number): Endpoint {
    const view = memory.at(pointer);
    const [family, port] = [view.getUint16(0, true), view.getUint16(2)];
    const bytes = family === AF_INET ? memory.bytes(pointer + 4, 4) : memory.bytes(pointer + 8, 16);
    const text = bytes.join('.');
    if (/^[0.]+$/.test(text)) return { ...ANY, port };
    if (/^(0\.){15}1$/.test(text)) return { host: LOOPBACK, port };
    if (family === AF_INET && bytes[0] === 127) return { host: text, port };
    throw new SystemError('ENETUNREACH');
  }

  function setAddress({ family }: Socket, end: Endpoint, pointer: number, size: number): void {
    if (!pointer) return;
    const length = family === AF_INET ? 16 : 28;
    const bytes = memory.bytes(pointer, length).fill(0);
    memory.setInts(size, length);
    bytes[0] = family;
    memory.at(pointer).setUint16(2, end.port);
    const parts = (end.host.includes(':') ? LOOPBACK : end.host).split('.').map(Number);
    if (family === AF_INET) bytes.set(parts, 4);
    else bytes[23] = end.host === ANY.host ? 0 : 1;
  }

  function endsOf({ addresses }: Connection): Pick<Socket, 'local' | 'remote'> {
    return addresses ?? { local: ANY, remote: ANY };
  }

  return {
    __syscall_socket(family: number, type: number) {
      if (![AF_INET, AF_INET6].includes(family)) throw new SystemError('EAFNOSUPPORT');
      if ((type & TYPE_BITS) !== SOCK_STREAM) throw new SystemError('EPROTONOSUPPORT');
      return guest.add({ flags: OPEN_FLAGS.O_RDWR | (type & O_NONBLOCK), socket: { family } });
    },
    __syscall_bind(number: number, pointer: number) {
      const [socket, address] = [socketOf(number), addressAt(pointer)];
      // The kernel learns of a port only at `listen`, and a program may ask for its number before.
      const anyPort = FIRST_FREE_PORT + Math.floor(Math.random() * FREE_PORTS);
      socket.local = { ...address, port: address.port || anyPort };
    },
    __syscall_listen(number: number) {
      const socket = socketOf(number);
      if (socket.isListening) return;
      const { fd, address } = kernel.call('listen', socket.local?.port ?? 0);
      if (typeof address === 'number') socket.local = { ...(socket.local ?? ANY), port: address };
      socket.isListening = true;
      guest.file(number).fd = fd;
    },
    __syscall_accept4(number: number, pointer: number, size: number, flags: number) {
      const { family, isListening } = socketOf(number);
      if (!isListening) throw new SystemError('EINVAL');
      const connection = guest.whenReady(number, (fd) => kernel.call('accept', fd));
      const socket = { family, ...endsOf(connection) };
      setAddress(socket, socket.remote ?? ANY, pointer, size);
      const mode = OPEN_FLAGS.O_RDWR | (flags & O_NONBLOCK);
      return guest.add({ fd: connection.fd, flags: mode, socket });
    },
    __syscall_connect(number: number, pointer: number) {
      const [socket, address] = [socketOf(number), addressAt(pointer)];
      if (socket.remote) throw new SystemError('EISCONN');
      const from = { host: LOOPBACK, port: socket.local?.port ?? 0 };
      const connection = kernel.call('connect', address.port, LOOPBACK, from);
      Object.assign(socket, endsOf(connection));
      guest.file(number).fd = connection.fd;
    },
    __syscall_getsockname(number: number, pointer: number, size: number) {
      const socket = socketOf(number);
      setAddress(socket, socket.local ?? ANY, pointer, size);
    },
    __syscall_getpeername(number: number, pointer: number, size: number) {
      const socket = socketOf(number);
      if (!socket.remote) throw new SystemError('ENOTCONN');
      setAddress(socket, socket.remote, pointer, size);
    },
    __syscall_getsockopt(number: number, _level: number, name: number, result: number) {
      const { family, isListening = false } = socketOf(number);
      const value = {
        [SO_TYPE]: SOCK_STREAM,
        [SO_ERROR]: 0,
        [SO_ACCEPTCONN]: Number(isListening),
        [SO_PROTOCOL]: 0,
        [SO_DOMAIN]: family,
      }[name];
      if (value === undefined) throw new SystemError('ENOPROTOOPT');
      memory.setInts(result, value);
    },
    __syscall_recvfrom(
      number: number,
      buffer: number,
      length: number,
      flags: number,
      ...from: From
    ) {
      if (flags & MSG_PEEK) throw new SystemError('EOPNOTSUPP');
      const bytes = guest.read(number, length, !(flags & MSG_DONTWAIT));
      memory.bytes(buffer, length).set(bytes);
      if (from[0]) memory.setInts(from[1], 0);
      return bytes.length;
    },
    __syscall_sendto: (number: number, buffer: number, length: number) =>
      guest.write(number, memory.bytes(buffer, length).slice()),
    __syscall_sendmsg(number: number, message: number) {
      const buffers = memory.vectors(memory.int(message + 8), memory.int(message + 12));
      return buffers.reduce((sum, bytes) => sum + guest.write(number, bytes.slice()), 0);
    },
    __syscall_recvmsg() {
      throw new SystemError('EOPNOTSUPP');
    },
    /** Pyodide's hook before its own `shutdown`, which does nothing. It gives whether it has answered. */
    _try_shutdown(number: number, how: number, result: number) {
      const { fd } = guest.file(number);
      if (fd !== undefined && how !== SHUT_RD) kernel.call('shutdown', fd);
      memory.setInts(result, 0);
      return 1;
    },
  };
}

type From = [address: number, size: number];
