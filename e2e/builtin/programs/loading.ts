import { module, script } from './program';

export const loading = {
  'an import whose type attribute does not fit': {
    files: {
      'main.mjs': `
        for (const type of ['json', 'css'])
          await import('./other.mjs', { with: { type } }).catch((error) => console.log(error.code));
        await import('./static.mjs');`,
      'static.mjs': `import other from './other.mjs' with { type: 'json' }`,
      'other.mjs': `export default 1`,
    },
    code: 1,
  },
  'what is known of a package follows every change, whoever makes it': script(`
    const fs = require('fs');
    const { execFileSync } = require('child_process');
    const file = __dirname + '/node_modules/a/x.js';
    const look = () => console.log(fs.existsSync(file), fs.statSync(file, { throwIfNoEntry: false })?.size);
    for (const step of [
      "fs.mkdirSync('node_modules/a', { recursive: true })",
      "fs.writeFileSync('node_modules/a/x.js', '1')",
      "fs.appendFileSync('node_modules/a/x.js', '23')",
      "fs.renameSync('node_modules', 'elsewhere')",
      "fs.mkdirSync('node_modules'); fs.symlinkSync('../elsewhere/a', 'node_modules/a')",
      "fs.appendFileSync('elsewhere/a/x.js', '4')",
      "fs.unlinkSync('node_modules/a')",
      "fs.rmdirSync('node_modules'); fs.symlinkSync('elsewhere', 'node_modules')",
      "fs.unlinkSync('elsewhere/a/x.js')",
    ]) {
      execFileSync(process.execPath, ['-e', step]);
      console.log(fs.existsSync(__dirname + '/node_modules/a'));
      look();
    }`),
  'eval, print and their arguments': {
    args: ['-p', 'path.basename("a/b") + process.argv.slice(1)', 'x', 'y'],
    code: 0,
  },
  'a program on the standard input': {
    args: [],
    stdin: 'console.log(require("os").EOL.length)',
    code: 0,
  },
  'module syntax in eval': {
    args: ['--input-type=module', '-e', 'import { sep } from "path"; console.log(await sep)'],
    code: 0,
  },
  'preloads and an env file': {
    files: {
      'a.js': 'console.log("a")',
      'b.mjs': 'console.log(await "b")',
      '.env': 'A="x y" # note\r\nexport B=2\n',
    },
    args: [
      '-r',
      './a.js',
      '--import',
      './b.mjs',
      '--env-file=.env',
      '-p',
      'process.env.A + process.env.B',
    ],
    code: 0,
  },
  'CommonJS: folders, JSON, cycles, the cache, a BOM and a shebang': {
    files: {
      'main.js': `#!/usr/bin/env node
        exports.early = 1;
        console.log(require('./lib'), require('./data'), require.main === module, __filename);
        delete require.cache[require.resolve('./data')];
        console.log(require('./lib').data === require('./data'), this === exports);
        try { require('nothing') } catch (error) { console.log(error.code, error.message) }`,
      'lib/index.js': `\uFEFFmodule.exports = { ...require('../main'), data: require('../data.json') };\r\n`,
      'data.json': '\uFEFF{ "a": 1 }',
    },
    code: 0,
  },
  'exports and imports maps, and a package that names itself': {
    files: {
      'main.mjs': `
        import { createRequire } from 'node:module';
        import dual from 'dual'; import part from 'dual/parts/x'; import own from '#own'; import self from 'me';
        const require = createRequire(import.meta.url);
        console.log(dual, require('dual'), part, own, self, import.meta.resolve('dual'));
        for (const name of ['dual/a.mjs', '#other', './own', 'nothing', './node_modules', 'node:no', 'https://a.invalid'])
          await import(name).catch((error) => console.log(error.code));`,
      'package.json': '{ "name": "me", "exports": "./own.js", "imports": { "#own": "./own.js" } }',
      'own.js': 'module.exports = "own"',
      'node_modules/dual/package.json':
        '{ "exports": { ".": { "import": "./a.mjs", "require": "./b.js" }, "./parts/*": "./p/*.js" } }',
      'node_modules/dual/a.mjs': 'export default "import"',
      'node_modules/dual/b.js': 'module.exports = "require"',
      'node_modules/dual/p/x.js': 'module.exports = "part"',
    },
    code: 0,
  },
  'live bindings, cycles and re-exports': {
    files: {
      'main.mjs': `
        import step, { count, all } from './counter.mjs'
        import * as both from './both.mjs'
        export function hoisted() { return 'hoisted' }
        step()
        console.log(count, { count }, all.count, both.renamed, Object.keys(both), step.name, both.default.name)
        try { count = 1 } catch (error) { console.log(error.name) }`,
      'counter.mjs': `
        import { hoisted } from './main.mjs';
        export * as all from './counter.mjs';
        export let count = 0, { a, b: [c] } = { a: 1, b: [2] };
        export default function () { count += this === undefined ? 1 : 100 }
        console.log(hoisted());`,
      'both.mjs': `export * from './counter.mjs'; export { count as renamed } from './counter.mjs'; export default (() => {})`,
    },
    code: 0,
  },
  'inner names shadow imports': module(`
    import { sep, join } from 'node:path';
    function a(sep) { return sep }
    function b() { { var sep = 'var' } return sep }
    const c = ({ x: [sep] = ['default'] } = {}) => sep;
    class D { sep = sep; static join() { return join\`a\`.length } }
    sep: for (const sep of ['loop']) { console.log(sep); continue sep }
    try { throw 'caught' } catch (sep) { console.log(sep) }
    console.log(a('parameter'), b(), c(), new D(), { sep: 1, [sep]: 2 }.sep, typeof join);`),
  'top-level await holds only what depends on it': {
    files: {
      'main.mjs': `import './slow.mjs'; import './quick.mjs'; console.log('main')`,
      'slow.mjs': `console.log('slow starts'); await new Promise((done) => setTimeout(done, 5)); console.log('slow ends')`,
      'quick.mjs': `console.log('quick')`,
    },
    code: 0,
  },
  'a missing export fails before anything runs': {
    files: {
      'main.mjs': `import { b } from './a.mjs'`,
      'a.mjs': `console.log('ran'); export const a = 1`,
    },
    code: 1,
  },
  'an export that CommonJS computes has no name': {
    files: {
      'main.mjs': `import { a } from './a.js'`,
      'a.js': `module.exports = (() => ({ a: 1 }))()`,
    },
    code: 1,
  },
  'each kind of module loads the other': {
    files: {
      'main.js': `
        console.log(require('./a.mjs').default, require('./untyped.js').b);
        try { require('./waits.mjs') } catch (error) { console.log(error.code) }
        new Function('name', 'return import(name)')('./waits.mjs').then(({ named, data }) => console.log(named, data));`,
      'a.mjs': 'export default import.meta.filename',
      'untyped.js': 'export const b = typeof require',
      'waits.mjs': `export { named } from './c.cjs'; export { default as data } from './d.json' with { type: 'json' }; await 0`,
      'c.cjs': 'exports.named = 3',
      'd.json': '[4]',
    },
    code: 0,
  },
  'stack traces give the path and line': {
    files: {
      'my lib/main.js': `\n\nconsole.log(new Error('x').stack.split('\\n', 2));
        Error.prepareStackTrace = (_, [site]) => [site.getFileName(), site.getLineNumber()];
        console.log(new Error().stack);
        Error.prepareStackTrace = undefined;
        import('../b.mjs');`,
      'b.mjs': `import {\n  sep,\n} from 'path';\nconsole.log(new Error().stack.split('\\n')[1]);`,
    },
    code: 0,
  },
  'a syntax check runs nothing': {
    files: { 'a.mjs': 'console.log(await 1)' },
    args: ['-c', 'a.mjs'],
    code: 0,
  },
  'conditions, given to a child by NODE_OPTIONS': {
    files: {
      'main.js': `require('child_process').spawnSync(process.execPath, ['-p', 'require("#a")'], { env: { NODE_OPTIONS: '-C mine' }, stdio: 'inherit' })`,
      'package.json': '{ "imports": { "#a": { "mine": "./a.js", "default": "./no.js" } } }',
      'a.js': 'module.exports = 1',
    },
    code: 0,
  },
  'loader hooks, which run in a thread of their own': {
    files: {
      'register.mjs': `import { register } from 'node:module'; register('./hooks.mjs', import.meta.url, { data: '!' })`,
      'hooks.mjs': `
        let mark;
        export const initialize = (data) => { mark = globalThis.mark = data };
        export const resolve = (name, context, next) => next(name.replace('~', './'));
        export async function load(url, context, next) {
          if (!url.endsWith('.txt')) return next(url);
          const { source } = await next(url, { format: 'module' });
          return { format: 'module', source: 'export default ' + JSON.stringify(source + mark) };
        }`,
      'main.mjs': `import text from '~a.txt'; import { b } from '~b.cjs'; import { sep } from 'node:path';
        console.log(text, b, sep, globalThis.mark, await import('~no.js').catch((error) => error.code))`,
      'a.txt': 'text',
      'b.cjs': 'exports.b = require.main',
    },
    args: ['--import', './register.mjs', 'main.mjs'],
    code: 0,
  },
  'a loader hook that cannot load': module(
    `import { register } from 'node:module'; register('./no.mjs', import.meta.url)`,
    1,
  ),
  'require hooks': script(`
    const Module = require('module');
    require('fs').writeFileSync('a.txt', 'hello');
    require.extensions['.txt'] = (module, path) => module._compile('exports.path = __filename', path);
    const load = Module._load;
    Module._load = (name, ...rest) => (name === 'fake' ? 'faked' : load(name, ...rest));
    console.log(require('./a'), require('fake'));`),
  'node --watch, which restarts for a loaded file and outlives a failure': {
    files: {
      'main.js': `const { writeFileSync } = require('fs');
        const child = require('child_process').spawn(process.execPath, ['--watch', 'app.mjs', 'x'], { timeout: 20000 });
        const write = (text) => () => writeFileSync('lib.cjs', text);
        const steps = {
          'one x': write('throw new Error("broken")'),
          "Failed running 'app.mjs x'": write('exports.word = "two"'),
          "Completed running 'app.mjs x'": () => child.kill(),
        };
        require('readline').createInterface({ input: child.stdout }).on('line', (line) => {
          console.log(line);
          const step = steps[line.split('. Waiting')[0]];
          if (step) setTimeout(step, 500);
        });
        child.stderr.resume();
        child.on('exit', console.log);`,
      'app.mjs': `import { writeFileSync } from 'node:fs'; import lib from './lib.cjs';
        writeFileSync('data.json', String(Math.random()));
        console.log(lib.word, process.argv[2]);`,
      'lib.cjs': 'exports.word = "one"; setInterval(() => {}, 1000)',
    },
    code: 0,
  },
  'no global of a browser shows': script(
    `console.log(typeof window, typeof self, typeof importScripts, typeof postMessage, typeof XMLHttpRequest, String(process))`,
  ),
};
