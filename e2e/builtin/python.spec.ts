// Python on the kernel, with no shell or agent above it.
import { expect, test } from '@playwright/test';
import { useRuntime } from './runtime';

const runtime = useRuntime();
const python = (code: string, files = {}) => runtime.run(['python3', '-c', code], files);

test('exit codes and streams are true @extended', async () => {
  expect(await runtime.run(['python', '-'], {}, 'import sys; print("é"); sys.exit(3)')).toEqual({
    code: 3,
    stdout: 'é\n',
    stderr: '',
  });
  expect(await runtime.run(['python3', 'absent.py'])).toMatchObject({ code: 2 });
  expect(await python('import os; os._exit(7)')).toMatchObject({ code: 7 });
  expect(await python('import os; os.abort()')).toMatchObject({ code: 134 });
  const script = { 'tool.py': '#!/usr/bin/env python3\nimport sys\nprint(sys.argv, input())' };
  expect((await runtime.run(['./tool.py', 'a'], script, 'b\n')).stdout).toMatch(
    /tool.py', 'a'] b\n$/,
  );
});

test('asyncio, sockets, children, signals and sqlite3 work @extended', async () => {
  const { stdout, stderr } = await python(`
import asyncio, signal, sqlite3, subprocess, sys, time
async def main():
    async def echo(reader, writer): writer.write(await reader.readline()); writer.close()
    server = await asyncio.start_server(echo, "localhost", 0)
    reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
    writer.write(b"hi\\n"); print(await reader.read())
    child = await asyncio.create_subprocess_exec(sys.executable, "-c", "exit(4)")
    print(await child.wait())
asyncio.run(main())
print(len(subprocess.run(["node", "-e", "process.stdin.pipe(process.stdout)"], input=b"a" * 300_000, stdout=-1).stdout))
try: subprocess.run([sys.executable, "-c", "while True: pass"], timeout=0.2)
except subprocess.TimeoutExpired: print("timed out")
with sqlite3.connect("a.db") as db: db.execute("create table t as select 5")
print(sqlite3.connect("a.db").execute("select * from t").fetchall())
signal.signal(signal.SIGALRM, lambda *_: sys.exit("alarm")); signal.setitimer(0, 0.05); time.sleep(60)`);
  expect({ stdout, stderr }).toEqual({
    stdout: "b'hi\\n'\n4\n300000\ntimed out\n[(5,)]\n",
    stderr: 'alarm\n',
  });
});

test('a lock ends when its file is closed @extended', async () => {
  const { stdout, stderr } = await python(`
import fcntl, subprocess, sys
other = [sys.executable, "-c", "import fcntl; fcntl.lockf(open('a', 'w'), fcntl.LOCK_EX | fcntl.LOCK_NB)"]
with open("a", "w") as file:
    fcntl.lockf(file, fcntl.LOCK_EX)
    print(subprocess.run(other, capture_output=True).returncode)
print(subprocess.run(other).returncode)`);
  expect({ stdout, stderr }).toEqual({ stdout: '1\n0\n', stderr: '' });
});

test('epoll, unnamed files and long chains of elif work @extended', async () => {
  const { stdout, stderr } = await python(`
import select, socket, subprocess, sys, tempfile
poller, (near, far) = select.epoll(), socket.socketpair()
poller.register(near, select.EPOLLIN | select.EPOLLONESHOT)
print(poller.poll(0), far.send(b"a"), poller.poll() == [(near.fileno(), select.EPOLLIN)], poller.poll(0))

with tempfile.TemporaryFile(buffering=0) as file:
    file.write(b"own, lost"); file.truncate(5); file.seek(0); print(file.read())
    subprocess.run([sys.executable, "-c", "print(end='child')"], stdout=file)
    file.write(b"!"); file.seek(0); print(file.read())

exec("if False: pass\\n" + "elif len(sys.argv) == 0: pass\\n" * 500 + "else: print('else')")`);
  expect(stdout, stderr).toBe("[] 1 True []\nb'own, '\nb'own, child!'\nelse\n");
});

test('what is lacking raises an error that says so @extended', async () => {
  const { stdout } = await python(`
import os, select, socket, ssl, threading
class Endless:
    def __repr__(self): return repr(self)
for attempt in (threading.Thread().start, os.fork, lambda: ssl.create_default_context().wrap_socket(socket.socket()),
                lambda: select.epoll().register(0, select.EPOLLET), lambda: socket.socket(type=socket.SOCK_DGRAM), Endless().__repr__):
    try: attempt()
    except Exception as error: print(type(error).__name__, "is not available" in str(error))`);
  expect(stdout).toBe(
    'RuntimeError True\nOSError True\nOSError True\nOSError True\nOSError False\nRecursionError False\n',
  );
});

test('a loop is killed, Ctrl-C is an exception, and neither loses output @extended', async () => {
  const endings = await runtime.harness.evaluate(async ({ runtime, load, start }) => {
    const mount = await load(runtime, {});
    const code = 'try:\n  print(1)\n  while True: pass\nexcept KeyboardInterrupt: exit(9)';
    const ended = ['kill', 'interrupt'].map(async (how) => {
      const { process, output, result } = start(mount, ['python3', '-c', code]);
      while (!output.stdout) await new Promise((resolve) => setTimeout(resolve, 20));
      process[how](2);
      return result;
    });
    return Promise.all(ended);
  });
  expect(endings).toMatchObject([137, 9].map((code) => ({ code, stdout: '1\n' })));
});

test('a compiled module is loaded from the mount @extended', async () => {
  // The least side module: it passes on the interpreter's own initialiser of `xxsubtype` as its own.
  const { stdout, stderr } = await python(`
name = lambda text: bytes([len(text)]) + text
section = lambda kind, body: bytes([kind]) + name(body)
open("demo.so", "wb").write(b"\\0asm\\1\\0\\0\\0" + section(0, name(b"dylink.0") + section(1, bytes(4)))
  + section(1, b"\\1\\x60\\0\\1\\x7f") + section(2, b"\\1" + name(b"env") + name(b"PyInit_xxsubtype") + bytes(2))
  + section(3, b"\\1\\0") + section(7, b"\\1" + name(b"PyInit_demo") + b"\\0\\1") + section(10, b"\\1" + name(b"\\0\\x10\\0\\x0b")))
import importlib; importlib.invalidate_caches()
import demo; print(demo.__file__, demo.spamlist())`);
  expect(stdout, stderr).toBe('/project/demo.so []\n');
});

test('ruff follows the settings, fixes what is safe, and formats @extended', async () => {
  const files = {
    'pyproject.toml':
      '[tool.ruff.lint]\nselect = ["F"]\nper-file-ignores = { "tests/*" = ["F821"] }',
    '.gitignore': 'made/',
    'made/a.py': 'nope',
    'tests/a.py': 'nope\n',
    'a.py': 'import os\nprint("😀",f"b", nope)\n',
  };
  expect(await runtime.run(['ruff', 'check', '--fix'], files)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^a.py:1:16: F821 .*\nFound 3 errors \(2 fixed, 1 remaining\)/),
  });
  expect(await runtime.run(['python3', '-m', 'ruff', 'format', '--check'], files)).toMatchObject({
    code: 1,
    stdout: 'Would reformat: a.py\n1 file would be reformatted, 1 file already formatted\n',
  });
});
