// Runs inside the container, for what its API cannot do. The API gives a process one terminal, which
// merges its streams, mangles bytes and never ends its input. So this starts the program on pipes,
// and speaks to the page in frames of base64, `<sandlark:kind:data>`, which a terminal leaves whole.
import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { constants } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** @typedef {import('./launch').Task} Task */

/** How long to wait for output after an exit, since a child left behind may hold the pipes open. */
const DRAIN_MS = 500;

/** @param {'stdout' | 'stderr' | 'exit'} kind @param {Buffer | string} data */
function send(kind, data) {
  process.stdout.write(`<sandlark:${kind}:${Buffer.from(data).toString('base64')}>\n`);
}

/** @param {number} code */
function finish(code) {
  send('exit', String(code));
  process.stdout.write('', () => process.exit(0));
}

/** @param {Extract<Task, { type: 'run' }>} task @param {Buffer} input */
function run({ argv: [name = '', ...args], cwd, env, interactive, modes }, input) {
  for (const [path, mode] of modes) if (existsSync(path)) chmodSync(path, mode);
  const folders = cwd.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
  const bins = folders.reverse().map((folder) => join(folder, 'node_modules/.bin'));
  const PATH = [...bins, process.env.PATH, env.PATH].join(':');
  const child = spawn(name, args, { cwd, env: { ...process.env, ...env, PATH }, detached: true });

  child.stdout.on('data', (/** @type {Buffer} */ data) => send('stdout', data));
  child.stderr.on('data', (/** @type {Buffer} */ data) => send('stderr', data));
  child.on('error', (/** @type {NodeJS.ErrnoException} */ error) => {
    const isMissing = error.code === 'ENOENT';
    send('stderr', `${name}: ${isMissing ? 'command not found' : error.message}\n`);
    finish(isMissing ? 127 : 126);
  });
  let isKilled = false;
  child.on('exit', (code, signal) => {
    const done = () => finish(signal ? 128 + constants.signals[signal] : (code ?? 1));
    child.on('close', done);
    // A kill is confirmed only once all that share the program's pipes are gone.
    setTimeout(() => isKilled || done(), DRAIN_MS);
  });

  // A program need not read its input.
  child.stdin.on('error', () => undefined);
  child.stdin.write(input);
  if (!interactive) child.stdin.end();
  createInterface({ input: process.stdin, terminal: false }).on('line', (line) => {
    if (line === 'end') child.stdin.end();
    else if (line.startsWith('input ')) child.stdin.write(Buffer.from(line.slice(6), 'base64'));
    else if (line === 'kill') {
      isKilled = true;
      killWithChildren(child);
    }
  });
}

/** @param {import('node:child_process').ChildProcess} child */
function killWithChildren(child) {
  try {
    process.kill(-Number(child.pid), 'SIGKILL');
  } catch {
    child.kill('SIGKILL');
  }
}

/**
 * The response's head goes to `stderr`, and its body to `stdout`.
 *
 * @param {Extract<Task, { type: 'request' }>} task @param {Buffer} body
 */
function ask({ port, method, path, headers }, body) {
  const outgoing = request({ host: 'localhost', port, method, path, headers }, (response) => {
    const { statusCode: status, statusMessage: statusText } = response;
    const joined = Object.entries(response.headers).map(([name, value]) => [name, String(value)]);
    send('stderr', JSON.stringify({ status, statusText, headers: Object.fromEntries(joined) }));
    response.on('data', (/** @type {Buffer} */ data) => send('stdout', data));
    response.on('close', () => finish(response.complete ? 0 : 1));
  });
  outgoing.on('error', () => finish(1));
  outgoing.end(body);
}

const [taskFile = '', inputFile = ''] = process.argv.slice(2);
/** @type {Task} */
const task = JSON.parse(readFileSync(taskFile, 'utf8'));
const input = readFileSync(inputFile);
for (const file of [taskFile, inputFile]) rmSync(file);

if (task.type === 'run') run(task, input);
else if (task.type === 'request') ask(task, input);
else {
  send('stdout', readlinkSync(task.path));
  finish(0);
}
