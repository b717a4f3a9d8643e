// What the built-in runtime does that cannot be compared with Node, and how it owns up to what it lacks.
import { execFileSync } from 'node:child_process';
import { expect, test } from '@playwright/test';
import { referenceNode } from '../../build/reference-node';
import { useRuntime } from './runtime';

const runtime = useRuntime();

test('TypeScript files run directly, and their stack traces keep their lines', async () => {
  const argv = ['node', '--experimental-transform-types', 'main.ts'];
  const { code, stdout, stderr } = await runtime.run(argv, {
    'main.ts': `import { Level, type Named } from './level.ts';
      interface Unused {
        a: 1;
      }
      const named: Named = { name: Level[Level.High] };
      console.log(named.name);
      throw new Error('here');`,
    'level.ts': 'export enum Level { Low, High }\nexport type Named = { name: string };',
  });
  expect({ code, stdout }).toEqual({ code: 1, stdout: 'High\n' });
  expect(stderr).toContain('/project/main.ts:7:');
});

test('a syntax error shows its file and line', async () => {
  const { stderr } = await runtime.run(['node', 'a.js'], { 'a.js': '\nlet x = ;' });
  expect(stderr).toContain('/project/a.js:2\nlet x = ;\n        ^\n\nSyntaxError');
});

for (const [source, message] of [
  ['require("dgram").createSocket("udp4")', 'UDP is not available'],
  [
    's = new inspector.Session(); s.connect(); s.post("Debugger.enable")',
    'Debugger.enable is not available',
  ],
  ['require("v8").writeHeapSnapshot()', 'A heap snapshot is not available'],
  ['require("./addon.node")', '/project/addon.node is a native addon'],
  ['require("http2").createServer().listen(0)', 'HTTP/2 is not available'],
  ['require("/usr/bin/git")', 'SyntaxError'],
  ['fs.linkSync("addon.node", "link")', 'EPERM'],
]) {
  test(`${source} fails, and says why`, async () => {
    const { code, stderr } = await runtime.run(['node', '-e', source], { 'addon.node': '' });
    expect(code).toBe(1);
    expect(stderr).toContain(message);
  });
}

test("a program that asks for the engine's coverage goes on without, and says so", async () => {
  const source = `s = new inspector.Session(); s.connect(); s.post('Profiler.startPreciseCoverage');
    s.post('Profiler.takePreciseCoverage', (_, { result }) => console.log(result))`;
  expect(await runtime.run(['node', '-e', source])).toEqual({
    code: 0,
    stdout: '[]\n',
    stderr: expect.stringMatching(/^sandlark: not checked: coverage/),
  });
});

test("each function of Node's modules can be imported", async () => {
  const list = `JSON.stringify(require('module').builtinModules.flatMap((name) =>
    Object.entries(Object.getOwnPropertyDescriptors(require(name)))
      .filter(([key, { value }]) => /^[a-z]/i.test(key) && typeof value === 'function')
      .map(([key]) => [name, key])))`;
  const wanted = execFileSync(referenceNode(), ['--no-warnings', '-p', list], { encoding: 'utf8' });
  expect(JSON.parse(wanted).length).toBeGreaterThan(800);
  const check = `JSON.parse(fs.readFileSync(0)).filter(([name, key]) => !(key in require(name))).join(' ')`;
  expect(await runtime.run(['node', '--no-warnings', '-p', check], {}, wanted)).toEqual({
    code: 0,
    stdout: '\n',
    stderr: '',
  });
});

test("a fault of the runtime's in a child fails the whole command, whatever the parent does", async () => {
  const { code, stderr } = await runtime.run(['node', 'parent.js'], {
    'parent.js': `require('child_process').spawnSync(process.execPath, ['child.js']); process.exit(0)`,
    // Node's own binding aborts on such a call.
    'child.js': `process.on('uncaughtException', () => {}); process.binding('spawn_sync').spawn({ file: 'node' })`,
  });
  expect(code).toBe(70);
  expect(stderr).toMatch(/^sandlark: runtime fault: TypeError/);
});

test("a child's output, exit and close come in Node's order, every time @extended", async () => {
  const source = `
    const orders = new Set();
    async function once() {
      const child = child_process.spawn('node', ['-e', 'console.log(1); console.error(2); throw 3']);
      const order = new Set();
      for (const name of ['stdout', 'stderr']) child[name].on('data', () => order.delete('data') + order.add('data'));
      child.on('exit', (code) => order.add('exit ' + code));
      await events.once(child, 'close');
      const error = await new Promise((done) => child.stdin.on('error', () => {}).write('late', done));
      orders.add([...order, child.stdout.readableEnded, error.code].join());
    }
    (async () => {
      for (let round = 0; round < 10; round++) await Promise.all([once(), once(), once()]);
      console.log(...orders);
    })();`;
  expect(await runtime.run(['node', '-e', source])).toEqual({
    code: 0,
    stdout: 'data,exit 1,true,ERR_STREAM_DESTROYED\n',
    stderr: '',
  });
});

test('an unknown program exits with 127, and says what there is', async () => {
  const { code, stderr } = await runtime.run(['ruby']);
  expect(code).toBe(127);
  expect(stderr).toMatch(/^ruby: command not found\. .*node, npm/);
});
