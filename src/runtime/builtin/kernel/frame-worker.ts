/**
 * A worker that the frame starts for the kernel, and that then talks to the kernel directly.
 *
 * The kernel does not start it itself because, while a debugger such as WebDriver BiDi listens for
 * workers, Firefox can block for good in a `new Worker` that a worker calls.
 */
export class FrameWorker {
  /** Leads to the worker. */
  readonly port: MessagePort;
  /** Told of an error that the worker did not catch, or that it did not load. */
  onError: ((message: string) => void) | undefined;
  /** Leads to the frame, whose half is in `bridge.html`. */
  private readonly control: MessagePort;

  constructor(script: string) {
    const [line, control] = [new MessageChannel(), new MessageChannel()];
    this.port = line.port1;
    this.control = control.port1;
    this.control.onmessage = ({ data }: MessageEvent<string>) => this.onError?.(data);
    self.postMessage(script, { transfer: [line.port2, control.port2] });
  }

  /** A worker that spins outlives this by seconds, so it is cut off first. */
  terminate(): void {
    this.port.onmessage = this.control.onmessage = null;
    this.port.close();
    this.control.postMessage('terminate');
  }
}
