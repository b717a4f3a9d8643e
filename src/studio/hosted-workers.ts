// While a debugger such as WebDriver BiDi listens for workers, Firefox can block for good in a
// `new Worker` that a worker calls. So there the page starts the agent's workers, and relays for them.

interface Order {
  readonly url: string;
  readonly options: WorkerOptions | undefined;
}

/** Call it in the agent worker, before that starts any other. */
export function leaveWorkersToPage(): void {
  if (navigator.userAgent.includes('Firefox/')) Reflect.set(globalThis, 'Worker', HostedWorker);
}

/** Call it on the page. */
export function hostWorkersOf(agent: Worker): void {
  agent.onmessage = ({ data: { url, options }, ports: [line, control] }: MessageEvent<Order>) => {
    if (!line || !control) return;
    const worker = new Worker(url, options);
    line.onmessage = ({ data, ports }) => worker.postMessage(data, [...ports]);
    worker.onmessage = ({ data, ports }) => line.postMessage(data, [...ports]);
    worker.onerror = (event) => {
      event.preventDefault();
      control.postMessage(event.message);
    };
    control.onmessage = () => {
      worker.terminate();
      line.close();
      control.close();
    };
  };
}

/** The part of `Worker` that the agent uses. */
class HostedWorker extends EventTarget {
  onerror: ((event: ErrorEvent) => void) | null = null;
  private readonly line: MessagePort;
  private readonly control: MessagePort;

  constructor(url: URL | string, options?: WorkerOptions) {
    super();
    const [line, control] = [new MessageChannel(), new MessageChannel()];
    this.line = line.port1;
    this.control = control.port1;
    this.line.onmessage = ({ data, ports }: MessageEvent<unknown>) => {
      this.dispatchEvent(new MessageEvent('message', { data, ports: [...ports] }));
    };
    this.control.onmessage = ({ data: message }: MessageEvent<string | undefined>) => {
      const event = new ErrorEvent('error', { message });
      this.onerror?.(event);
      this.dispatchEvent(event);
    };
    const order: Order = { url: String(url), options };
    self.postMessage(order, { transfer: [line.port2, control.port2] });
  }

  postMessage(message: unknown, transfer: Transferable[] = []): void {
    this.line.postMessage(message, transfer);
  }

  terminate(): void {
    this.line.onmessage = this.control.onmessage = null;
    this.control.postMessage('terminate');
  }
}
