// Addresses and names: `net.SocketAddress`, `net.BlockList` and `dns`.
import ipaddr from 'ipaddr.js';
import { uvError } from '../../errno';
import type { System } from '../../process/system';
import { codedError, noop } from '../../process/values';
import { isLoopback } from './net';

const [AF_INET, AF_INET6] = [2, 10];

/** An address in its shortest spelling. */
function canonicalAddress(text: string): string | undefined {
  if (ipaddr.IPv4.isValidFourPartDecimal(text)) return text;
  if (!ipaddr.IPv6.isValid(text)) return undefined;
  const address = ipaddr.IPv6.parse(text);
  if (address.isIPv4MappedAddress()) return `::ffff:${address.toIPv4Address().toString()}`;
  return address.toRFC5952String();
}

class SocketAddress {
  readonly address: string;
  /** IPv4 addresses are numbered as IPv6 maps them, so that rules of either kind cover both. */
  readonly number: bigint;

  constructor(
    text: string,
    readonly port: number,
    readonly family: number,
    private readonly label: number,
  ) {
    const address = canonicalAddress(text);
    if (!address || address.includes(':') !== (family === AF_INET6)) {
      throw codedError('ERR_INVALID_ADDRESS', 'Invalid socket address');
    }
    this.address = address;
    const { parts } = ipaddr.IPv6.parse(family === AF_INET ? `::ffff:${address}` : address);
    this.number = parts.reduce((sum, part) => (sum << 16n) + BigInt(part), 0n);
  }

  get kind(): string {
    return this.family === AF_INET ? 'IPv4' : 'IPv6';
  }

  detail(into: object): object {
    const { address, port, family, label } = this;
    return Object.assign(into, { address, port, family, flowlabel: label });
  }

  flowlabel(): number {
    return this.label;
  }
}

class BlockList {
  private readonly rules: { text: string; first: bigint; last: bigint }[] = [];

  addAddress({ kind, address, number }: SocketAddress): void {
    this.rules.unshift({ text: `Address: ${kind} ${address}`, first: number, last: number });
  }

  addRange(start: SocketAddress, end: SocketAddress): boolean {
    const text = `Range: ${start.kind} ${start.address}-${end.address}`;
    if (start.number > end.number) return false;
    this.rules.unshift({ text, first: start.number, last: end.number });
    return true;
  }

  addSubnet({ kind, address, family, number }: SocketAddress, prefix: number): void {
    const free = (1n << BigInt((family === AF_INET ? 32 : 128) - prefix)) - 1n;
    const text = `Subnet: ${kind} ${address}/${prefix}`;
    this.rules.unshift({ text, first: number & ~free, last: number | free });
  }

  check({ number }: SocketAddress): boolean {
    return this.rules.some(({ first, last }) => first <= number && number <= last);
  }

  getRules(): string[] {
    return this.rules.map(({ text }) => text);
  }
}

export function blockListBinding(): object {
  return { AF_INET, AF_INET6, SocketAddress, BlockList };
}

const QUERIES = `queryAny queryA queryAaaa queryCaa queryCname queryMx queryNs queryTlsa queryTxt
  querySrv queryPtr queryNaptr querySoa getHostByAddr`.split(/\s+/);
const IPV6_FIRST = 2;

interface Request {
  oncomplete(status: number | string | null, ...results: unknown[]): void;
}

/** The only name in the sandbox is `localhost`. */
export function dnsBinding({ loop }: System): object {
  const answer = (request: Request, ...reply: Parameters<Request['oncomplete']>): number => {
    loop.enqueue(() => request.oncomplete(...reply));
    return 0;
  };

  function ChannelWrap(this: object): void {
    let servers: [address: string, port: number][] = [];
    const query = (request: Request): number => answer(request, 'ECONNREFUSED');
    Object.assign(this, Object.fromEntries(QUERIES.map((name) => [name, query])), {
      cancel: noop,
      setLocalAddress: noop,
      getServers: () => servers,
      setServers(given: [family: number, address: string, port: number][]) {
        servers = given.map(([, address, port]) => [address, port]);
        return 0;
      },
    });
  }

  return {
    ...{ AI_V4MAPPED: 8, AI_ALL: 16, AI_ADDRCONFIG: 32 },
    ...{ DNS_ORDER_VERBATIM: 0, DNS_ORDER_IPV4_FIRST: 1, DNS_ORDER_IPV6_FIRST: IPV6_FIRST },
    ...{ GetAddrInfoReqWrap: Object, GetNameInfoReqWrap: Object, QueryReqWrap: Object },
    ChannelWrap,
    canonicalizeIP: canonicalAddress,
    convertIpv6StringToBuffer: (text: string) => Uint8Array.from(ipaddr.parse(text).toByteArray()),
    getaddrinfo(request: Request, name: string, family: number, _hints: number, order: number) {
      if (!/^(.+\.)?localhost\.?$|^sandlark$/i.test(name)) {
        return answer(request, uvError('EAI_NONAME'));
      }
      const isSix = family === 6 || (family === 0 && order === IPV6_FIRST);
      return answer(request, 0, [isSix ? '::1' : '127.0.0.1']);
    },
    getnameinfo: (request: Request, address: string, port: number) =>
      isLoopback(address)
        ? answer(request, null, 'localhost', String(port))
        : answer(request, uvError('EAI_NONAME')),
  };
}
