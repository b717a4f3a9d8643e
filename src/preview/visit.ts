import { messageOf } from '../base/errors';
import { Queue } from '../base/queue';
import type { Runtime, ServerRequest } from '../runtime/port';
import { onAbort, within } from '../base/waiting';
import { SHELL_PATH } from '../service-worker/preview-shell';
import { addressOf, FILES, formatAddress, pathOf, urlOf } from './address';
import { Connection } from './connection';
import { embedServed, embedShell, type Embedding } from './frames';
import inspectorCode from './inspector/main?worker-script';
import loaderCode from './loader/main?worker-script';
import {
  loaderMessage,
  pickedElement,
  type Destination,
  type InspectorEvent,
  type LoaderSetup,
  type PickedElement,
} from './messages';
import { hostToAllow } from './outside-hosts';
import { relay, serverOf, type Server } from './relay';
import { asOurs, traceToSource } from './stack';
import type { ConsoleEntry, PageState, PreviewedProject, PreviewState } from './state';
import { readStored, writeStored } from './storage';

const [inspector, loader] = [asOurs(inspectorCode), asOurs(loaderCode)];

const MAX_ENTRIES = 300;
const MAX_BLOCKED_HOSTS = 50;
/** How long a message waits for a script's source map. */
const SOURCE_MAP_MS = 2000;
/** How long a served page may be silent before its server is asked why, and after it has answered. */
const [SILENCE_MS, SERVICE_WORKER_MS] = [2000, 15_000];

const HTML_ONLY = 'On WebContainer the preview shows only HTML. Use curl to read anything else.';
const LEFT_HTML = `The page went to another site, or to something that is not HTML. ${HTML_ONLY}`;
const NO_SERVICE_WORKER =
  "The server answers, but its page did not arrive. WebContainer's service worker is probably blocked: allow third-party cookies and site data for this page, or choose the built-in runtime in Settings.";

interface Setting extends Pick<Embedding, 'box' | 'signal'> {
  readonly runtime: Runtime | null;
  readonly project: PreviewedProject;
  readonly state: () => PreviewState;
  readonly update: (fields: Partial<PageState>) => void;
  readonly confines: (destination: Destination) => boolean;
  readonly navigate: (destination: Destination) => void;
}

/** One frame, from when it is opened at an address until another takes its place. */
export class Visit {
  /** To the document that the frame now holds. */
  connection: Connection | null = null;
  private isLoaded = false;
  private unfinished = 0;
  private readonly queue = new Queue();

  constructor(
    private readonly destination: Destination,
    private readonly setting: Setting,
  ) {
    onAbort(setting.signal, () => this.connection?.close());
  }

  /** @param origin Where the runtime itself serves the port, if it does. */
  async start(origin: string | undefined): Promise<void> {
    const { destination, setting } = this;
    const { box, signal, runtime, project } = setting;
    const embedding: Embedding = { box, signal, onInspector: (ports) => this.connect(ports) };
    if (origin) {
      await runtime?.setPreviewScript?.(inspector);
      embedServed(new URL(new URL(origin).origin + destination.path), embedding, () => {
        if (this.connection) this.fail(LEFT_HTML);
      });
      await this.explainSilence();
      return;
    }
    const stored = await readStored(project.id);
    const shell = await embedShell(embedding, (url) => this.followScript(url));
    shell.onmessage = (event) => this.serveLoader(event);
    onAbort(signal, () => shell.close());
    const hosts = setting.state().hosts.allowed;
    const setup: LoaderSetup = { destination, stored, hosts, inspector };
    shell.postMessage({ script: loader, setup });
  }

  /** Resolves with the element that the user clicks, or with `null` if that is called off. */
  async pick(signal: AbortSignal): Promise<PickedElement | null> {
    const { connection } = this;
    const picking = connection?.ask((page) => page.pick());
    const forget = onAbort(signal, () => void connection?.ask((page) => page.stopPicking(), true));
    return pickedElement.safeParse(await picking?.finally(forget)).data ?? null;
  }

  private connect([calls, events]: readonly MessagePort[]): void {
    if (!calls || !events) return;
    const { update } = this.setting;
    if (this.connection) update({ status: 'loading', entries: [], buildError: null });
    this.connection?.close();
    this.isLoaded = false;
    this.connection = new Connection(calls, events, {
      onEvent: (event) => this.hear(event),
      onResponsive: (isResponsive) =>
        update({ status: !isResponsive ? 'unresponsive' : this.isLoaded ? 'ready' : 'loading' }),
    });
  }

  private hear(event: InspectorEvent): void {
    const { update } = this.setting;
    switch (event.type) {
      case 'console':
        this.log(event.level, event.text);
        break;
      case 'address':
        // Where the page could not take its own address, it still has the shell's.
        if (event.path.includes(`/${SHELL_PATH}`)) break;
        update({ address: { port: this.destination.port, path: event.path } });
        break;
      case 'build-error':
        update({ buildError: event.text });
        break;
      case 'loaded':
        this.isLoaded = true;
        update({ status: 'ready' });
    }
  }

  /** Goes where a script wanted to take the frame, if that is within the project. */
  private followScript(written: string): void {
    const url = urlOf(written);
    const { port } = this.destination;
    const address =
      url && (url.host === location.host ? { port, path: pathOf(url) } : addressOf(url));
    if (address) {
      this.follow(address);
      return;
    }
    this.fail(
      `The page went to ${url?.origin ?? 'another site'}, and the preview stays within the project.`,
    );
  }

  /** A confined page may not lead to one that has the network, which nobody was asked about. */
  private follow(destination: Destination): void {
    const { confines, navigate } = this.setting;
    if (confines(destination)) navigate(destination);
    else this.fail(`The page went to ${formatAddress(destination)}. Open that address yourself.`);
  }

  private noteBlocked(url: string): void {
    const host = hostToAllow(url);
    const { blocked, hosts } = this.setting.state();
    if (!host || blocked.includes(host) || blocked.length >= MAX_BLOCKED_HOSTS) return;
    if (hosts.allowed.includes(host)) {
      // The browser does not say where a redirect led.
      this.log('warn', `${url} was blocked: it redirects to a host that is not allowed.`);
      return;
    }
    this.setting.update({ blocked: [...blocked, host] });
    const reason = hosts.isForbidden(host)
      ? `The user's rules keep the preview from ${host}.`
      : `Only the user can allow ${host}, in the Preview tab.`;
    this.log('warn', `${url} was blocked. ${reason}`);
  }

  /**
   * The vendor puts the inspector only in HTML, and delivers pages through a service worker of its
   * own. Nothing reports it when either fails. A page that does arrive later is still shown.
   */
  private async explainSilence(): Promise<void> {
    const { runtime, signal } = this.setting;
    const staysSilent = async (ms: number): Promise<boolean> => {
      await new Promise((resolve) => setTimeout(resolve, ms));
      return !this.connection && !signal.aborted;
    };
    if (!(await staysSilent(SILENCE_MS))) return;
    const { port, path } = this.destination;
    const headers = { accept: 'text/html,*/*;q=0.8' };
    const answer = await runtime?.request({
      port,
      path,
      method: 'HEAD',
      headers,
      body: new Uint8Array(),
    });
    const type = answer?.headers['content-type'] ?? 'no content type';
    const isRedirect = answer?.headers.location !== undefined;
    const isOther = answer && !isRedirect && !type.includes('html');
    // A server that does not know HEAD refuses it, though it may give a page to GET.
    if (!(await staysSilent(isOther && answer.status < 400 ? 0 : SERVICE_WORKER_MS))) return;
    if (!answer) this.fail(`The server on port ${port} does not answer requests.`);
    else if (isOther) this.fail(`${path} gives ${answer.status} with ${type}. ${HTML_ONLY}`);
    else
      this.fail(
        isRedirect ? `${path} redirects, and no page arrived. ${HTML_ONLY}` : NO_SERVICE_WORKER,
      );
  }

  private fail(failure: string): void {
    this.connection?.close();
    this.setting.update({ status: 'failed', failure });
  }

  private serveLoader({ data, ports: [page] }: MessageEvent): void {
    const message = loaderMessage.safeParse(data).data;
    if (message?.type === 'navigate') this.follow(message.destination);
    else if (message?.type === 'blocked') this.noteBlocked(message.url);
    else if (message?.type === 'store') {
      writeStored(this.setting.project.id, message.area, message.items).catch((error: unknown) =>
        this.log('warn', `The page's storage was not saved: ${messageOf(error)}`),
      );
    } else if (message && page) this.track(this.pass(message.request, page));
    else page?.postMessage({ type: 'error', message: 'The preview cannot send this request.' });
  }

  private async pass(request: ServerRequest, page: MessagePort): Promise<void> {
    const first = await relay(request, page, this.serverFor(request), this.setting.signal);
    const asked = `${request.method} ${request.path}`;
    if (first?.type === 'error') this.log('error', `${asked} failed: ${first.message}`);
    if (first?.type !== 'head' || first.status < 400) return;
    // Pages expect some refusals, such as a 401.
    const level = first.status === 404 || first.status >= 500 ? 'error' : 'warn';
    this.log(level, `${asked} gave ${first.status} ${first.statusText}`);
  }

  private serverFor({ port }: ServerRequest): Server {
    const { runtime, project } = this.setting;
    if (port !== FILES && runtime?.stream) return runtime.stream.bind(runtime);
    return serverOf(({ path }) =>
      port === FILES && this.destination.port === FILES
        ? project.serve(path, this.destination.path)
        : Promise.reject(new Error(`Port ${port} cannot be reached from this page.`)),
    );
  }

  private log(level: ConsoleEntry['level'], written: string): void {
    const { state, update, signal } = this.setting;
    const time = performance.now();
    const add = async (): Promise<void> => {
      if (signal.aborted) return;
      const text = await traceToSource(written, (path) => this.readScript(path));
      const { entries } = state();
      const last = entries.at(-1);
      const isRepeat = last?.level === level && last.text === text;
      const entry = { time, level, text, count: isRepeat ? last.count + 1 : 1 };
      update({ entries: [...entries.slice(1 - MAX_ENTRIES, isRepeat ? -1 : undefined), entry] });
    };
    this.track(this.queue.run(add));
  }

  private async readScript(path: string): Promise<string> {
    const { port } = this.destination;
    const request = { port, path, method: 'GET', headers: {}, body: new Uint8Array() };
    const response = port === FILES ? null : this.setting.runtime?.request(request);
    const answer = await within(SOURCE_MAP_MS, Promise.resolve(response), 'Too slow.');
    return new TextDecoder().decode(answer?.body);
  }

  private track(work: Promise<void>): void {
    const { update } = this.setting;
    if (this.unfinished++ === 0) update({ isFetching: true });
    void work.finally(() => {
      if (--this.unfinished === 0) update({ isFetching: false });
    });
  }
}
