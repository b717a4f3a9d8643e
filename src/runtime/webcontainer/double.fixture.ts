// Stands in for the vendor's service, with this machine's Node in a temporary folder. It offers only
// the documented API, with each quirk that is documented or not ruled out.
import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { lstatSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Container } from './container';

const WATCH_INTERVAL_MS = 15;
const CHUNK_BYTES = 13;

/** Loaded into every Node process, to report its servers as the service does. */
const PORT_REPORTER = `
const { Server } = require('net');
const { listen } = Server.prototype;
Server.prototype.listen = function (...args) {
  this.once('listening', () => require('fs').appendFileSync(__dirname + '/ports', this.address().port + ' '));
  return listen.apply(this, args);
};`;

const untilTornDown = (code: string) => `
const { kill } = process;
process.kill = (pid, signal) => {
  if (require('fs').existsSync(__dirname)) { ${code} }
  return kill(pid, signal);
};`;

/** Ways in which the service is reported to go wrong. Each is loaded into every Node process. */
const FAULTS = {
  'a kill ends nothing': untilTornDown('return true;'),
  'a kill spares children': untilTornDown('pid = Math.abs(pid);'),
  'every exit code is 0': `process.on('exit', () => process.reallyExit(0));`,
  'an uncaught error exits with 0': `process.on('uncaughtException', () => process.exit(0));`,
};

/** Errors cross a frame, which keeps their message but not their code. */
const crossing =
  (call) =>
  (...args) =>
    call(...args).catch((error) => Promise.reject(new Error(error.message)));

function scan(root: string, folder = '', found = new Map<string, string>()) {
  try {
    for (const name of readdirSync(join(root, folder))) {
      const path = join(folder, name);
      const status = lstatSync(join(root, path), { bigint: true, throwIfNoEntry: false });
      if (!status) continue;
      const time = status.isDirectory() ? '' : `${status.mtimeNs} ${status.size}`;
      found.set(path, `${status.ino} ${time}`);
      if (status.isDirectory()) scan(root, path, found);
    }
  } catch {
    // The folder went as it was read.
  }
  return found;
}

export async function bootDouble({ watches = true, fault = '' } = {}) {
  const home = realpathSync(await fs.mkdtemp(join(tmpdir(), 'sandlark-double-')));
  const workdir = join(home, 'work');
  await fs.mkdir(workdir);
  await fs.writeFile(join(home, 'ports'), '');
  await fs.writeFile(join(home, 'report-ports.cjs'), PORT_REPORTER + (FAULTS[fault] ?? ''));
  const at = (path: string) => join(workdir, path);
  const events = new EventEmitter();
  const children = new Set<ReturnType<typeof spawn>>();

  let portsSeen = 0;
  let before = scan(workdir);
  const poll = setInterval(() => {
    const ports = readFileSync(join(home, 'ports'), 'utf8').split(' ').slice(0, -1);
    for (const port of ports.slice(portsSeen)) {
      events.emit('port', Number(port), 'open', `http://localhost:${port}`);
    }
    portsSeen = ports.length;

    // A marker is reported after all that was written before it, as real events are ordered.
    const markers = scan(workdir, '.sandlark');
    const after = scan(workdir, 'project', new Map([['project', before.get('project') ?? '']]));
    scan(workdir, 'tmp', after.set('tmp', before.get('tmp') ?? ''));
    for (const [path, state] of markers) after.set(path, state);
    for (const path of new Set([...before.keys(), ...after.keys()])) {
      if (before.get(path) === after.get(path)) continue;
      // Nothing is said of what a folder took along when it came or went.
      if (dirname(path) !== '.sandlark' && before.get(dirname(path)) !== after.get(dirname(path)))
        continue;
      events.emit('file', before.has(path) && after.has(path) ? 'change' : 'rename', path);
    }
    before = after;
  }, WATCH_INTERVAL_MS);

  const container = {
    workdir,
    fs: {
      readFile: crossing(async (path) => new Uint8Array(await fs.readFile(at(path)))),
      writeFile: crossing((path, data) => fs.writeFile(at(path), data)),
      mkdir: crossing((path, options) => fs.mkdir(at(path), options)),
      rm: crossing((path, options) => fs.rm(at(path), options)),
      readdir: crossing(async (path, options) => {
        const entries = await fs.readdir(at(path), { withFileTypes: true });
        return entries.map((entry) =>
          options?.withFileTypes
            ? {
                name: entry.name,
                isFile: () => entry.isFile(),
                isDirectory: () => entry.isDirectory(),
              }
            : entry.name,
        );
      }),
      watch(_path, _options, listener) {
        if (watches) events.on('file', listener);
        return { close: () => events.off('file', listener) };
      },
    },

    mount: crossing(async (tree, { mountPoint }) => {
      for (const [name, { file }] of Object.entries(tree)) {
        await fs.symlink(file.symlink, at(join(mountPoint, name)));
      }
    }),

    /** One terminal for both streams, which echoes, colours, ends lines in CRLF and never closes. */
    async spawn(command, args) {
      const env = {
        PATH: process.env.PATH,
        HOME: home,
        NODE_OPTIONS: `--require ${join(home, 'report-ports.cjs')}`,
        npm_config_update_notifier: 'false',
      };
      const child = spawn(command, args, { cwd: workdir, env });
      children.add(child);
      let screen: ReadableStreamDefaultController<string>;
      const output = new ReadableStream({ start: (controller) => void (screen = controller) });
      const show = (data: Buffer) => {
        // Chunks end anywhere, also in the middle of a line.
        for (const chunk of [data.subarray(0, CHUNK_BYTES), data.subarray(CHUNK_BYTES)]) {
          const text = chunk.toString();
          screen.enqueue(text.replaceAll('\n', '\x1b[0m\r\n'));
        }
      };
      child.stdout.on('data', show);
      child.stderr.on('data', show);
      child.stdin.on('error', () => {});
      const write = (text: string) => {
        show(Buffer.from(text));
        child.stdin.write(text);
      };
      return {
        output,
        input: new WritableStream({ write }),
        exit: new Promise((resolve) => child.on('exit', (code) => resolve(code ?? 0))),
        kill: () => child.kill('SIGKILL'),
      };
    },

    on(event, listener) {
      events.on(event, listener);
      return () => events.off(event, listener);
    },

    teardown() {
      clearInterval(poll);
      // The service takes its processes along. Here each launcher is told to end its own.
      rmSync(home, { recursive: true, force: true, maxRetries: 3 });
      for (const child of children) child.stdin.end('kill\n');
    },
  };

  return {
    container: container as unknown as Container,
    crash: (message: string) => events.emit('error', { message }),
  };
}
