// The page's requests to the servers that programs run.
import { Buffer } from 'node:buffer';
import { HTTPParser } from 'http-parser-js';
import { concatBytes } from '../../../base/bytes';
import { messageOf } from '../../../base/errors';
import type { Bytes } from '../../../base/hash';
import type { ResponsePart, ServerRequest, ServerResponse } from '../../port';
import { readWaiting, type Handle } from './descriptors';

const SWITCHING_PROTOCOLS = 101;
/** What the parser's callback returns to say that no body follows, or no more HTTP at all. */
const [NO_BODY, UPGRADED] = [1, 2];

/** Sends a request over a connection, and gives the whole response. */
export async function exchange(
  connection: Handle,
  request: ServerRequest,
): Promise<ServerResponse> {
  const chunks: Uint8Array[] = [];
  const headers = new Map<string, string>();
  let line = { status: 0, statusText: '' };
  await readResponse(connection, request, (part) => {
    if (part.type === 'data') chunks.push(part.bytes);
    if (part.type !== 'head') return;
    line = { status: part.status, statusText: part.statusText };
    for (const [name, value] of part.headers)
      headers.set(name, [headers.get(name) ?? [], value].flat().join(', '));
  });
  return { ...line, headers: Object.fromEntries(headers), body: concatBytes(chunks) };
}

/** Sends the response to `page` as it arrives. Bytes from there go to the server, and `null` hangs up. */
export async function stream(
  connection: Handle | null,
  request: ServerRequest,
  page: MessagePort,
): Promise<void> {
  const tell = (part: ResponsePart): void => page.postMessage(part);
  try {
    if (!connection) throw new Error(`Nothing listens on port ${request.port}.`);
    page.onmessage = ({ data }: MessageEvent<Bytes | null>) => {
      if (!data) connection.close?.();
      else if (!connection.incoming?.ended) connection.write?.(data, null);
    };
    await readResponse(connection, request, tell);
    tell({ type: 'end' });
  } catch (error) {
    tell({ type: 'error', message: messageOf(error) });
  }
  page.close();
}

/** After an upgrade, all that the server sends is data, until it closes the connection. */
async function readResponse(
  connection: Handle,
  request: ServerRequest,
  onPart: (part: ResponsePart) => void,
): Promise<void> {
  const parser = new HTTPParser(HTTPParser.RESPONSE);
  const response = { status: 0, isComplete: false };
  // A copy, since a view would bring its whole buffer along.
  const onData = (bytes: Uint8Array): void =>
    onPart({ type: 'data', bytes: new Uint8Array(bytes) });

  parser[HTTPParser.kOnHeadersComplete] = ({ statusCode: status, statusMessage, headers: raw }) => {
    response.status = status;
    if (status < 200 && status !== SWITCHING_PROTOCOLS) return NO_BODY;
    const headers = raw.flatMap((name, index): [string, string][] =>
      index % 2 === 0 ? [[name.toLowerCase(), raw[index + 1] ?? '']] : [],
    );
    onPart({ type: 'head', status, statusText: statusMessage, headers });
    if (status === SWITCHING_PROTOCOLS) return UPGRADED;
    return request.method === 'HEAD' || status === 204 || status === 304 ? NO_BODY : 0;
  };
  parser[HTTPParser.kOnBody] = (chunk, start, length) =>
    onData(chunk.subarray(start, start + length));
  parser[HTTPParser.kOnMessageComplete] = () => {
    response.isComplete = response.status >= 200;
  };

  try {
    connection.write?.(concatBytes([Buffer.from(headOf(request), 'latin1'), request.body]), null);
    for (
      let bytes;
      !response.isComplete && (bytes = await readWaiting(connection, Infinity)).length > 0;
    ) {
      const parsed =
        response.status === SWITCHING_PROTOCOLS ? 0 : parser.execute(Buffer.from(bytes));
      if (parsed instanceof Error) break;
      if (response.status === SWITCHING_PROTOCOLS) onData(bytes.subarray(parsed));
    }
    if (response.status === SWITCHING_PROTOCOLS) return;
    if (!response.isComplete) parser.finish();
    if (!response.isComplete)
      throw new Error(`The server on port ${request.port} gave no complete HTTP response.`);
  } finally {
    connection.close?.();
  }
}

function headOf({ port, method, path, headers: given, body }: ServerRequest): string {
  const headers = new Map([['host', `localhost:${port}`]]);
  for (const [name, value] of Object.entries(given)) headers.set(name.toLowerCase(), value);
  if (body.length > 0) headers.set('content-length', String(body.length));
  const lines = [`${method} ${path} HTTP/1.1`, ...[...headers].map((header) => header.join(': '))];
  if (lines.some((line) => /[\r\n]/.test(line))) {
    throw new Error("A request's method, path and headers cannot hold a line break.");
  }
  return `${lines.join('\r\n')}\r\n\r\n`;
}
