import { concatBytes } from '../../../../base/bytes';
import type { Bytes } from '../../../../base/hash';
import { NpmError } from '../errors';

/** Above the largest packages in common use, and small enough for a tab to unpack. */
const MAX_DOWNLOAD_MB = 200;

export interface Download {
  readonly url: URL;
  /** What is being fetched, for messages. */
  readonly label: string;
  readonly accept: string;
  /** How long the registry may send nothing. A slow download that keeps coming never times out. */
  readonly stallMs: number;
  readonly signal?: AbortSignal;
}

export async function download({ url, label, accept, stallMs, signal }: Download): Promise<Bytes> {
  const ending = new AbortController();
  const watch = (): ReturnType<typeof setTimeout> => setTimeout(() => ending.abort(), stallMs);
  let timer = watch();
  try {
    const response = await fetch(url, {
      headers: { accept },
      credentials: 'omit',
      referrerPolicy: 'no-referrer',
      // We keep our own copy, and the browser's could hold a damaged one for good.
      cache: 'no-store',
      signal: AbortSignal.any(signal ? [ending.signal, signal] : [ending.signal]),
    });
    if (!response.ok) throw refusal(response.status, label, url);

    const chunks: Bytes[] = [];
    let size = 0;
    const reader = response.body?.getReader();
    for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
      clearTimeout(timer);
      timer = watch();
      chunks.push(read.value);
      size += read.value.length;
      if (size > MAX_DOWNLOAD_MB * 2 ** 20) {
        throw new NpmError('EFBIG', `${label} is over the limit of ${MAX_DOWNLOAD_MB} MB.`);
      }
    }
    return concatBytes(chunks);
  } catch (error) {
    if (error instanceof NpmError) throw error;
    throw ending.signal.aborted ? stalled(label, url, stallMs) : unreachable(label, url);
  } finally {
    clearTimeout(timer);
    ending.abort();
  }
}

function refusal(status: number, label: string, { host }: URL): NpmError {
  if (status === 404) {
    return new NpmError('E404', `${label} is not in the registry at ${host}. Check its name.`);
  }
  const advice =
    status === 401 || status === 403
      ? 'The built-in npm sends no credentials, so it cannot install private packages.'
      : 'Try again later.';
  return new NpmError(
    `E${status}`,
    `The registry at ${host} answered ${status} for ${label}. ${advice}`,
  );
}

function stalled(label: string, { host }: URL, stallMs: number): NpmError {
  return new NpmError(
    'ETIMEDOUT',
    `The registry at ${host} sent nothing for ${stallMs / 1000} s while fetching ${label}. Check the connection and try again.`,
  );
}

/** A 404 without CORS headers, which some registries send, looks the same as an outage. */
function unreachable(label: string, { host }: URL): NpmError {
  return new NpmError(
    'ENETWORK',
    `Could not fetch ${label} from ${host}. Either there is no such package, or the registry is unreachable or does not allow requests from web pages (CORS). Check the name, the connection and the npmRegistry setting.`,
  );
}
