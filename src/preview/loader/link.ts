import { exchangeOver } from '../../runtime/exchange';
import type { Exchange, ResponsePart, ServerRequest } from '../../runtime/port';
import { addressOf, pathOf, type Address } from '../address';
import type { Area, Destination, LoaderMessage, StoredItems } from '../messages';

/** The loader's line to the app. */
export class Link {
  constructor(
    private readonly channel: MessagePort,
    /** The port of the page that is shown. */
    readonly port: number,
  ) {}

  /** Where a URL leads in the sandbox. The page's own host stands for its server. */
  addressOf(url: URL): Address | null {
    const isOwn = url.host === location.host && /^(http|ws)s?:$/.test(url.protocol);
    return isOwn ? { port: this.port, path: pathOf(url) } : addressOf(url);
  }

  request(request: ServerRequest, onPart: (part: ResponsePart) => void): Exchange {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<ResponsePart>) => onPart(data);
    this.tell({ type: 'request', request }, [port2]);
    return exchangeOver(port1);
  }

  navigate(destination: Destination): void {
    this.tell({ type: 'navigate', destination });
  }

  blocked(url: string): void {
    this.tell({ type: 'blocked', url });
  }

  keeper(area: Area): (items: StoredItems) => void {
    return (items) => this.tell({ type: 'store', area, items });
  }

  private tell(message: LoaderMessage, ports: MessagePort[] = []): void {
    this.channel.postMessage(message, ports);
  }
}
