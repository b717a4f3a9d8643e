// The two ways in which a preview is embedded. Neither gives it the app's origin.
import { SHELL_PATH } from '../service-worker/preview-shell';
import { startServiceWorker } from '../service-worker/register';
import { onAbort, unlessAborted, within } from '../base/waiting';

/** `allow-same-origin` leaves a page the origin that it is served with. It may never move the app. */
const SANDBOX = 'allow-scripts allow-same-origin allow-forms allow-modals allow-pointer-lock';

/**
 * How long the shell gets to answer, at each try. It may have been put in the process of a page that
 * still spins, which the browser ends only once that has had no frame for a moment.
 */
const SHELL_TRIES_MS = [3000, 6000, 30_000];
const PROCESS_END_MS = 1000;

/** A greeting from another process can arrive after the frame's `load`. */
const GREETING_MS = 1000;

export interface Embedding {
  readonly box: HTMLElement;
  /** Removes the frame. */
  readonly signal: AbortSignal;
  /** Called for each document that the frame loads, with the ports that its inspector sent. */
  readonly onInspector: (ports: readonly MessagePort[]) => void;
}

/**
 * Shows a page that a runtime serves from an origin of its own.
 *
 * @param onSilence Called when the frame has loaded a document that holds no inspector.
 */
export function embedServed(url: URL, embedding: Embedding, onSilence: () => void): void {
  if (url.origin === location.origin) throw new Error("The runtime gave the app's own address.");
  const frame = Object.assign(newFrame(), { sandbox: SANDBOX, src: url.href });
  frame.allow = 'cross-origin-isolated';
  let greetings = 0;
  onGreeting(frame, window, 'sandlark:inspector', embedding.signal, (ports) => {
    greetings++;
    embedding.onInspector(ports);
  });
  frame.onload = () =>
    setTimeout(() => {
      if (greetings > 0) greetings--;
      else onSilence();
    }, GREETING_MS);
  place(frame, embedding);
}

/**
 * Shows the service worker's shell page, and gives the port on which that waits for its script.
 *
 * The shell lies within a guard: a frame of ours whose policy lets it go nowhere else. So a page
 * that sets or reloads its `location` is stopped, and the refusal tells where it wanted to go.
 */
export async function embedShell(
  embedding: Embedding,
  onNavigate: (url: string) => void,
): Promise<MessagePort> {
  const { signal, onInspector } = embedding;
  const src = (await startServiceWorker()) + SHELL_PATH;
  signal.throwIfAborted();

  const guard = newFrame();
  const source = src.replace(/[;,']/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  guard.srcdoc = `<!doctype html><meta http-equiv="Content-Security-Policy" content="frame-src ${source}">
    <style>iframe { position: fixed; inset: 0; width: 100%; height: 100%; border: 0 }</style>`;
  const loaded = new Promise((resolve) => (guard.onload = resolve));
  place(guard, embedding);
  await unlessAborted(loaded, signal);
  const { contentWindow: parent } = guard;
  if (!parent) throw new Error('The browser refused to open a frame.');
  parent.addEventListener('securitypolicyviolation', ({ blockedURI }) => onNavigate(blockedURI));

  for (const patienceMs of SHELL_TRIES_MS) {
    const frame = Object.assign(newFrame(), { sandbox: SANDBOX, src });
    onGreeting(frame, parent, 'sandlark:inspector', signal, onInspector);
    const greeted = new Promise<MessagePort | undefined>((resolve) =>
      onGreeting(frame, parent, 'sandlark:shell', signal, ([port]) => resolve(port)),
    );
    parent.document.body.append(frame);
    const port = await within(patienceMs, greeted, 'Too late.').catch(() => undefined);
    if (port) return port;
    frame.remove();
    await new Promise((resolve) => setTimeout(resolve, PROCESS_END_MS));
    signal.throwIfAborted();
  }
  throw new Error('Its frame did not answer. Check that this site may use a service worker.');
}

function newFrame(): HTMLIFrameElement {
  return Object.assign(document.createElement('iframe'), { title: 'Preview of the project' });
}

function place(frame: HTMLIFrameElement, { box, signal }: Embedding): void {
  frame.tabIndex = box.ariaHidden === 'true' ? -1 : 0;
  box.append(frame);
  onAbort(signal, () => frame.remove());
}

function onGreeting(
  frame: HTMLIFrameElement,
  parent: Window,
  greeting: string,
  signal: AbortSignal,
  listener: (ports: readonly MessagePort[]) => void,
): void {
  const onMessage = ({ source, origin, data, ports }: MessageEvent): void => {
    const isOurs = origin === location.origin;
    if (source !== frame.contentWindow || isOurs || data !== greeting) return;
    // A port that came to the guard makes its messages of the guard's classes, and dies with it.
    listener(structuredClone(ports, { transfer: [...ports] }));
  };
  parent.addEventListener('message', onMessage, { signal });
}
