import { module, script } from './program';

export const endings = {
  'a check of the standard input does not run it': {
    args: ['-c'],
    stdin: `console.log('ran')`,
    code: 0,
  },
  'a check of a broken standard input': { args: ['-c'], stdin: `let let`, code: 1 },
  'a check together with -e': { args: ['-c', '-e', '0'], code: 9 },
  'the test runner together with -e': { args: ['--test', '-e', '0'], code: 9 },
  '--run with a script that is not there': {
    files: { 'package.json': '{}' },
    args: ['--run', 'test'],
    code: 1,
  },
  'a variable that stands for an option': script(
    `
    const env = { NODE_PENDING_DEPRECATION: '1' };
    const { status } = require('child_process').spawnSync(process.execPath, ['--throw-deprecation', '-e', 'process.binding("fs")'], { env });
    process.exitCode = status + 2`,
    3,
  ),
  "the list of the engine's flags": script(
    `console.log(String(require('child_process').execFileSync(process.execPath, ['--v8-options'])).includes('  --stack-size'))`,
  ),
  'exitCode is the exit code': script(`process.exitCode = 3`, 3),
  'exit ends the program at once': script(
    `try { process.exit(4) } finally { console.log('late') }`,
    4,
  ),
  'an exit code is taken modulo 256': script(`process.exit(258)`, 2),
  'an exit listener can change the code': script(
    `process.on('exit', (code) => { console.log(code); process.exitCode = 5 })`,
    5,
  ),
  'a throw in an exit listener': script(`process.on('exit', () => { throw new Error('x') })`, 1),
  'a throw in a timer': script(
    `setTimeout(() => { throw new Error('x') }, 5); setTimeout(console.log, 500, 'late')`,
    1,
  ),
  'a throw in a microtask': script(`queueMicrotask(() => { throw new Error('x') })`, 1),
  'a throw in an fs callback': script(`require('fs').stat('.', () => { throw 1 })`, 1),
  'a throw in an abort listener': script(
    `const c = new AbortController(); c.signal.onabort = () => { throw 1 }; c.abort()`,
    1,
  ),
  'an error event with no listener': script(
    `new (require('events'))().emit('error', new Error('x'))`,
    1,
  ),
  'an unhandled rejection': script(`Promise.reject(7)`, 1),
  'an unhandled rejection, before a later exit(0)': script(
    `Promise.reject(new Error()); setImmediate(() => process.exit(0))`,
    1,
  ),
  'a rejection in the last timer': script(
    `setTimeout(async () => { await 0; throw new Error() }, 5)`,
    1,
  ),
  'a rejection in beforeExit': script(
    `process.once('beforeExit', async () => { await 0; throw new Error() })`,
    1,
  ),
  'a rejection that is handled in time': script(
    `const p = Promise.reject(1); process.nextTick(() => p.catch(console.log))`,
  ),
  'handlers of uncaught errors': script(`
    process.on('uncaughtException', (error, origin) => console.log(error.message, origin));
    setTimeout(() => Promise.reject(new Error('b')));
    throw new Error('a');`),
  'a handler that throws': script(`process.on('uncaughtException', () => { throw 2 }); throw 1`, 7),
  'beforeExit can go on': script(`
    let left = 2;
    process.on('beforeExit', () => { console.log(left); if (left--) setTimeout(() => {}, 1) });`),
  'an unreferenced timer holds nothing': script(`setInterval(() => process.exit(9), 5000).unref()`),
  'a promise that never settles holds nothing': script(
    `new Promise(() => {}).then(() => process.exit(9))`,
  ),
  'a top-level await that never settles': module(`await new Promise(() => {})`, 13),
  'a top-level await that rejects': module(`await new Promise((_, no) => setTimeout(no, 5))`, 1),
  'work done by the browser holds the process': script(
    `(async () => {
      console.log(await new Blob(['a']).text(), await new Response('[1]').json());
      await WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
      const zipped = new Blob(['b']).stream().pipeThrough(new CompressionStream('gzip'));
      for await (const chunk of zipped.pipeThrough(new DecompressionStream('gzip'))) console.log(chunk);
      await crypto.subtle.digest('SHA-256', new Uint8Array());
      process.exitCode = 6;
    })()`,
    6,
  ),
  'a broadcast channel holds the process': script(
    `
    const channel = new BroadcastChannel('c');
    channel.onmessage = ({ data }) => { process.exitCode = data; channel.close() };
    setTimeout(() => new BroadcastChannel('c').unref().postMessage(5), 20).unref();`,
    5,
  ),
  'what holds the process can be listed': script(`
    setTimeout(() => {}, 1); setTimeout(() => {}, 1).unref(); setImmediate(() => {});
    console.log(process.getActiveResourcesInfo().filter((kind) => /Timeout|Immediate/.test(kind)));`),
  'a syntax error': script(`console.log('early'); let 1`, 1),
  'a stack overflow': script(`const f = () => f() + 1; f()`, 1),
  'a missing script': { args: ['nothing.js'], code: 1 },
  'an unknown option': { args: ['--nonsense'], code: 9 },
  'ticks, promises, immediates and timers run in order': script(`
    const log = console.log;
    require('fs').readFile(__filename, () => {
      setTimeout(() => log('timer'));
      setImmediate(() => { log('immediate 1'); process.nextTick(log, 'tick 3'); Promise.resolve('promise 3').then(log) });
      setImmediate(log, 'immediate 2');
      Promise.resolve().then(() => { process.nextTick(log, 'tick 2'); log('promise 1') }).then(() => log('promise 2'));
      process.nextTick(log, 'tick 1');
    });`),
  'timers repeat, refresh and clear': module(`
    import { setTimeout as wait } from 'node:timers/promises';
    let count = 0;
    await new Promise((done) => setInterval(function () { if (++count === 3) done(clearInterval(this)) }, 1));
    clearTimeout(Number(setTimeout(() => console.log('cleared'), 1)));
    const once = setTimeout(() => count++ === 3 && once.refresh(), 1);
    process.on('exit', () => console.log(count));
    await wait(9000, 0, { signal: AbortSignal.timeout(5) }).catch((error) => console.log(error.code));`),
};
