// What every runtime must do behind the port. The checks use no test framework, so that the
// Diagnostics page runs them as the tests do.
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { absolutePathOf, PROJECT_ROOT, projectPathOf } from '../../fs/paths';
import type {
  FileUpdate,
  Mount,
  PortEvent,
  ProcessHost,
  RunningProcess,
  Runtime,
  SpawnRequest,
} from '../port';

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
  return { path: absolutePathOf(path), entry: { kind: 'file', bytes: encode(text), mode } };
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

function start(
  mount: Mount,
  argv: string[],
  request: Partial<SpawnRequest> = {},
  host: Partial<ProcessHost> = {},
): Started {
  const chunks = { stdout: new Array<Bytes>(), stderr: new Array<Bytes>() };
  const process = mount.spawn(
    { group: 1, argv, cwd: PROJECT_ROOT, env: {}, stdin: new Uint8Array(), ...request },
    {
      onOutput: (stream, bytes) => chunks[stream].push(bytes),
      runShell: () => ({ exit: Promise.resolve(127), kill: () => undefined }),
      ...host,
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

const node = (
  mount: Mount,
  script: string,
  request?: Partial<SpawnRequest>,
  host?: Partial<ProcessHost>,
): Started => start(mount, ['node', '-e', `const fs = require('fs'); ${script}`], request, host);

/** The project as a tree would see it: `start`, with a group's changes applied. */
async function afterChanges(
  mount: Mount,
  start: FileUpdate[],
  group = 1,
): Promise<Record<string, string>> {
  const files = new Map<string, string>();
  for (const update of [...start, ...(await mount.takeChanges(group)).changes]) {
    const { entry } = update;
    const path = projectPathOf(update.path) ?? update.path;
    if (entry?.kind === 'file') files.set(path, decode(entry.bytes));
    else if (entry) files.set(path, entry.kind === 'symlink' ? `-> ${entry.target}` : '/');
    else for (const each of files.keys()) if (`${each}/`.startsWith(`${path}/`)) files.delete(each);
  }
  return Object.fromEntries([...files].sort(([a], [b]) => (a < b ? -1 : 1)));
}

export const CONTRACT: Record<string, (mount: Mount, runtime: Runtime) => Promise<void>> = {
  async 'keeps the streams apart and gives the true exit code'(mount) {
    const script = "console.log('é€'); console.error('oh'); process.exitCode = 3";
    same(await node(mount, script).result(), [3, 'é€\n', 'oh\n']);
    same(await node(mount, "setTimeout(() => { throw new Error('late') })").process.exit, 1);
  },

  async 'exits with 127 for a program that does not exist'(mount) {
    same(await start(mount, ['no-such-program']).process.exit, 127);
  },

  async 'passes arguments, variables and the folder as they are'(mount) {
    const print =
      "console.log(process.argv.slice(2), process.env.A, require('fs').readdirSync('.'))";
    await mount.sync([file('sub/a.js', print)]);
    const run = start(mount, ['node', '/project/sub/a.js', 'a b', '$A;'], {
      cwd: '/project/sub',
      env: { A: '* é' },
    });
    same(await run.result(), [0, "[ 'a b', '$A;' ] * é [ 'a.js' ]\n", '']);
  },

  async 'carries any bytes in and out, and ends the input'(mount) {
    const run = node(mount, 'process.stdin.pipe(process.stdout)', { stdin: EVERY_BYTE });
    same(await run.process.exit, 0);
    same([...run.bytes()], [...EVERY_BYTE]);
  },

  async 'streams output, and input to an interactive program'(mount) {
    const run = node(mount, 'process.stdin.pipe(process.stdout)', { interactive: true });
    run.process.input?.(encode('one\n'));
    await until(() => run.stdout() === 'one\n');
    run.process.input?.(encode('two'));
    run.process.input?.(null);
    same(await run.result(), [0, 'one\ntwo', '']);
  },

  async 'applies updates in order: files, folders, symlinks and removals'(mount) {
    await mount.sync([file('a/b/c', 'old'), file('gone/x', ''), file('turns', 'file')]);
    await mount.sync([
      file('a/b/c', 'new'),
      { path: '/project/gone', entry: null },
      { path: '/project/turns', entry: null },
      { path: '/project/turns', entry: { kind: 'directory' } },
      { path: '/project/link', entry: { kind: 'symlink', target: 'a/b/c' } },
    ]);
    const script = `console.log(fs.readdirSync('.').sort().join(), fs.readFileSync('link', 'utf8'), fs.statSync('turns').isDirectory())`;
    same(await node(mount, script).result(), [0, 'a,link,turns new true\n', '']);
  },

  async 'runs an executable file by its shebang, and a package bin by its name'(mount) {
    const script = '#!/usr/bin/env node\nconsole.log(process.argv[2])';
    await mount.sync([file('cli.js', script, 0o755), file('sub/x', '')]);
    same(await start(mount, ['./cli.js', 'a']).result(), [0, 'a\n', '']);
    const install = `fs.mkdirSync('node_modules/.bin', { recursive: true }); fs.symlinkSync('../../cli.js', 'node_modules/.bin/tool')`;
    same(await node(mount, install).process.exit, 0);
    same(await start(mount, ['tool', 'b'], { cwd: '/project/sub' }).result(), [0, 'b\n', '']);
  },

  async 'reports all that a program changed by the time it exits'(mount) {
    const folder = (path: string): FileUpdate => ({
      path: absolutePathOf(path),
      entry: { kind: 'directory' },
    });
    const before = [
      file('edit', '1'),
      file('drop', ''),
      folder('from'),
      file('from/x', 'x'),
      folder('anew'),
      file('anew/old', ''),
    ];
    await mount.sync(before);
    await mount.takeChanges(1);
    const script = `
      fs.writeFileSync('edit', '2'); fs.rmSync('drop'); fs.renameSync('from', 'to');
      fs.renameSync('anew', 'aside'); fs.mkdirSync('anew');
      fs.mkdirSync('made/deep', { recursive: true }); fs.symlinkSync('edit', 'link');
      fs.writeFileSync('brief', ''); fs.rmSync('brief');`;
    same(await node(mount, script).result(), [0, '', '']);
    same(await afterChanges(mount, before), {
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
    same((await mount.takeChanges(1)).changes, []);
  },

  async 'keeps node_modules out of the changes, and lets it be read and removed'(mount) {
    const script = `fs.mkdirSync('node_modules/p', { recursive: true }); fs.writeFileSync('node_modules/p/i.js', 'p'); fs.symlinkSync('p', 'node_modules/q')`;
    same(await node(mount, script).process.exit, 0);
    same(await afterChanges(mount, []), {});
    const listing = await mount.readOwned('/project/node_modules');
    const children = listing?.kind === 'directory' ? listing.children : [];
    same(children.map(({ name, kind }) => `${name} ${kind}`).sort(), [
      'p directory',
      'q directory',
    ]);
    const linked = await mount.readOwned('/project/node_modules/q/i.js');
    same(linked?.kind === 'file' && decode(linked.bytes), 'p');
    same(await mount.readOwned('/project/node_modules/p/i.js/below'), null);
    await mount.removeOwned('/project/node_modules');
    same(await mount.readOwned('/project/node_modules'), null);
  },

  async 'tells of a change while the program still runs'(mount) {
    let isTold = false;
    const script = "fs.writeFileSync('early', ''); setInterval(() => {}, 1000)";
    const { process } = node(mount, script, {}, { onChange: () => (isTold = true) });
    await until(async () => isTold && 'early' in (await afterChanges(mount, [])));
    process.kill();
    await process.exit;
  },

  async 'kills a program that spins'(mount) {
    const run = node(mount, "fs.writeSync(1, 'up'); while (true) {}");
    await until(() => run.stdout() === 'up');
    run.process.kill();
    same((await run.process.exit) !== 0, true);
  },

  async 'reports a port, serves requests to it, and closes it when its parent is killed'(
    mount,
    runtime,
  ) {
    const server = `require('http').createServer((request, response) => {
      response.writeHead(201, { 'x-seen': request.method + request.url + request.headers['x-sent'] });
      request.pipe(response);
    }).listen(0, 'localhost')`;
    await mount.sync([file('server.js', server)]);
    const events: PortEvent[] = [];
    const onPort = (event: PortEvent): void => void events.push(event);
    const unsubscribe = runtime.onPort(onPort);
    const parent = "require('child_process').spawn('node', ['server.js'])";
    const { process } = node(mount, parent, {}, { onPort });
    await until(() => events.length === 2);
    same(events[0], events[1]);
    unsubscribe();

    const request = {
      port: events[0]?.port ?? 0,
      method: 'PUT',
      path: '/a?b',
      headers: { 'x-sent': '!' },
      body: EVERY_BYTE,
    };
    const response = await mount.request(request);
    same(response && [response.status, response.headers['x-seen'], [...response.body]], [
      201,
      'PUT/a?b!',
      [...EVERY_BYTE],
    ]);
    process.kill();
    await process.exit;
    await until(async () => (await runtime.request(request)) === null);
  },

  async 'shares /tmp both ways, and runs a program there'(mount) {
    const script = "require('fs').writeFileSync(require('os').tmpdir() + '/out', 'made')";
    await mount.sync([{ ...file('', script), path: '/tmp/in/a.js' }]);
    await mount.takeChanges(1);
    same(await start(mount, ['node', '/tmp/in/a.js'], { cwd: '/tmp/in' }).result(), [0, '', '']);
    same(await afterChanges(mount, []), { '/tmp/out': 'made' });
  },

  async 'ends the programs of a mount that is closed, and leaves nothing for the next'(
    mount,
    runtime,
  ) {
    await mount.sync([file('a/b', '')]);
    const script = `fs.mkdirSync('node_modules');
      setInterval(() => { fs.writeFileSync('c', ''); console.log('up'); }, 5)`;
    const run = node(mount, script);
    await until(run.stdout);
    await mount.close();
    same((await run.process.exit) !== 0, true);
    const next = await runtime.mount([]);
    same(await node(next, "console.log(fs.readdirSync('.'))").result(), [0, '[]\n', '']);
    same(await afterChanges(next, []), {});
  },

  async 'if it forks, tells groups apart and overwrites no change before it is taken'(mount) {
    if (!mount.fork) return;
    await node(mount, "fs.writeFileSync('one', '1')").result();
    await node(mount, "fs.writeFileSync('two', '2')", { group: 2 }).result();
    same((await mount.sync([file('one', 'other')])).passedOver, ['/project/one']);
    same(await afterChanges(mount, [], 2), { two: '2' });
    same(await afterChanges(mount, [], 1), { one: '1' });
  },

  async 'if it forks, keeps a fork’s packages and ports its own until it lands'(mount, runtime) {
    const install = (text: string): string =>
      `fs.mkdirSync('node_modules', { recursive: true }); fs.appendFileSync('node_modules/p', '${text}');`;
    async function installed(on: Mount): Promise<unknown> {
      const entry = await on.readOwned('/project/node_modules/p');
      return entry?.kind === 'file' && decode(entry.bytes);
    }
    const serve = (text: string): string => `${install(text)}
      require('http').createServer((_, response) => response.end('${text}')).listen(3000, () => console.log('up'))`;
    const request = { port: 3000, method: 'GET', path: '/', headers: {}, body: new Uint8Array() };
    const served = async (on: Pick<Mount, 'request'>): Promise<unknown> =>
      decode((await on.request(request))?.body ?? encode('nothing'));

    if (!mount.fork) return;
    const first = node(mount, serve('a'));
    await until(first.stdout);
    const fork = await mount.fork({});
    same(await served(fork), 'nothing');
    await until(node(fork, serve('b'), { group: 2 }).stdout);
    same([await served(mount), await installed(mount)], ['a', 'a']);
    same([await served(fork), await installed(fork)], ['b', 'ab']);

    same(await served(runtime), 'a');
    await fork.preview();
    same(await served(runtime), 'b');

    first.process.kill();
    await fork.land();
    await mount.adopt(2);
    await fork.close();
    same([await served(runtime), await installed(mount)], ['b', 'ab']);
  },
};

/** Runs one check on an empty mount. */
export async function checkContract(name: string, runtime: Runtime): Promise<void> {
  const check = CONTRACT[name];
  if (!check) throw new Error(`No check is named "${name}".`);
  await check(await runtime.mount([]), runtime);
}
