import { messageOf } from '../base/errors';
import { Listeners, type Unsubscribe } from '../base/listeners';
import type { Runtime } from '../runtime/port';
import { FILES, parseAddress, type Address } from './address';
import type { Destination } from './messages';
import { NO_HOSTS, type OutsideHosts } from './outside-hosts';
import { BLANK_PAGE, type PreviewedProject, type PreviewState, type Viewport } from './state';
import type { Visit } from './visit';

/** Lets a burst of changes to a site of plain files cause one reload. */
const RELOAD_DELAY_MS = 100;

/** The page's one preview. It runs whether or not its tab is shown, since the agent uses it too. */
export class Preview {
  state: PreviewState = {
    ...BLANK_PAGE,
    ports: [],
    hosts: NO_HOSTS,
    viewport: null,
    dismissedAt: 0,
  };
  /** The frame that is loaded. */
  visit: Visit | null = null;
  /** When the project's files last changed, by `performance.now()`. */
  changedAt = 0;
  /** Holds the frame. It stays in one place in the document, since a frame that is moved reloads. */
  readonly box = Object.assign(document.createElement('div'), { className: 'preview-box' });
  /** Told when the agent opens a page. */
  readonly summons = new Listeners<void>();
  private readonly changes = new Listeners<void>();
  /** Each open port, with its own address on a runtime that gives one. */
  private readonly servers = new Map<number, string | undefined>();
  private runtime: Runtime | null = null;
  private project: PreviewedProject | null = null;
  private visiting = new AbortController();

  readonly subscribe = (listener: () => void): Unsubscribe => this.changes.add(listener);

  constructor() {
    const { box } = this;
    box.ariaHidden = 'true';
    // Container units would do, but in an anchored box WebKit takes them to be zero.
    new ResizeObserver(() => {
      const { width, height } = box.getBoundingClientRect();
      box.style.setProperty('--box-width', `${width}px`);
      box.style.setProperty('--box-height', `${height}px`);
    }).observe(box);
  }

  /** Lets screen readers and the Tab key into the frame, until the function that it gives is called. */
  expose(): () => void {
    const set = (isShown: boolean): void => {
      this.box.ariaHidden = String(!isShown);
      for (const frame of this.box.querySelectorAll('iframe')) frame.tabIndex = isShown ? 0 : -1;
    };
    set(true);
    return () => set(false);
  }

  attach(runtime: Runtime): void {
    this.runtime = runtime;
    runtime.onPort(({ port, state, url }) => {
      if (state === 'open') this.servers.set(port, url);
      else this.servers.delete(port);
      this.portsChanged();
    });
    runtime.onLost(() => {
      this.servers.clear();
      this.portsChanged();
    });
  }

  setProject(project: PreviewedProject | null): void {
    this.leave();
    this.project = project;
    this.update(BLANK_PAGE);
  }

  /** A page's policy is fixed when it loads, so a change to what is allowed reloads it. */
  setHosts(hosts: OutsideHosts): void {
    const isSame = hosts.allowed.join() === this.state.hosts.allowed.join();
    this.update({ hosts });
    if (!isSame) this.reload();
  }

  /** Whether a page there is kept to the allowed hosts. One that the runtime serves itself is not. */
  confines({ port }: Address): boolean {
    // Beside WebContainer, only Python's ports have no address of their own.
    const isStreamed =
      this.runtime?.name === 'builtin' || (this.servers.has(port) && !this.servers.get(port));
    return port === FILES || (isStreamed && this.runtime?.stream !== undefined);
  }

  /** Drops what the pages of a deleted project stored. */
  async forgetProject(id: string): Promise<void> {
    await (await import('./storage')).forgetStored(id);
  }

  /** A server sees to changes itself. A site of plain files is reloaded. */
  filesChanged(): void {
    const { address } = this.state;
    this.changedAt = performance.now();
    this.dismissErrors();
    if (address?.port === FILES) this.open(address, RELOAD_DELAY_MS);
  }

  /** Reads an address as someone wrote it. With no page shown, a path is one of the newest server. */
  addressOf(written: string): Address {
    return parseAddress(written, this.state.address?.port ?? this.state.ports.at(-1) ?? FILES);
  }

  /** A page whose port is closed loads once that opens. */
  open(destination: Destination, delayMs = 0): void {
    const { port, path } = destination;
    const isServed = port === FILES || this.servers.has(port);
    this.leave();
    this.update({
      ...BLANK_PAGE,
      address: { port, path },
      status: isServed ? 'loading' : 'offline',
    });
    if (!isServed) return;
    const { signal } = this.visiting;
    this.load(destination, delayMs, signal).catch((error: unknown) => {
      if (!signal.aborted) this.update({ status: 'failed', failure: messageOf(error) });
    });
  }

  reload(): void {
    if (this.state.address) this.open(this.state.address);
  }

  resize(viewport: Viewport | null): void {
    for (const side of ['width', 'height'] as const) {
      const length = viewport?.[side];
      this.box.style.setProperty(`--device-${side}`, length ? `${length}px` : null);
    }
    this.update({ viewport });
  }

  dismissErrors(): void {
    this.update({ dismissedAt: performance.now() });
  }

  clearConsole(): void {
    this.update({ entries: [] });
  }

  private async load(to: Destination, delayMs: number, signal: AbortSignal): Promise<void> {
    const { Visit } = await import('./visit');
    if (delayMs > 0) await new Promise((resolve) => setTimeout(resolve, delayMs));
    const { box, runtime, project } = this;
    if (signal.aborted || !project) return;
    if (!box.isConnected) document.body.append(box);
    this.visit = new Visit(to, {
      box,
      runtime,
      project,
      signal,
      state: () => this.state,
      update: (fields) => {
        if (!signal.aborted) this.update(fields);
      },
      confines: (destination) => this.confines(destination),
      navigate: (destination) => this.open(destination),
    });
    await this.visit.start(this.servers.get(to.port));
  }

  private leave(): void {
    this.visiting.abort();
    this.visiting = new AbortController();
    this.visit = null;
  }

  private portsChanged(): void {
    const { address, status } = this.state;
    this.update({ ports: [...this.servers.keys()] });
    if (!address || address.port === FILES) return;
    if (this.servers.has(address.port) === (status === 'offline')) this.reload();
  }

  private update(fields: Partial<PreviewState>): void {
    this.state = { ...this.state, ...fields };
    this.changes.emit();
  }
}
