import { deadUrl } from './blobs';
import type { Http } from './http';

interface LocalRequest {
  readonly url: URL;
  readonly method: string;
  readonly headers: Headers;
  readonly stopper: AbortController;
}

/** Fetches a local response whole, and has the browser's own class read it from a blob. */
export function xhrOver(http: Http): typeof XMLHttpRequest {
  return class extends XMLHttpRequest {
    #request: LocalRequest | null = null;
    #response: Response | null = null;

    override open(method: string, written: string | URL, isAsync = true): void {
      const url = http.localUrl(written);
      if (url && !isAsync) throw new Error('The preview has no synchronous XMLHttpRequest.');
      this.#request?.stopper.abort();
      this.#request = url && {
        url,
        method,
        headers: new Headers(),
        stopper: new AbortController(),
      };
      this.#response = null;
      super.open(method, written, isAsync);
    }

    override setRequestHeader(name: string, value: string): void {
      if (this.#request) this.#request.headers.append(name, value);
      else super.setRequestHeader(name, value);
    }

    override send(body?: XMLHttpRequestBodyInit | null): void {
      if (this.#request) void this.#sendLocally(this.#request, body);
      else super.send(body);
    }

    override abort(): void {
      if (this.#request && !this.#response) {
        this.#request.stopper.abort();
        for (const type of ['abort', 'loadend']) this.dispatchEvent(new ProgressEvent(type));
      }
      super.abort();
    }

    override get status(): number {
      return this.#response?.status ?? super.status;
    }

    override get statusText(): string {
      return this.#response?.statusText ?? super.statusText;
    }

    override get responseURL(): string {
      return this.#response?.url ?? super.responseURL;
    }

    override getResponseHeader(name: string): string | null {
      return this.#response ? this.#response.headers.get(name) : super.getResponseHeader(name);
    }

    override getAllResponseHeaders(): string {
      if (!this.#response) return super.getAllResponseHeaders();
      return [...this.#response.headers].map(([name, value]) => `${name}: ${value}\r\n`).join('');
    }

    async #sendLocally(request: LocalRequest, given?: BodyInit | null): Promise<void> {
      const { url, method, headers, stopper } = request;
      const body = /^(get|head)$/i.test(method) ? null : given;
      let blobUrl = deadUrl();
      try {
        const response = await http.fetch(url, { method, headers, body, signal: stopper.signal });
        blobUrl = URL.createObjectURL(await response.blob());
        this.#response = response;
      } catch {
        if (stopper.signal.aborted) return;
      }
      super.open('GET', blobUrl);
      super.send();
      URL.revokeObjectURL(blobUrl);
    }
  };
}
