import { messageOf } from '../base/errors';
import type { Exchange, ResponsePart, ServerRequest, ServerResponse } from '../runtime/port';
import { onAbort } from '../base/waiting';
import { bytes } from './messages';

export type Server = (request: ServerRequest, onPart: (part: ResponsePart) => void) => Exchange;

/**
 * Carries one of a page's requests to a server, and the response back, until either side ends it.
 * Resolves with the first part of the response, or with `null` if the page did not wait for that.
 */
export function relay(
  request: ServerRequest,
  page: MessagePort,
  server: Server,
  signal: AbortSignal,
): Promise<ResponsePart | null> {
  return new Promise((resolve) => {
    const exchange = server(request, (part) => {
      page.postMessage(part);
      resolve(part);
      if (part.type === 'end' || part.type === 'error') close();
    });
    const forget = onAbort(signal, () => queueMicrotask(close));
    function close(): void {
      forget();
      exchange.close();
      page.close();
      resolve(null);
    }
    page.onmessage = ({ data }) => {
      const more = bytes.safeParse(data).data;
      if (more) exchange.write(more);
      else close();
    };
  });
}

/** A server that has each response whole. */
export function serverOf(respond: (request: ServerRequest) => Promise<ServerResponse>): Server {
  return (request, onPart) => {
    respond(request).then(
      ({ status, statusText, headers, body }) => {
        onPart({ type: 'head', status, statusText, headers: Object.entries(headers) });
        onPart({ type: 'data', bytes: body });
        onPart({ type: 'end' });
      },
      (error: unknown) => onPart({ type: 'error', message: messageOf(error) }),
    );
    return { write: () => undefined, close: () => undefined };
  };
}
