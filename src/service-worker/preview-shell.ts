// The empty page in which a preview runs. It needs headers that a static host would not send.
import { embedderPolicyFor } from './isolation';
import type { Route } from './route';

/** Relative to the app's own address. */
export const SHELL_PATH = 'preview-shell';

const POLICY = [
  // This is all that keeps project code out of the app's origin.
  'sandbox allow-scripts allow-forms allow-modals allow-pointer-lock',
  // The loader narrows this to the hosts that the user allowed. Plain HTTP can never be allowed: it
  // would reach the services of the user's own machine.
  "default-src https: wss: blob: data: 'unsafe-inline' 'unsafe-eval'",
];

const HEADERS = {
  'Content-Type': 'text/html; charset=utf-8',
  'Content-Security-Policy': POLICY.join('; '),
  // A process of its own, so that a preview that spins stalls neither the app nor the runtime.
  'Document-Isolation-Policy': 'isolate-and-credentialless',
  'Cross-Origin-Resource-Policy': 'cross-origin',
  // No Content Security Policy binds WebRTC, by which a page can send to any host.
  'Connection-Allowlist': '("https://*:*" "wss://*:*"); redirects=allow; webrtc=block',
  'Referrer-Policy': 'no-referrer',
};

/** Asks its embedder for a script, and calls the script's `start` with the port that it came on. */
const SHELL = `<!doctype html><script>
if (origin === 'null' && parent !== self) {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }) => (0, eval)(data.script).start(port1, data.setup);
  parent.postMessage('sandlark:shell', location.origin, [port2]);
}
</script>`;

export const previewShell: Route = (request, scope) => {
  if (request.url !== scope + SHELL_PATH) return null;
  const policy = { 'Cross-Origin-Embedder-Policy': embedderPolicyFor(navigator.userAgent) };
  return new Response(SHELL, { headers: { ...HEADERS, ...policy } });
};
