// A stream whose bytes come from, and go to, a `Duplex`. TLS runs over one when it has no socket.
import { uvError } from '../errno';
import type { System } from '../process/system';
import { bytesOf } from './codecs';
import { Stream, type Request } from './stream';

export function jsStreamBinding(system: System): object {
  class JSStream extends Stream {
    declare onreadstart: () => number;
    declare onreadstop: () => number;
    declare onshutdown: (request: Request) => number;
    declare onwrite: (request: Request, chunks: Buffer[]) => number;

    constructor() {
      super(system, 'JSStream');
    }

    override readStart(): number {
      return this.onreadstart();
    }

    override readStop(): number {
      return this.onreadstop();
    }

    override shutdown(request: Request): number {
      return this.onshutdown(request);
    }

    readBuffer(data: ArrayBufferView): void {
      this.deliver(bytesOf(data).slice());
    }

    emitEOF(): void {
      this.deliverEnd(uvError('EOF'));
    }

    finishWrite(request: Request, status: number): void {
      request.oncomplete(status);
    }

    finishShutdown(request: Request, status: number): void {
      request.oncomplete(status);
    }

    protected override write(request: Request, bytes: Uint8Array): number {
      return this.onwrite(request, [system.node.buffer(bytes)]) || this.wroteLater(bytes);
    }
  }
  return { JSStream };
}
