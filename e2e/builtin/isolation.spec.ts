import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@playwright/test';
import { useRuntime } from './runtime';

const KEY = 'sk-dummy-not-a-real-key';
const runtime = useRuntime();

/** Runs code in a worker of the runtime's frame, with the browser's globals that a process hides. */
async function inBareWorker<Arg>(body: (arg: Arg) => Promise<unknown>, arg: Arg) {
  const script = `(${body})(${JSON.stringify(arg)}).then((result) => postMessage(result))`;
  const frame = runtime.page.frames().find((each) => each.url() === 'about:srcdoc');
  return frame.evaluate(
    (script) =>
      new Promise((resolve) => {
        new Worker(URL.createObjectURL(new Blob([script]))).onmessage = ({ data }) => resolve(data);
      }),
    script,
  );
}

test("project code reaches neither the app's storage nor its key", async () => {
  await runtime.page.evaluate(async (key) => {
    localStorage.setItem('key', key);
    await (await caches.open('app')).put('/key', new Response(key));
    await new Promise((resolve) => (indexedDB.open(key).onsuccess = resolve));
  }, KEY);

  const everything = `
    const read = (folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile()).map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8'));
    console.log(typeof indexedDB, typeof caches, typeof localStorage, typeof navigator.storage, process.env, read('/'));`;
  const { code, stdout } = await runtime.run(['node', '-e', everything]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^(undefined ){4}/);
  expect(stdout).not.toContain(KEY);

  // Hiding the globals is not what protects the app. The browser refuses them to this origin.
  const seen = await inBareWorker(async () => {
    const attempts = [
      () => indexedDB.databases(),
      () => caches.keys(),
      () => navigator.storage.getDirectory(),
    ];
    const outcomes = await Promise.allSettled(attempts.map(async (attempt) => attempt()));
    return { origin, outcomes: outcomes.map(({ status }) => status) };
  }, null);
  expect(seen).toEqual({ origin: 'null', outcomes: ['rejected', 'rejected', 'rejected'] });
});

test('project code reaches no server outside the runtime', async () => {
  let connections = 0;
  const server = createServer((_request, response) => {
    response.setHeader('Access-Control-Allow-Origin', '*');
    response.setHeader('Cross-Origin-Resource-Policy', 'cross-origin');
    response.setHeader('Content-Type', 'text/javascript').end();
  }).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

  try {
    const viaNode = `
      const url = process.argv[1], { port } = new URL(url);
      const failed = (emitter) => events.once(emitter, 'error').then(([error]) => error.code);
      Promise.all([
        fetch(url).catch((error) => error.cause.code),
        failed(http.get(url)),
        failed(net.connect(port, '127.0.0.1')),
        import(url).catch((error) => error.code),
        [eval][0]('imp' + 'ort(process.argv[1])').catch((error) => error.name),
      ]).then((codes) => console.log(codes.join()));`;
    expect((await runtime.run(['node', '-e', viaNode, url])).stdout).toBe(
      'ECONNREFUSED,ECONNREFUSED,ECONNREFUSED,ERR_UNSUPPORTED_ESM_URL_SCHEME,TypeError\n',
    );

    const viaBrowser = await inBareWorker(async (url) => {
      const opened = (source) =>
        new Promise((onopen, onerror) => Object.assign(source, { onopen, onerror }));
      const attempts = [
        () => fetch(url, { mode: 'no-cors' }),
        () => importScripts(url),
        () => opened(new WebSocket(url.replace('http', 'ws'))),
        () => opened(new EventSource(url)),
      ];
      const outcomes = await Promise.allSettled(attempts.map(async (attempt) => attempt()));
      return outcomes.map(({ status }) => status);
    }, url);
    expect(viaBrowser).toEqual(Array(4).fill('rejected'));
    expect(connections).toBe(0);

    // The page itself does reach it, so the count above means something.
    await runtime.page.evaluate((url) => fetch(url).then(({ ok }) => ok), url);
    expect(connections).toBeGreaterThan(0);
  } finally {
    server.close();
    server.closeAllConnections();
  }
});
