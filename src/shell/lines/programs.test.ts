// The shell with a runtime behind it: the WebContainer adapter, over a double that runs real Node.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { commit } from '../../fs/branch.fixture';
import { Draft } from '../../fs/draft';
import { newCause } from '../../fs/journal';
import { DIRECTORY, lookup } from '../../fs/tree';
import { keepRuntime } from '../../runtime/host/choose';
import { NO_GUARD } from './line';
import { MAX_MIRRORED_BYTES } from '../mounts/mirror';
import { NOT_CHECKED, RUNTIME_FAULT } from '../../runtime/notices';
import { writeFiles, type FileMap } from '../project.fixture';
import { localSandboxes, openProject } from '../sandbox.fixture';
import { adaptContainer } from '../../runtime/webcontainer/adapter';
import { bootDouble } from '../../runtime/webcontainer/double.fixture';

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000 });

async function open(files: FileMap = {}, fault = '') {
  const doubles = [];
  const statuses = [];
  const runtimes = keepRuntime({
    choice: 'webcontainer',
    isIsolated: true,
    startBuiltin: () => Promise.reject(new Error('Not in Node.')),
    async startWebContainer(setting) {
      doubles.unshift(await bootDouble({ fault }));
      return adaptContainer(doubles[0].container, setting);
    },
    onStatus: (status) => statuses.push(status),
  });
  const nextSandbox = localSandboxes(runtimes);
  const project = await openProject(files, nextSandbox());
  onTestFinished(async () => {
    await project.sandbox.dispose();
    (await runtimes()).dispose();
  });
  return {
    ...project,
    nextSandbox,
    doubles,
    statuses,
    crash: () => doubles[0].crash('Out of memory.'),
  };
}

const ARGS =
  '#!/usr/bin/env node\nconsole.log(process.argv.slice(2).join("|") + (process.env.A ?? ""))';
const HANGS = 'console.log("out"); console.error("err"); setInterval(() => {}, 1000)';
const SERVER = `
  const server = require('http').createServer((request, response) => {
    if (request.url === '/old') return response.writeHead(302, { location: '/new' }).end();
    response.write(request.method + ' ' + request.url + ' ');
    request.pipe(response);
  });
  server.listen(0, 'localhost', () => console.log('listening'));`;

describe('a program', () => {
  test.each(['2>/dev/null', '> log 2>&1', '2>&1 | tail -1', ''])(
    "has the runtime's notices kept, in pieces and amid a flood, with %j after it",
    async (redirect) => {
      const project = await open({
        'a.js': `const flood = 'x'.repeat(300000) + '\\n';
          process.stderr.write(flood + 'sandlark: not ch');
          setTimeout(() => process.stderr.write('ecked: coverage\\n' + flood), 50);`,
      });
      expect((await project.run(`node a.js ${redirect}`)).notices).toEqual([
        `${NOT_CHECKED} coverage`,
      ]);
    },
  );

  test('is reached however it is called', async () => {
    const project = await open({ 'args.js': ARGS });
    const lines = {
      'node args.js a "b c"': 'a|b c',
      './args.js 1 2 3 4 5 6 7 "8 8" 9 10 11': '1|2|3|4|5|6|7|8 8|9|10|11',
      'A=1 node args.js': '1',
      'env A=2 ./args.js': '2',
      'A=3 timeout 20 node args.js': '3',
      'echo x | xargs ./args.js': 'x',
      "eval './args.js y'": 'y',
      "bash -c 'node args.js z'": 'z',
      'x=./args.js; echo "<$($x w)>"': '<w>',
      'echo é | node -e "process.stdin.pipe(process.stdout)" | sed s/é/e/': 'e',
      'nope 2>&1; echo $?': 'nope: command not found\n127',
    };
    const { stdout, stderr } = await project.run(Object.keys(lines).join('\n'));
    expect(stderr).toBe('');
    expect(stdout).toBe(`${Object.values(lines).join('\n')}\n`);
  });

  test.each([
    ['node hangs.js', 'out\n', 'err\n'],
    ['node hangs.js 2>&1', 'out\nerr\n', ''],
    ['node hangs.js 2>&1 | cat', 'out\nerr\n', ''],
    ['node hangs.js 2>&1 | tee log | grep . | sed s/x/y/ | awk 1', 'out\nerr\n', ''],
    ['node hangs.js > /dev/null', '', 'err\n'],
    ['if true; then env A=1 bash -c "node hangs.js"; fi', 'out\n', 'err\n'],
  ])('streams while %s runs', async (line, stdout, stderr) => {
    const project = await open({ 'hangs.js': HANGS });
    const stop = new AbortController();
    const onOutput = (text: string) => text.includes('err') && stop.abort();
    const result = await project.run(line, { signal: stop.signal }, onOutput);
    expect(result).toMatchObject({ ending: 'stopped', stdout, stderr });
  });

  test('sees what the shell wrote, and the shell what it wrote, with modes kept', async () => {
    const project = await open({ 'run.sh': '#!/bin/sh\n', gone: '' });
    const script = `fs.appendFileSync('run.sh', fs.readFileSync('a')); fs.rmSync('gone'); fs.mkdirSync('.git')`;
    const result = await project.run(`echo a > a; node -e "${script}"; ls -A; cat run.sh`);
    expect(result).toMatchObject({ stdout: 'a\nrun.sh\n#!/bin/sh\na\n', conflicts: [] });
    expect(lookup(project.workspace.tree, 'run.sh')).toMatchObject({ mode: 0o755 });
  });

  test('that changes nothing commits nothing', async () => {
    const project = await open({ 'a/b': '' });
    const commit = vi.spyOn(project.workspace, 'merge');
    await project.run('node -e 0');
    expect(commit).not.toHaveBeenCalled();
  });

  test('loses to an edit made while it ran', async () => {
    const project = await open({ f: 'old' });
    const script =
      "fs.writeFileSync('f', 'program'); fs.writeFileSync('g', ''); console.log(1); setInterval(() => {}, 1000)";
    const stop = new AbortController();
    const edit = () => writeFiles(project.workspace, { f: 'user' }).then(() => stop.abort());
    const result = await project.run(`node -e "${script}"`, { signal: stop.signal }, edit);
    expect(result.conflicts).toEqual(['f']);
    expect(project.paths()).toEqual(['f', 'g']);
    expect((await project.run(`node -p "fs.readFileSync('f', 'utf8')"`)).stdout).toBe('user\n');
  });

  test('owns node_modules, which the shell can read and remove', async () => {
    const project = await open();
    const script =
      "fs.mkdirSync('node_modules/p', { recursive: true }); fs.writeFileSync('node_modules/p/i', 'x')";
    const result = await project.run(`node -e "${script}"; grep -r x .; rm -r node_modules; ls`);
    expect(result).toMatchObject({ stdout: './node_modules/p/i:x\n', stderr: '' });
    expect(project.paths()).toEqual([]);
  });

  test("shares the shell's /tmp, and runs in it", async () => {
    const script = "fs.writeFileSync('b', fs.readdirSync(os.tmpdir()).join())";
    const result = await (
      await open()
    ).run(
      `echo 'console.log(1)' > /tmp/t.js && node /tmp/t.js; cd /tmp; node -e "${script}"; cat b`,
    );
    expect(result).toMatchObject({ stdout: '1\nt.js', stderr: '' });
  });

  const flood = (megabytes: number) =>
    `node -e "let n = ${megabytes}; (function more() { if (n--) process.stdout.write('x'.repeat(1e6), more) })()"`;

  test('hands a pipe all that it prints @extended', async () => {
    const result = await (await open()).run(`${flood(40)} | wc -c`, { timeoutMs: 90_000 });
    expect(result).toMatchObject({ exitCode: 0, stdout: '40000000\n', stderr: '' });
  }, 100_000);

  test('is ended when its reader leaves', async () => {
    const result = await (await open()).run(`${flood(-1)} | head -c 3; echo " \${PIPESTATUS[0]}"`);
    expect(result).toMatchObject({ stdout: 'xxx 141\n', stderr: '' });
  });

  test('reads a pipe as it is written, and need not read it to its end', async () => {
    const first = `node -e "process.stdin.once('data', (it) => { console.log(it[0]); process.exit() })"`;
    expect(await (await open()).run(`yes | ${first}`)).toMatchObject({
      exitCode: 0,
      stdout: '121\n',
    });
  });

  test('leaves the input of a loop to the loop', async () => {
    const loop = 'while read x; do node -p "$x * 2"; done';
    const result = await (await open({ f: '3\n4\n' })).run(`seq 2 | ${loop}; ${loop} < f`);
    expect(result.stdout).toBe('2\n4\n6\n8\n');
  });

  test('is ended by the timeout command', async () => {
    const project = await open({ 'hangs.js': HANGS });
    expect((await project.run('timeout 0.2 node hangs.js')).exitCode).toBe(124);
  });

  test('does not start in a project that is too large, where the shell still works', async () => {
    const project = await open();
    const draft = new Draft(project.workspace);
    draft.put('data', DIRECTORY);
    draft.put('data/big', { kind: 'file', hash: '0', size: MAX_MIRRORED_BYTES + 1, mode: 0o644 });
    await commit(project.workspace, draft.changeSet());
    const result = await project.run('node -v || ls data');
    expect(result).toMatchObject({
      stdout: 'big\n',
      stderr: expect.stringMatching(/201 MB.*200 MB/),
    });
  });

  test('fails with a reason if the runtime dies, and the next one runs on a new one', async () => {
    const project = await open({ 'hangs.js': HANGS, 'args.js': ARGS });
    const crash = vi.fn().mockImplementationOnce(project.crash);
    const result = await project.run('node hangs.js', {}, crash);
    expect(result).toMatchObject({
      exitCode: 137,
      stderr: expect.stringContaining('Out of memory.'),
    });
    expect((await project.run('./args.js back')).stdout).toBe('back\n');
  });

  test('finds nothing of the project that was open before', async () => {
    const first = await open({ secret: '' });
    await first.run('node -e 0');
    const second = await openProject({ own: '' }, first.nextSandbox());
    expect((await second.run(`node -p "fs.readdirSync('.').join()"`)).stdout).toBe('own\n');
    expect(second.paths()).toEqual(['own']);
  });
});

describe('a job', () => {
  test('is made of a server whose port stays open, and answers curl until it is killed', async () => {
    const project = await open({ 'server.js': SERVER });
    const lists = [];
    project.sandbox.jobs.onChange((jobs) => lists.push(jobs.map(({ ports }) => ports.length)));
    const result = await project.run('node server.js');
    const [{ pid, logPath, ports }] = result.jobs;
    expect(result).toMatchObject({ ending: 'exited', exitCode: 0 });
    expect(result.stdout).toMatch(new RegExp(`^listening\n.*job ${pid}.*${logPath}`));

    const url = `localhost:${ports[0]}`;
    const asked = await project.run(
      `cat ${logPath}; curl -s -d é http://${url}/a?b; curl -sL http://${url}/old`,
    );
    expect(asked.stdout).toBe('listening\nPOST /a?b éGET /new ');
    expect((await project.run('ps')).stdout).toMatch(
      new RegExp(`${pid} ${ports[0]} .* node server.js`),
    );

    const held = await project.run(
      `lsof -ti:${ports[0]}; lsof -nP -iTCP:${ports[0]} -sTCP:LISTEN; lsof -i :1 || pkill vite`,
    );
    expect(held.stdout).toBe(
      `${pid}\nCOMMAND   PID NAME\nnode      ${pid} *:${ports[0]} (LISTEN)\n`,
    );
    expect(held.stderr).toContain(`no job's line has "vite"`);

    expect((await project.run(`kill ${pid}; kill ${pid}`)).stderr).toBe(
      `kill: (${pid}) - No such process\n`,
    );
    expect(lists).toEqual([[1], [0], []]);
    await eventually(async () =>
      expect((await project.run(`curl http://${url}`)).stderr).toContain('Connection refused'),
    );
  });

  test('is started by &, with the variables and folder of the line, and can be waited for', async () => {
    const project = await open({ 'sub/f': '' });
    const result = await project.run(
      'cd sub; x=1; { echo "$x $PWD"; exit 3; } & wait $!; echo $? $!',
    );
    expect(result.stdout).toBe('1 /project/sub\n3 101\n');
    expect(await project.sandbox.jobs.settled(101)).toEqual({
      exitCode: 3,
      log: '1 /project/sub\n',
    });
  });

  test('that fails stays listed with its exit code, until it is dismissed or run again', async () => {
    const { run, sandbox } = await open();
    let listed = [];
    sandbox.jobs.onChange((jobs) => (listed = jobs.map(({ pid, exitCode }) => [pid, exitCode])));
    await run('{ echo why; exit 3; } & true & sleep 100 & kill $!; wait');
    expect(listed).toEqual([[101, 3]]);
    expect((await run('jobs -p; cat /tmp/jobs/101.log')).stdout).toBe('why\n');
    await run('{ echo why; exit 3; } & wait');
    expect(listed).toEqual([[104, 3]]);
    await sandbox.jobs.kill(104);
    expect(listed).toEqual([]);
  });

  test('keeps the functions and here-documents of its line', async () => {
    const project = await open();
    await project.run('f() { tr a b; }; cat <<EOF | f > out &\na\nEOF\nwait');
    expect(await project.text('out')).toBe('b\n');
  });

  test('stays under the guard of its line', async () => {
    const project = await open({ f: '' });
    const allow = async ([name]) => (name === 'rm' ? 'No.' : null);
    await project.run('rm f &', { guard: { allow } });
    expect(await project.sandbox.jobs.settled(101)).toEqual({ exitCode: 126, log: 'No.\n' });
    expect(project.paths()).toEqual(['f']);
  });

  test('outlives its stop signal, and trades changes with the tree as it runs', async () => {
    const copy =
      "setInterval(() => fs.writeFileSync('out', fs.readFileSync('in')), 20); console.log('up')";
    const project = await open({ in: '1' });
    const stop = new AbortController();
    await project.run(`node -e "${copy}" > log`, { background: true, signal: stop.signal });
    stop.abort();
    await eventually(async () =>
      expect([await project.text('out'), await project.text('log')]).toEqual(['1', 'up\n']),
    );
    await writeFiles(project.workspace, { in: '2' });
    await eventually(async () => expect(await project.text('out')).toBe('2'));

    await project.sandbox.mount(project.workspace).stopAll();
    expect(project.sandbox.jobs.list()).toEqual([]);
  });

  test('is made of tail -f, and settles when it goes quiet @extended', async () => {
    const project = await open({ log: '1\n2\n3\n' });
    const [{ pid }] = (await project.run('tail -n 2 -f log')).jobs;
    await project.run('echo 4 >> log');
    expect(await project.sandbox.jobs.settled(pid)).toEqual({ exitCode: null, log: '2\n3\n4\n' });
  });
});

describe('a terminal', () => {
  async function openTerminal(files?: FileMap) {
    const project = await open(files);
    let screen = '';
    const terminal = project.sandbox.openTerminal(project.workspace, (text) => (screen += text));
    return { ...project, terminal, screen: () => screen };
  }

  test('keeps its folder and variables, and its changes reach the tree', async () => {
    const { terminal, screen, text } = await openTerminal({ 'sub/f': '' });
    expect(await terminal.run('cd sub; export A=1; false')).toEqual({
      exitCode: 1,
      cwd: '/project/sub',
    });
    await terminal.run('if');
    await terminal.run('echo $A > f; cd -');
    expect(await text('sub/f')).toBe('1\n');
    expect(screen()).toMatch(/\n\/project\n$/);
  });

  test('keeps what no program read for the next prompt, unless Ctrl-C follows it', async () => {
    const { terminal } = await openTerminal();
    const slept = terminal.run('sleep 0');
    terminal.input('ls\n');
    expect(await slept).toMatchObject({ unread: 'ls\n' });
    const stopped = terminal.run('sleep 600');
    terminal.input('rm a\n');
    terminal.interrupt();
    expect(await stopped).toEqual({ exitCode: 130, cwd: '/project' });
  });

  test('feeds the foreground program, which Ctrl-C ends', async () => {
    const { terminal, screen } = await openTerminal();
    const running = terminal.run(`node -e "console.log('?'); process.stdin.pipe(process.stdout)"`);
    await eventually(() => expect(screen()).toBe('?\n'));
    terminal.input('typed\n');
    await eventually(() => expect(screen()).toBe('?\ntyped\n'));
    terminal.interrupt();
    expect(await running).toEqual({ exitCode: 130, cwd: '/project' });
  });

  test.each([
    ['cat s', 4, ['src/', 'start.sh']],
    ['cat src/a', 4, ['src/a\\ b.js']],
    ['cat src/a\\ ', 4, ['src/a\\ b.js']],
    ['cat ', 4, ['src/', 'start.sh']],
    ['cat .e', 4, ['.env']],
    ['ls | gre', 5, ['grep']],
    ['./st', 0, ['./start.sh']],
    ['cat nope/', 4, []],
  ])('completes "%s"', async (text, from, candidates) => {
    const { terminal } = await openTerminal({
      'src/a b.js': '',
      'start.sh': '#!/bin/sh',
      '.env': '',
    });
    expect(await terminal.complete(text)).toEqual({ from, candidates });
  });
});

describe('on WebContainer', () => {
  const PARENT = "require('child_process').spawn('node', ['child.js'], { stdio: 'inherit' })";
  const CHILD = 'console.log(process.pid); setInterval(() => {}, 1000)';

  /** Stops a program that has a child, and waits until that child is gone. */
  async function stopped(fault = '') {
    const project = await open({ 'parent.js': PARENT, 'child.js': CHILD }, fault);
    const stop = new AbortController();
    let pid = 0;
    const line = {
      line: 'node parent.js',
      cause: newCause('Line'),
      cwd: '',
      guard: NO_GUARD,
      timeoutMs: 20_000,
      signal: stop.signal,
    };
    await project.sandbox.run(line, project.workspace, (_, text) => {
      pid ||= Number(text);
      stop.abort();
    });
    await eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));
    expect((await project.run('node -p "fs.readdirSync(\'.\').join()"')).stdout).toBe(
      'child.js,parent.js\n',
    );
    return project;
  }

  test('lines take turns, so the changes of each carry its own cause', async () => {
    const { run, workspace } = await open();
    const write = (path: string) =>
      run(`node -e "fs.writeFileSync('${path}', ''); setTimeout(() => {}, 200)"`, {
        cause: newCause(path),
      });
    await Promise.all([write('a'), write('b')]);
    const changed = workspace.journal.map(({ cause, changes }) => [
      cause.label,
      ...changes.map(({ path }) => path),
    ]);
    expect(changed.sort()).toEqual([
      ['a', 'a'],
      ['b', 'b'],
    ]);
  });

  test("a fork's line runs on its own files beside a server, which then has the project's again", async () => {
    const server = `require('http').createServer((_, response) => response.end(require('fs').readFileSync('f'))).listen(0, 'localhost')`;
    const { run, workspace, sandbox, paths } = await open({ 'server.js': server, f: 'main' });
    await run('node server.js &');
    await eventually(() => expect(sandbox.jobs.list()[0].ports).toHaveLength(1));
    const branch = workspace.fork();
    const line = `printf fork > f; node -p "fs.writeFileSync('made', ''), fs.readFileSync('f', 'utf8')"; ls`;
    expect((await run(line, { branch })).stdout).toBe('fork\nf\nmade\nserver.js\n');
    await sandbox.mount(branch).close();
    expect((await run(`curl -s localhost:${sandbox.jobs.list()[0].ports[0]}`)).stdout).toBe('main');
    await sandbox.sync();
    expect(paths()).toEqual(['f', 'server.js']);
  });

  test("nothing of a fork's job reaches the project", async () => {
    const { run, workspace, sandbox, paths } = await open();
    const branch = workspace.fork();
    await run(`node -e "setInterval(() => fs.writeFileSync('made', '' + Date.now()), 5)" &`, {
      branch,
    });
    await eventually(() => expect(lookup(branch.tree, 'made')).toBeDefined());
    expect((await run(`node -p "fs.readdirSync('.').length"`)).stdout).toBe('0\n');
    expect((await sandbox.jobs.settled(101)).log).toContain('one set of files at a time');
    expect(paths()).toEqual([]);
  });

  test('typing stays when a job formats the version that it read before', async () => {
    const script = `const fs = require('fs');
      const text = fs.readFileSync('f', 'utf8').replace('one', 'ONE');
      fs.writeFileSync('read', '');
      setInterval(() => fs.existsSync('go') && process.exit(fs.writeFileSync('f', text)), 10);`;
    const { run, write, text, paths, sandbox } = await open({
      'format.js': script,
      f: 'one\n2\n3\n',
    });
    await run('node format.js &');
    await eventually(() => expect(paths()).toContain('read'));
    await write({ f: 'one\n2\n3 typed\n' });
    await sandbox.sync();
    await write({ f: 'one\n2\n3 typed more\n' });
    // Files of one commit reach the container in any order.
    await sandbox.sync();
    await write({ go: '' });
    await sandbox.jobs.exitCodeOf(101);
    expect(await text('f')).toBe('ONE\n2\n3 typed more\n');
  });

  test('no program is rehearsed, and no package is removed by a rehearsal', async () => {
    const { run, workspace, sandbox } = await open();
    await run(`node -e "fs.mkdirSync('node_modules')"`);
    expect(sandbox.isolates).toBe(false);
    for (const line of [`node -e "fs.rmdirSync('node_modules')"`, 'rm -r node_modules']) {
      const { givenUp } = await run(line, { branch: workspace.fork(), isRehearsal: true });
      expect(givenUp).toContain('WebContainer');
    }
    expect((await run('ls')).stdout).toBe('node_modules\n');
  });

  test('a kill that works leaves the container as it is @extended', async () => {
    expect((await stopped()).doubles).toHaveLength(1);
  });

  test.each(['a kill ends nothing', 'a kill spares children'])(
    'if %s, the container is torn down and started again @extended',
    async (fault) => {
      const { doubles, statuses } = await stopped(fault);
      expect(doubles).toHaveLength(2);
      expect(statuses.at(-2).reason).toMatch(/lived on after it was killed/);
    },
  );

  test("a missing native binding is the runtime's fault, and the built-in one is offered", async () => {
    const project = await open({ 'a.js': "console.error('Cannot find native binding.')" });
    expect((await project.run('node a.js')).notices).toBeUndefined();
    const { notices } = await project.run(
      `node -e "throw new Error('Cannot find native binding.')"`,
    );
    expect(notices).toEqual([expect.stringMatching(`^${RUNTIME_FAULT} WebContainer cannot load`)]);
    expect(project.statuses.at(-1).switchToBuiltin).toBeTypeOf('function');
  });
});

test("curl fails with curl's own exit codes @extended", async () => {
  const server = `require('http').createServer((request, response) => {
    if (request.url === '/drop') request.socket.destroy();
    else if (request.url !== '/slow') response.writeHead(request.url === '/' ? 200 : 404).end('x');
  }).listen(0, 'localhost', function () { require('fs').writeFileSync('port', '' + this.address().port) })`;
  const project = await open({ 'server.js': server });
  const calls = [
    '--nope $u',
    '"http://[bad"',
    '$u/gone -f',
    '$u -o nope/f',
    '-d @nope $u',
    '-m 0.2 $u/slow',
    '$u/drop',
  ];
  const { stdout } = await project.run(`node server.js &
    until [ -s port ]; do sleep 0.1; done; u=localhost:$(cat port)
    until curl -so /dev/null $u; do sleep 0.1; done
    ${calls.map((call) => `curl -s ${call}; echo -n "$? "`).join('\n')}
    kill $!; curl -s -w '%{http_code} ' $u; echo $?`);
  expect(stdout).toContain('2 3 22 23 26 28 52 000 7\n');
});
