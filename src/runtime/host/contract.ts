// What every runtime must do behind the port. The checks use no test framework, so that the
// Diagnostics page runs them as the tests do.
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import type { FileUpdate, PortEvent, RunningProcess, Runtime, SpawnRequest } from '../port';

/** How long a check may take, on a slow and busy machine. */
export const PATIENCE_MS = 60_000;

const encode = (text: string): Bytes => new TextEncoder().encode(text);
const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);
const EVERY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte);

function same(actual: unknown, expected: unknown): void {
  const [is, ought] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (is !== ought) throw new Error(`Expected ${ought}, but got ${is}.`);
}

function file(path: string, text: string, mode?: number): FileUpdate {
  return { path, entry: { kind: 'file', bytes: encode(text), mode } };
}

/** Resolves once `check` holds. */
async function until(check: () => unknown): Promise<void> {
  const end = performance.now() + PATIENCE_MS;
  while (!(await check())) {
    if (performance.now() > end) throw new Error('What it waited for never came.');
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

interface Started {
  readonly process: RunningProcess;
  readonly bytes: () => Bytes;
  readonly stdout: () => string;
  readonly result: () => Promise<[code: number, stdout: string, stderr: string]>;
}

function start(runtime: Runtime, argv: string[], request: Partial<SpawnRequest> = {}): Started {
  const chunks = { stdout: new Array<Bytes>(), stderr: new Array<Bytes>() };
  const process = runtime.spawn(
    { argv, cwd: '', env: {}, stdin: new Uint8Array(), ...request },
    {
      onOutput: (stream, bytes) => chunks[stream].push(bytes),
      runShell: () => ({ exit: Promise.resolve(127), kill: () => undefined }),
    },
  );
  const bytes = (): Bytes => concatBytes(chunks.stdout);
  const stdout = (): string => decode(bytes());
  const result: Started['result'] = async () => [
    await process.exit,
    stdout(),
    decode(concatBytes(chunks.stderr)),
  ];
  return { process, bytes, stdout, result };
}

const node = (runtime: Runtime, script: string, request?: Partial<SpawnRequest>): Started =>
  start(runtime, ['node', '-e', `const fs = require('fs'); ${script}`], request);

/** The project as a tree would see it: `start`, with the runtime's changes applied. */
async function afterChanges(
  runtime: Runtime,
  start: FileUpdate[],
): Promise<Record<string, string>> {
  const files = new Map<string, string>();
  for (const { path, entry } of [...start, ...(await runtime.takeChanges())]) {
    if (entry?.kind === 'file') files.set(path, decode(entry.bytes));
    else if (entry) files.set(path, entry.kind === 'symlink' ? `-> ${entry.target}` : '/');
    else for (const each of files.keys()) if (`${each}/`.startsWith(`${path}/`)) files.delete(each);
  }
  return Object.fromEntries([...files].sort(([a], [b]) => (a < b ? -1 : 1)));
}

export const CONTRACT: Record<string, (runtime: Runtime) => Promise<void>> = {
  async 'keeps the streams apart and gives the true exit code'(runtime) {
    const script = "console.log('é€'); console.error('oh'); process.exitCode = 3";
    same(await node(runtime, script).result(), [3, 'é€\n', 'oh\n']);
    same(await node(runtime, "setTimeout(() => { throw new Error('late') })").process.exit, 1);
  },

  async 'exits with 127 for a program that does not exist'(runtime) {
    same(await start(runtime, ['no-such-program']).process.exit, 127);
  },

  async 'passes arguments, variables and the folder as they are'(runtime) {
    const print =
      "console.log(process.argv.slice(2), process.env.A, require('fs').readdirSync('.'))";
    await runtime.sync([file('sub/a.js', print)]);
    const run = start(runtime, ['node', '/project/sub/a.js', 'a b', '$A;'], {
      cwd: 'sub',
      env: { A: '* é' },
    });
    same(await run.result(), [0, "[ 'a b', '$A;' ] * é [ 'a.js' ]\n", '']);
  },

  async 'carries any bytes in and out, and ends the input'(runtime) {
    const run = node(runtime, 'process.stdin.pipe(process.stdout)', { stdin: EVERY_BYTE });
    same(await run.process.exit, 0);
    same([...run.bytes()], [...EVERY_BYTE]);
  },

  async 'streams output, and input to an interactive program'(runtime) {
    const run = node(runtime, 'process.stdin.pipe(process.stdout)', { interactive: true });
    run.process.input?.(encode('one\n'));
    await until(() => run.stdout() === 'one\n');
    run.process.input?.(encode('two'));
    run.process.input?.(null);
    same(await run.result(), [0, 'one\ntwo', '']);
  },

  async 'applies updates in order: files, folders, symlinks and removals'(runtime) {
    await runtime.sync([file('a/b/c', 'old'), file('gone/x', ''), file('turns', 'file')]);
    await runtime.sync([
      file('a/b/c', 'new'),
      { path: 'gone', entry: null },
      { path: 'turns', entry: null },
      { path: 'turns', entry: { kind: 'directory' } },
      { path: 'link', entry: { kind: 'symlink', target: 'a/b/c' } },
    ]);
    const script = `console.log(fs.readdirSync('.').sort().join(), fs.readFileSync('link', 'utf8'), fs.statSync('turns').isDirectory())`;
    same(await node(runtime, script).result(), [0, 'a,link,turns new true\n', '']);
  },

  async 'runs an executable file by its shebang, and a package bin by its name'(runtime) {
    const script = '#!/usr/bin/env node\nconsole.log(process.argv[2])';
    await runtime.sync([file('cli.js', script, 0o755), file('sub/x', '')]);
    same(await start(runtime, ['../../shell/cli.js', 'a']).result(), [0, 'a\n', '']);
    const install = `fs.mkdirSync('node_modules/.bin', { recursive: true }); fs.symlinkSync('../../cli.js', 'node_modules/.bin/tool')`;
    same(await node(runtime, install).process.exit, 0);
    same(await start(runtime, ['tool', 'b'], { cwd: 'sub' }).result(), [0, 'b\n', '']);
  },

  async 'reports all that a program changed by the time it exits'(runtime) {
    const folder = (path: string): FileUpdate => ({ path, entry: { kind: 'directory' } });
    const before = [
      file('edit', '1'),
      file('drop', ''),
      folder('from'),
      file('from/x', 'x'),
      folder('anew'),
      file('anew/old', ''),
    ];
    await runtime.sync(before);
    await runtime.takeChanges();
    const script = `
      fs.writeFileSync('edit', '2'); fs.rmSync('drop'); fs.renameSync('from', 'to');
      fs.renameSync('anew', 'aside'); fs.mkdirSync('anew');
      fs.mkdirSync('made/deep', { recursive: true }); fs.symlinkSync('edit', 'link');
      fs.writeFileSync('brief', ''); fs.rmSync('brief');`;
    same(await node(runtime, script).result(), [0, '', '']);
    same(await afterChanges(runtime, before), {
      anew: '/',
      aside: '/',
      'aside/old': '',
      edit: '2',
      link: '-> edit',
      made: '/',
      'made/deep': '/',
      to: '/',
      'to/x': 'x',
    });
    same(await runtime.takeChanges(), []);
  },

  async 'keeps node_modules out of the changes, and lets it be read and removed'(runtime) {
    const script = `fs.mkdirSync('node_modules/p', { recursive: true }); fs.writeFileSync('node_modules/p/i.js', 'p'); fs.symlinkSync('p', 'node_modules/q')`;
    same(await node(runtime, script).process.exit, 0);
    same(await afterChanges(runtime, []), {});
    const listing = await runtime.readOwned('node_modules');
    const children = listing?.kind === 'directory' ? listing.children : [];
    same(children.map(({ name, kind }) => `${name} ${kind}`).sort(), [
      'p directory',
      'q directory',
    ]);
    const linked = await runtime.readOwned('node_modules/q/i.js');
    same(linked?.kind === 'file' && decode(linked.bytes), 'p');
    same(await runtime.readOwned('node_modules/p/i.js/below'), null);
    await runtime.removeOwned('node_modules');
    same(await runtime.readOwned('node_modules'), null);
  },

  async 'tells of a change while the program still runs'(runtime) {
    let isTold = false;
    const unsubscribe = runtime.onChange(() => (isTold = true));
    const { process } = node(runtime, "fs.writeFileSync('early', ''); setInterval(() => {}, 1000)");
    await until(async () => isTold && 'early' in (await afterChanges(runtime, [])));
    unsubscribe();
    process.kill();
    await process.exit;
  },

  async 'kills a program that spins'(runtime) {
    const run = node(runtime, "fs.writeSync(1, 'up'); while (true) {}");
    await until(() => run.stdout() === 'up');
    run.process.kill();
    same((await run.process.exit) !== 0, true);
  },

  async 'reports a port, serves requests to it, and closes it when its parent is killed'(runtime) {
    const server = `require('http').createServer((request, response) => {
      response.writeHead(201, { 'x-seen': request.method + request.url + request.headers['x-sent'] });
      request.pipe(response);
    }).listen(0, 'localhost')`;
    await runtime.sync([file('server.js', server)]);
    const events: PortEvent[] = [];
    const unsubscribe = runtime.onPort((event) => events.push(event));
    const { process } = node(runtime, "require('child_process').spawn('node', ['server.js'])");
    await until(() => events.length > 0);
    unsubscribe();

    const request = {
      port: events[0]?.port ?? 0,
      method: 'PUT',
      path: '/a?b',
      headers: { 'x-sent': '!' },
      body: EVERY_BYTE,
    };
    const response = await runtime.request?.(request);
    same(response && [response.status, response.headers['x-seen'], [...response.body]], [
      201,
      'PUT/a?b!',
      [...EVERY_BYTE],
    ]);
    process.kill();
    await process.exit;
    await until(async () => (await runtime.request?.(request)) === null);
  },

  async 'can be emptied for the next project'(runtime) {
    await runtime.sync([file('a/b', '')]);
    await node(runtime, "fs.mkdirSync('node_modules'); fs.writeFileSync('c', '')").process.exit;
    await runtime.removeOwned('');
    same(await afterChanges(runtime, []), {});
    same(await node(runtime, "console.log(fs.readdirSync('.'))").result(), [0, '[]\n', '']);
  },
};

/** Runs one check on an empty project. */
export async function checkContract(name: string, runtime: Runtime): Promise<void> {
  const check = CONTRACT[name];
  if (!check) throw new Error(`No check is named "${name}".`);
  await runtime.removeOwned('');
  await runtime.takeChanges();
  await check(runtime);
}
