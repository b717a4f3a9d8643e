// Branches, their mounts and the programs on them, on the built-in runtime. One page serves all.
import { expect, test, type JSHandle, type Page } from '@playwright/test';
import { buildHarness } from './support/harness';

let harness: Awaited<ReturnType<typeof buildHarness>>;
let page: Page;
let host: JSHandle;

test.beforeAll(async ({ browser }) => {
  harness = await buildHarness('sandbox');
  page = await browser.newPage();
  host = await (await harness.open(page)).evaluateHandle((it) => it.start('builtin'));
});
test.afterAll(async () => {
  await page.close();
  await harness.close();
});

/** Runs `steps` in the page, on a new project with these files. */
async function inProject(
  files: Record<string, string>,
  steps: (project, input?) => unknown,
  input?,
) {
  const project = await host.evaluateHandle((it, files) => it.open(files), files);
  return project.evaluate(steps, input);
}

/** `await until('name')` waits for a file, so that a test decides when a program goes on. */
const program = (body: string) => `const fs = require('fs');
  const until = async (path) => { while (!fs.existsSync(path)) await new Promise((go) => setTimeout(go, 10)); };
  (async () => { ${body} })();`;

const SERVER = `const fs = require('fs');
  const log = fs.openSync('served.log', 'a');
  require('http').createServer((_, response) => {
    fs.writeSync(log, 'x');
    response.end(fs.readFileSync('page', 'utf8'));
  }).listen(3000, () => console.log('up'))`;
const START_SERVER =
  'node server.js & until curl -so /dev/null localhost:3000; do sleep 0.05; done';

const TEXT = 'one\n2\n3\n4\nfive\n';

test.describe('once it has been ended, nothing lands of a program that writes in a loop @extended', () => {
  const files = {
    'flood.js': `const fs = require('fs'); fs.mkdirSync('out');
      for (let n = 0; ; n++) fs.writeFileSync('out/' + (n % 20), String(n));`,
  };
  for (const how of ['restore', 'timeout']) {
    test(`by a ${how}`, async () => {
      const seen = await inProject(
        files,
        async (it, how) => {
          const { workspace, sandbox } = it;
          await it.run('node -e 0');
          // As on a busy disk.
          const merge = workspace.merge.bind(workspace);
          workspace.merge = async (changeSet, cause) => {
            if (changeSet.changes.length > 0) await it.pause(1000);
            return merge(changeSet, cause);
          };
          if (how === 'timeout') await it.run('node flood.js', { timeoutMs: 2000 });
          else {
            await it.run('node flood.js', { background: true });
            await it.until(() => it.paths().includes('out'));
            await sandbox.mount(workspace).stopAll();
          }
          const [{ tree }, hasLanded] = [workspace, it.paths().includes('out')];
          await it.run('node -e 0');
          await it.pause(1100);
          return { hasLanded, isLate: workspace.tree !== tree };
        },
        how,
      );
      expect(seen).toEqual({ hasLanded: true, isLate: false });
    });
  }
});

test('the changes of lines that run at once each carry their own cause', async () => {
  const files = {
    'write.js': program(`const [own, other] = process.argv.slice(2);
      fs.writeFileSync(own, ''); await until(other); fs.writeFileSync(own + '2', '');`),
  };
  const changed = await inProject(files, async (it) => {
    await Promise.all([it.run('node write.js a b'), it.run('node write.js b a')]);
    return it.workspace.journal
      .slice(1)
      .flatMap(({ cause, changes }) => changes.map(({ path }) => `${cause.label}: ${path}`));
  });
  expect(changed.sort()).toEqual([
    'node write.js a b: a',
    'node write.js a b: a2',
    'node write.js b a: b',
    'node write.js b a: b2',
  ]);
});

test('typing stays, and so does what a program rewrote in another part of the file', async () => {
  const files = {
    f: TEXT,
    'upper.js': program(`fs.writeFileSync('f', fs.readFileSync('f', 'utf8').replace('one', 'ONE'));
      console.log('written'); await until('/tmp/go');`),
  };
  const result = await inProject(files, async (it) => {
    const type = async () => {
      await it.write({ f: (await it.text('f')).replace('five', 'typed') });
      await it.run(`node -e "fs.writeFileSync('/tmp/go', '')"`);
    };
    const { conflicts } = await it.run('node upper.js', {}, type);
    return [conflicts, await it.text('f')];
  });
  expect(result).toEqual([[], 'ONE\n2\n3\n4\ntyped\n']);
});

test.describe('typing stays when a job formats the version that it read before @extended', () => {
  const reading =
    "const text = fs.readFileSync('f', 'utf8').replace('one', 'ONE'); fs.writeFileSync('read', ''); await until('go');";
  const files = {
    f: TEXT,
    'write.js': program(`${reading} await fs.promises.writeFile('f', text);`),
    'rename.js': program(`${reading} fs.writeFileSync('new', text); fs.renameSync('new', 'f');`),
    'print.js': program(`${reading} process.stdout.write(text);`),
  };
  for (const line of [
    'node write.js',
    'node rename.js',
    'node print.js > /tmp/f && mv /tmp/f f',
    'sed s/one/ONE/ f > /tmp/f; touch read; until [ -e go ]; do sleep 0.05; done; cp /tmp/f f',
  ]) {
    test(line, async () => {
      const text = await inProject(
        files,
        async (it, line) => {
          const { jobs } = await it.run(line, { background: true });
          await it.until(() => it.paths().includes('read'));
          await it.write({ f: (await it.text('f')).replace('five', 'typed'), go: '' });
          await it.sandbox.jobs.exitCodeOf(jobs[0].pid);
          return it.text('f');
        },
        line,
      );
      expect(text).toBe('ONE\n2\n3\n4\ntyped\n');
    });
  }
});

test('no key is lost while a job formats the file again and again @extended', async () => {
  const files = {
    f: 'count 0\n-\n-\n-\n',
    'loop.js': program(`for (let n = 1; ; n++) {
      const text = await fs.promises.readFile('f', 'utf8');
      await new Promise((go) => setTimeout(go, 15));
      await fs.promises.writeFile('f', text.replace(/count \\d+/, 'count ' + n));
    }`),
  };
  const text = await inProject(files, async (it) => {
    await it.run('node loop.js', { background: true });
    await it.until(async () => !(await it.text('f')).startsWith('count 0'));
    for (let key = 0; key < 40; key++) {
      // A save that meets the job's is made again, as the editor's is.
      await it.until(async () => {
        const { tree } = it.workspace;
        const typed = `${await it.text('f')}${key} `;
        return (
          it.workspace.tree === tree &&
          it.write({ f: typed }).then(
            () => true,
            () => false,
          )
        );
      });
      await it.pause(key % 5 === 0 ? 120 : 20);
    }
    await it.sandbox.mount(it.workspace).stopAll();
    return it.text('f');
  });
  expect(text.split('\n').at(-1)).toBe([...Array(40).keys(), ''].join(' '));
});

test('a program overwrites what its own shell child wrote', async () => {
  const files = {
    f: TEXT,
    'back.js': program(`const text = fs.readFileSync('f');
      require('child_process').execSync('echo other > f');
      fs.writeFileSync('f', text + 'more\\n');`),
  };
  const result = await inProject(files, async (it) => [
    (await it.run('node back.js')).conflicts,
    await it.text('f'),
  ]);
  expect(result).toEqual([[], `${TEXT}more\n`]);
});

test('the shell and programs see one /tmp, and run in it', async () => {
  const outputs = await inProject({}, async (it) => [
    await it.run("echo 'console.log(1)' > /tmp/t.js && node /tmp/t.js"),
    await it.run(`mkdir /tmp/d; cd /tmp/d; node -e "fs.writeFileSync('a', process.cwd())"; cat a`),
    await it.run(
      `node -p "child_process.execSync('rm a; echo b > b; pwd', { cwd: '/tmp/d' }) + fs.readdirSync('/tmp/d')"`,
    ),
    await it.run(
      `rm -r /tmp/*; node -p "fs.readdirSync('/tmp').length + ' ' + fs.existsSync('/usr/bin/jq')"`,
    ),
  ]);
  expect(outputs.map(({ stdout, stderr }) => stdout + stderr)).toEqual([
    '1\n',
    '/tmp/d',
    '/tmp/d\nb\n',
    '0 true\n',
  ]);
});

test('a fork runs its own server on the port of a dev server, and neither sees the other', async () => {
  const outputs = await inProject(
    { 'server.js': SERVER, page: 'main' },
    async (it, start) => {
      await it.run(start);
      const [fork, sharing] = [it.workspace.fork(), it.workspace.fork()];
      it.sandbox.mount(sharing, { sharesPorts: true });
      const ask = 'curl -s localhost:3000; echo " $?"';
      const outputs = [
        await it.run(ask, { branch: fork }),
        await it.run(`printf fork > page; ${start}; ${ask}`, { branch: fork }),
        await it.run(ask, { branch: sharing }),
      ];
      await it.sandbox.mount(fork).close();
      outputs.push(await it.run(`${ask}; jobs -p`));
      return outputs.map(({ stdout, stderr }) => stdout.replace(/\[Started.*\n/, '') + stderr);
    },
    START_SERVER,
  );
  expect(outputs).toEqual([' 7\n', 'up\nfork 0\n', 'main 0\n', 'main 0\n101\n']);
});

test("a fork's .git, /tmp and node_modules land or go with it", async () => {
  const files = {
    'add.js': `const fs = require('fs'); fs.mkdirSync('node_modules', { recursive: true });
      fs.appendFileSync('node_modules/p', process.argv[2]); fs.appendFileSync('/tmp/t', process.argv[2]);`,
  };
  const seen = await inProject(files, async (it) => {
    const { workspace, sandbox } = it;
    const add = (name) =>
      `node add.js ${name}; git -c user.name=A -c user.email=a@b commit -q --allow-empty -m ${name}`;
    const look = async (branch) => {
      const line = `cat node_modules/p /tmp/t; node -p "fs.readFileSync('/tmp/t') + ''"; git log --format=%s`;
      const { stdout, stderr } = await it.run(line, { branch });
      return stdout + stderr;
    };
    await it.run(`git init -q; ${add('a')}`);
    const [gone, kept] = [workspace.fork(), workspace.fork()];
    await it.run(add('x'), { branch: gone });
    await it.run(add('b'), { branch: kept });
    const before = [await look(workspace), await look(gone), await look(kept)];
    await sandbox.mount(gone).close();
    await kept.land(kept.diff(), { id: 'land', label: 'Land' });
    await sandbox.mount(kept).land();
    return [...before, await look(workspace)];
  });
  expect(seen).toEqual(['aaa\na\n', 'axaxax\nx\na\n', 'ababab\nb\na\n', 'ababab\nb\na\n']);
});

test("a fork's job goes on against the parent, with its port and its open files @extended", async () => {
  const result = await inProject(
    { 'server.js': SERVER, page: 'old' },
    async (it, start) => {
      const { workspace, sandbox } = it;
      const fork = workspace.fork();
      await it.run(start, { branch: fork, isRehearsal: true });
      const [shown, head] = [fork.diff(), { tree: fork.tree, repository: fork.repository }];
      // The job goes on while its card is open.
      await it.run('curl -s localhost:3000', { branch: fork });
      await sandbox.sync();
      await it.run('curl -s localhost:3000', { branch: fork });
      await fork.land(shown, { id: 'land', label: 'Land' });
      await sandbox.mount(fork).land(head);
      const { stdout } = await it.run('printf new > page; sleep 0.1; curl -s localhost:3000');
      await sandbox.sync();
      return [stdout, await it.text('served.log'), sandbox.jobs.list()[0].ports];
    },
    START_SERVER,
  );
  expect(result).toEqual(['new', 'xxxx', [3000]]);
});

test('a rehearsal runs programs, and is given up before it reaches anything outside its fork @extended', async () => {
  let downloads = 0;
  await page.route('**/registry/**', (route) => (downloads++, route.abort()));
  const reasons = {
    "node -e \"fs.writeFileSync('made', '')\"; echo > /tmp/made; git init -q": undefined,
    'sleep 100 & kill $!; curl -s localhost:4000 || true': undefined,
    'node server.js 2>&1 | grep -q EADDRINUSE': undefined,
    'curl -s localhost:3000 || true': 'It reaches the server on port 3000.',
    'node -e "fetch(\'http://localhost:3000\').catch(() => {})"':
      'It reaches the server on port 3000.',
    'npm install left-pad || true': 'It uses the network.',
    'npm install left-pad & wait': 'It uses the network.',
    'kill 101 || true': 'It ends job 101.',
  };
  const seen = await inProject(
    { 'server.js': SERVER, page: '', 'package.json': '{}' },
    async (it, [start, lines]) => {
      await it.run(start);
      const results = [];
      for (const line of lines) {
        const branch = it.workspace.fork();
        const { givenUp, exitCode } = await it.run(line, { branch, isRehearsal: true });
        results.push([line, givenUp, exitCode]);
        await it.sandbox.mount(branch).close();
      }
      return {
        results,
        left: (await it.run('ls -A . /tmp; jobs -p; sleep 0.3; cat served.log')).stdout,
      };
    },
    [START_SERVER, Object.keys(reasons)],
  );
  expect(seen.results).toEqual(
    Object.entries(reasons).map(([line, why]) => [line, why, why ? 126 : 0]),
  );
  expect(seen.left).toBe('.:\npackage.json\npage\nserved.log\nserver.js\n\n/tmp:\njobs\n101\nx');
  expect(downloads).toBe(0);
});

test('a hidden file is absent for programs, and none of them removes or replaces it', async () => {
  const files = {
    '.env': 'secret',
    'config/.env': 'secret',
    'config/plain': '',
    'try.js': `const fs = require('fs');
      const attempt = (work) => { try { return work() ?? 'done'; } catch ({ code }) { return code; } };
      fs.symlinkSync('/project/.env', '/tmp/link');
      console.log([
        () => fs.readdirSync('config'),
        () => fs.readFileSync('.env'),
        () => fs.readFileSync('/tmp/link'),
        () => fs.writeFileSync('.env', ''),
        () => fs.renameSync('config/plain', '.env'),
        () => fs.renameSync('config', '/tmp/config'),
        () => fs.rmSync('config', { recursive: true }),
      ].map(attempt).join(' '));`,
  };
  const seen = await inProject(files, async (it) => {
    const hidden = await it.run('node try.js', { guard: { hiddenPaths: ['.env'] } });
    const other = await it.run(`node -p "fs.readFileSync('.env', 'utf8')"`);
    return [hidden.stdout + hidden.stderr, other.stdout, it.paths()];
  });
  expect(seen).toEqual([
    'plain ENOENT ENOENT EACCES EACCES EACCES done\n',
    'secret\n',
    ['.env', 'config', 'config/.env', 'try.js'],
  ]);
});

test('a fork of a fork lands its packages and its job one level up @extended', async () => {
  const outputs = await inProject(
    { 'server.js': SERVER, page: 'dry' },
    async (it, start) => {
      const { workspace, sandbox } = it;
      const dryRun = workspace.fork();
      async function inDryRun(line) {
        const branch = dryRun.fork();
        const mount = sandbox.mount(branch, { sharesPorts: true });
        const { stdout, givenUp } = await it.run(line, { branch, isRehearsal: true });
        await branch.land(branch.diff(), { id: line, label: line });
        await mount.land();
        return givenUp ?? stdout;
      }
      const look = 'curl -s localhost:3000; ls -d node_modules 2>/dev/null';
      await inDryRun(`node -e "fs.mkdirSync('node_modules')"; ${start}`);
      const outputs = [await inDryRun(look), (await it.run(look)).stdout];
      return [...outputs, await inDryRun('kill 101; jobs -p'), it.paths().join()];
    },
    START_SERVER,
  );
  expect(outputs).toEqual(['drynode_modules\n', '', '', 'page,server.js']);
});

test('a job loses no write, whenever its fork lands @extended', async () => {
  const files = {
    'write.js': program(`const id = process.argv[2];
      fs.mkdirSync('node_modules', { recursive: true });
      console.log('up');
      for (let n = 0; n < 5; n++) {
        for (const folder of ['.', 'node_modules', '/tmp']) fs.appendFileSync(folder + '/f' + id, 'x');
        await new Promise((go) => setTimeout(go, 8));
      }`),
  };
  const rounds = [...Array(24).keys()];
  const seen = await inProject(
    files,
    async (it, rounds) => {
      const { workspace, sandbox } = it;
      const seen = [];
      for (const id of rounds) {
        const branch = workspace.fork();
        const mount = sandbox.mount(branch, { sharesPorts: true });
        const [{ pid, logPath }] = (
          await it.run(`node write.js ${id}`, { branch, background: true })
        ).jobs;
        if (id % 4 > 0) await it.until(() => sandbox.readTemp(logPath).length > 0);
        await it.pause(id % 12);
        const head = { tree: branch.tree, repository: branch.repository };
        await branch.land(branch.diff(), { id: 'land', label: 'Land' });
        await mount.land(head);
        const exitCode = await sandbox.jobs.exitCodeOf(pid);
        const { stdout } = await it.run(`cat f${id} node_modules/f${id} /tmp/f${id} ${logPath}`);
        seen.push(`${exitCode} ${stdout}`);
      }
      return seen;
    },
    rounds,
  );
  expect(seen).toEqual(rounds.map(() => `0 ${'x'.repeat(15)}up\n`));
});
