// What lies under Node's library. Most of these are the kind of a fault that a real project met.
import { module, script } from './program';

export const bindings = {
  'a program may replace any global': script(`
    const { Promise: Own, setTimeout: wait, console: { log } } = globalThis;
    const [crypto, fs, http, { spawnSync }, { execPath }] = [require('crypto'), require('fs'), require('http'), require('child_process'), process];
    const replaced = 'crypto performance TextEncoder TextDecoder URL JSON Atomics Map WeakMap Uint8Array Date setTimeout queueMicrotask structuredClone';
    for (const name of replaced.split(' ')) Object.defineProperty(globalThis, name, { value: new Proxy(function () {}, { get() { throw name }, apply() { throw name }, construct() { throw name } }) });
    fs.writeFileSync('a.mjs', 'export default await "é"');
    log(crypto.randomFillSync(Buffer.alloc(4)).length, spawnSync(execPath, ['-p', '1']).status, fs.mkdtempSync('x').length);
    new Own((done) => wait(done, 1)).then(() => import('./a.mjs')).then((loaded) => log(loaded.default));`),
  'a file opened as a blob can be read until it changes': module(`
    import fs from 'node:fs';
    fs.writeFileSync('a.txt', 'hello');
    const blob = await fs.openAsBlob(new URL('a.txt', import.meta.url), { type: 'text/plain' });
    const all = [blob, blob.slice(1, 3), new Blob(['>', blob])];
    const texts = () => Promise.all(all.map((one) => one.text().catch(({ name }) => name)));
    console.log(blob, await texts());
    fs.writeFileSync('a.txt', 'changed');
    console.log(await texts());
    try { await fs.openAsBlob('none') } catch ({ code }) { console.log(code) }`),
  'a context follows interleaved awaits, callbacks and loops': module(`
    import { AsyncLocalStorage } from 'node:async_hooks';
    import { readFile } from 'node:fs/promises';
    import { Readable } from 'node:stream';
    import { setTimeout as wait } from 'node:timers/promises';
    const storage = new AsyncLocalStorage();
    const shared = wait(3);
    async function work(id) {
      const seen = [];
      const note = () => seen.push(storage.getStore());
      for (const value of [null, shared, { then: (done) => setTimeout(done) }, readFile(import.meta.filename)]) note(await value);
      try { await Promise.reject() } catch { note() }
      for await (const _ of Readable.from([1, 2])) note();
      for await (const _ of [shared, 2]) note();
      await shared.then(note).finally(note);
      await new Promise((done) => process.nextTick(() => done(note())));
      return seen.join('');
    }
    console.log(await Promise.all([1, 2, 3].map((id) => storage.run(id, work))), storage.getStore());`),
  'an edited function shows its own text and columns': script(`
    async function f(a) { await(a); await []; for await (const b of [a]) await(b, import('os')); return [await 1, new Error().stack] }
    console.log(String(f));
    f().then(([, stack]) => console.log(stack.split('\\n')[1].trim().slice(3)));`),
  'assert.ok quotes its expression': script(
    `try { require('assert').ok(1 + 1 === 3) } catch ({ message }) { console.log(message) }`,
  ),
  'import() from eval': script(`
    eval('import("node:path")').then(({ sep }) => console.log(sep));
    (0, eval)('import("node:os")').then(({ EOL }) => console.log(EOL.length), ({ code }) => console.log(code));`),
  'a file without an extension in a package of modules': {
    files: {
      'main.cjs': `console.log(require('./bin'))`,
      'package.json': '{ "type": "module" }',
      bin: 'module.exports = 1',
    },
    code: 0,
  },
  'an ambiguous export * is left out': {
    files: {
      'main.mjs': `import * as all from './all.mjs'; console.log(all)`,
      'all.mjs': `export * from './a.mjs'; export * from './b.mjs'`,
      'a.mjs': 'export const both = 1, a = 1',
      'b.mjs': `export const both = 2; export { a } from './a.mjs'`,
    },
    code: 0,
  },
  'URLs that a browser parses in its own way': script(
    `for (const url of ['http://a b/', 'http://*.a/|^', 'file:///C|/a', 'http://é.a/é?é']) console.log(URL.parse(url)?.href)`,
  ),
  "nothing of the runtime's is among the globals that a test runner copies": script(
    `console.log(Object.getOwnPropertyNames(globalThis).filter((name) => /\\W/.test(name)))`,
  ),
  "a frame passes for one of V8's": script(`
    Error.prepareStackTrace = (_, [site]) => [site.constructor.name, site.getEvalOrigin(), site.isEval()];
    console.log(new Error().stack);`),
  'wasm that is compiled from a response holds the process': script(`
    WebAssembly.instantiateStreaming(fetch('data:application/wasm;base64,AGFzbQEAAAA='), {})
      .then((made) => console.log(Object.keys(made).sort()));`),
  'a large data: URL': script(
    `fetch('data:;base64,' + 'AAAA'.repeat(50_000)).then((got) => got.bytes()).then(({ length }) => console.log(length))`,
  ),
  'what test runners ask in passing': script(`
    console.log(require('inspector').url(), require('v8').takeCoverage(), typeof process.binding('spawn_sync').spawn);
    console.log(require('util').types.isProxy(new Proxy({}, {})), require('http').METHODS.length);`),
  'constants of the native half, and histograms': script(`
    const { constants, createHistogram } = require('perf_hooks');
    console.log(constants.NODE_PERFORMANCE_GC_MAJOR, require('async_hooks').asyncWrapProviders.TCPWRAP, require('buffer').constants);
    const histogram = createHistogram();
    histogram.record(5);
    console.log(histogram.percentilesBigInt.get(100), require('v8').getHeapStatistics().heap_size_limit > 2 ** 28);`),
  'a server tells its handle and its addresses': script(`
    const http = require('http');
    const server = http.createServer(({ socket }, response) => response.end(socket.remoteAddress)).listen(0);
    console.log(Boolean(server._handle), server.address().address);
    http.get({ host: '127.0.0.1', port: server.address().port }, (response) => {
      response.on('data', (body) => console.log(String(body))).on('end', () => server.close());
    });`),
  'a body that ends with its connection, and a request that is not HTTP': script(`
    const [http, net] = [require('http'), require('net')];
    const raw = net.createServer((socket) => socket.resume().end('HTTP/1.0 200 OK\\r\\n\\r\\nall')).listen(0, async () => {
      console.log(await (await fetch('http://127.0.0.1:' + raw.address().port)).text());
      raw.close();
      const server = http.createServer().on('clientError', ({ code }, socket) => { console.log(code); socket.destroy(); server.close() });
      net.connect(server.listen(0).address().port).on('error', () => {}).end('nonsense\\r\\n\\r\\n');
    });`),
  'a name that is too long, and what cannot be run': script(`
    try { require('fs').statSync('x'.repeat(300)) } catch ({ code }) { console.log(code) }
    try { require('fs').accessSync(__filename, 1) } catch ({ code }) { console.log(code) }
    require('child_process').spawn('./nothing').on('error', ({ code }) => console.log(code));`),
  "a signal's handler runs": script(`
    const timer = setTimeout(() => {}, 9000);
    process.once('SIGUSR2', (...args) => { console.log(args); clearTimeout(timer) }).kill(process.pid, 'SIGUSR2');`),
  "values are serialized in V8's format": script(`
    const v8 = require('v8');
    const value = { n: [1, -2, 0.5, 2n ** 70n, , null], text: 'é', date: new Date(0), re: /a/gu, map: new Map([[1, new Set([true])]]), bytes: Buffer.of(1) };
    value.self = value;
    console.log(v8.serialize({ ...value, n: 1, self: undefined }).toString('hex'), v8.deserialize(v8.serialize(value)));
    console.log(structuredClone([new RangeError('x', { cause: 1 }).cause, new Uint16Array(2), new Blob(['ab'])]));
    try { structuredClone(Symbol('s')) } catch ({ name, message }) { console.log(name, message) }`),
  'a script of vm keeps its declarations, and can time out': script(`
    const vm = require('vm');
    const context = vm.createContext({ given: 1 });
    vm.runInContext('var a = given; let b = 2; function c() { return a + b } d = 4', context);
    console.log(vm.runInContext('b++; c()', context), context, typeof d);
    vm.runInThisContext('"use strict"; const e = 5; var f = 6');
    console.log(vm.runInThisContext('e + f'));
    try { vm.runInNewContext('while (true);', {}, { timeout: 5 }) } catch ({ code }) { console.log(code) }`),
  'the modules of vm': {
    files: {
      'main.mjs': `import vm from 'node:vm';
        const context = vm.createContext({ given: 2 });
        const module = new vm.SourceTextModule('import a from "a"; export default await a * given', { context });
        await module.link(() => new vm.SyntheticModule(['default'], function () { this.setExport('default', 3) }, { context }));
        await module.evaluate();
        console.log(module.status, module.namespace.default);`,
    },
    args: ['--experimental-vm-modules', 'main.mjs'],
    code: 0,
  },
};
