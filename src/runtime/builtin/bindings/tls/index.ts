// `internalBinding('tls_wrap')`: a stream that carries a session over another stream.
import { uvError } from '../../errno';
import type { System } from '../../process/system';
import { isObject } from '../../process/values';
import { bytesOf } from '../codecs';
import { Stream, type Request } from '../streams/stream';
import type { SecureContext } from './secure-context';
import type { Owner, Session, SessionEvent } from './session';

interface Write {
  readonly request: Request & { error?: string };
  /** Unset once the session has them. */
  bytes?: Uint8Array;
}

export function tlsBinding(system: System): object {
  class TLSWrap extends Stream implements Owner {
    declare onhandshakedone: () => void;
    declare onerror: (error: Error) => void;
    declare oncertcb: Owner['oncertcb'];
    declare onocspresponse: Owner['onocspresponse'];

    readonly #transport: Stream;
    readonly #session: Session;
    /** A client begins when it is told to, or when it has something to write. */
    #isStarted: boolean;
    /** After a step that called the program, until its ticks have run. */
    #isWaiting = false;
    /** Nothing is sent while the program may still refuse the peer that it has just met. */
    #isHeld = false;
    #isEstablished = false;
    #isDestroyed = false;
    /** A stream of JavaScript takes one write at a time. */
    #isTransportBusy: boolean;
    /** How the transport's input ended, until that is passed on. */
    #transportEnd?: number;
    #hasEnded = false;
    #write?: Write;
    #shutdown?: Request;

    constructor(transport: Stream, context: SecureContext, isServer: boolean, isBusy: boolean) {
      super(system, 'TLSWrap');
      this.#transport = transport;
      this.#isStarted = isServer;
      this.#isTransportBusy = isBusy;
      this.#session = system.node.binding('crypto').openSession(this, isServer, context);
      transport.consumer = (input) => {
        if (typeof input === 'number') this.#transportEnd = input;
        else this.#session.receive(input);
        this.#advance();
      };
    }

    start(): void {
      this.#isStarted = true;
      this.#advance();
    }

    resume(): void {
      this.#isWaiting = true;
      system.loop.enqueue(() => {
        this.#isWaiting = this.#isHeld = false;
        this.#flush();
        this.#advance();
      });
    }

    named(servername: string): void {
      const socket: unknown = Reflect.get(this, system.node.symbols.owner_symbol);
      if (isObject(socket)) Object.assign(socket, { servername });
    }

    /** Takes what the socket had read before it was wrapped. */
    receive(data: ArrayBufferView): void {
      this.#session.receive(bytesOf(data));
      this.#advance();
    }

    writesIssuedByPrevListenerDone(): void {
      this.#isTransportBusy = false;
      this.#flush();
    }

    destroySSL(): void {
      this.#isDestroyed = true;
      this.#finishWrite(uvError('ECANCELED'), 'Canceled because of SSL destruction');
    }

    override readStart(): number {
      return this.#isDestroyed ? uvError('EINVAL') : this.#transport.readStart();
    }

    override readStop(): number {
      return this.#transport.readStop();
    }

    override shutdown(request: Request): number {
      if (this.#isEstablished) this.#session.sendEnd();
      this.#shutdown = request;
      this.#flush();
      return 0;
    }

    protected override write(request: Request, bytes: Uint8Array): number {
      if (this.#isDestroyed) return uvError('EPROTO');
      this.#write = { request, bytes };
      if (!this.#isStarted) this.resume();
      this.#isStarted = true;
      this.#flush();
      return this.wroteLater(bytes);
    }

    /** Passes on what the session has for the program. */
    #advance(): void {
      let hasDelivered = false;
      while (!this.#isWaiting && !this.#isDestroyed) {
        const event = this.#isStarted ? this.#session.next() : undefined;
        if (event === undefined && this.#transportEnd === undefined) {
          this.#flush();
          return;
        }
        if (event instanceof Uint8Array) {
          this.deliver(event);
          hasDelivered = true;
          continue;
        }
        // The ticks of what came before it run first, and its own before what follows.
        this.#isWaiting = true;
        if (hasDelivered) system.loop.enqueue(() => this.#report(event));
        else this.#report(event);
        return;
      }
    }

    #report(event: Exclude<SessionEvent, Uint8Array> | undefined): void {
      this.resume();
      if (event === 'established') {
        this.#isHeld = true;
        this.#isEstablished = true;
        this.onhandshakedone();
      } else if (event instanceof Error) {
        this.#fail(event);
      } else {
        const status = event === 'ended' ? uvError('EOF') : this.#transportEnd;
        if (event === undefined) this.#transportEnd = undefined;
        if (status === undefined || this.#hasEnded) return;
        this.#hasEnded = true;
        this.deliverEnd(status);
      }
    }

    /** A write that was waiting for the handshake hears of its failure first. */
    #fail(error: Error): void {
      const waiting = this.#isEstablished ? undefined : this.#write;
      this.#flush();
      if (waiting) this.#finishWrite(uvError('EPROTO'), error.message);
      else this.onerror(error);
    }

    #flush(): void {
      if (this.#isHeld || this.#isTransportBusy || this.#transport.isClosed) return;
      const write = this.#isEstablished && this.#write?.bytes ? this.#write : undefined;
      if (write?.bytes) this.#session.send(write.bytes);
      if (write) write.bytes = undefined;
      const output = this.#session.takeOutput();
      if (output.length === 0 && !write) {
        this.#finishShutdown();
        return;
      }
      this.#isTransportBusy = true;
      this.writeQueueSize = output.length;
      this.#transport.send(output, (status) => {
        this.#isTransportBusy = false;
        this.writeQueueSize = 0;
        if (write) this.#finishWrite(status);
        this.#flush();
      });
    }

    #finishWrite(status: number, error?: string): void {
      const request = this.#write?.request;
      this.#write = undefined;
      if (request && error) request.error = error;
      request?.oncomplete(status);
    }

    #finishShutdown(): void {
      const request = this.#shutdown;
      this.#shutdown = undefined;
      const status = request && this.#transport.shutdown(request);
      if (status) system.loop.enqueue(() => request.oncomplete(status));
    }
  }

  return {
    TLSWrap,
    wrap: (...args: ConstructorParameters<typeof TLSWrap>) => new TLSWrap(...args),
  };
}
