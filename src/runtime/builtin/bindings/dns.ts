// The only name in the sandbox is `localhost`.
import ipaddr from 'ipaddr.js';
import { uvError } from '../errno';
import { noop } from '../process/functions';
import type { System } from '../process/system';
import { canonicalAddress } from './block-list';
import { isLoopback } from './net';

const QUERIES = `queryAny queryA queryAaaa queryCaa queryCname queryMx queryNs queryTlsa queryTxt
  querySrv queryPtr queryNaptr querySoa getHostByAddr`.split(/\s+/);
const IPV6_FIRST = 2;

interface Request {
  oncomplete(status: number | string | null, ...results: unknown[]): void;
}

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
