import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test, type Page } from '@playwright/test';
import { findChromium, SEALED } from './support/chromium';
import { buildHarness } from './support/harness';

let harness: Awaited<ReturnType<typeof buildHarness>>;
test.beforeAll(async () => void (harness = await buildHarness('sandbox')));
test.afterAll(() => harness.close());

async function open(page: Page, files = {}, choice = 'builtin') {
  const host = await (
    await harness.open(page)
  ).evaluateHandle((it, choice) => it.start(choice), choice);
  const project = await host.evaluateHandle((it, files) => it.open(files), files);
  return {
    project,
    status: () => host.evaluate((it) => it.statuses.at(-1)),
    run: (line: string, settings = {}) =>
      project.evaluate((it, [line, settings]) => it.run(line, settings), [line, settings]),
    /** Stops the line as soon as it has printed something. */
    runAndStop: (line: string) =>
      project.evaluate((it, line) => {
        const stop = new AbortController();
        return it.run(line, { signal: stop.signal }, () => stop.abort());
      }, line),
  };
}

test.describe('the shell, in its worker', () => {
  test('keeps every byte through pipes, groups and gzip', async ({ page }) => {
    const { project } = await open(page);
    const bytes = [0xef, 0xbb, 0xbf, ...Array(256).keys()];
    const copied = await project.evaluate(async (it, base64) => {
      await it.run(`echo ${base64} | base64 -d > in; { cat in; } | gzip | gunzip > out`);
      return [...(await it.bytes('out'))];
    }, Buffer.from(bytes).toString('base64'));
    expect(copied).toEqual(bytes);
  });

  test('can be stopped in any kind of hang, and runs the next line', async ({ page }) => {
    const { run, runAndStop } = await open(page);
    for (const hang of [
      'while :; do while :; do :; done; done',
      'while :; do echo flood; done',
      'sleep 1000',
      "eval 'echo $((1$))'",
    ]) {
      const result = await runAndStop(`echo before; ${hang}`);
      expect(result).toMatchObject({
        ending: 'stopped',
        stdout: expect.stringMatching(/^before\n/),
      });
    }
    expect(await run('echo alive')).toMatchObject({ exitCode: 0, stdout: 'alive\n' });
  });

  test('ends a line that hogs memory, and the page stays up @extended', async ({ page }) => {
    const { run } = await open(page);
    const result = await run('x=0123456789; while :; do x=$x$x; done');
    expect(result).toMatchObject({ exitCode: 126, stderr: expect.stringContaining('limit') });
  });
});

const packageWith = (scripts: object) => JSON.stringify({ name: 'sample', scripts });

test.describe('the shell, with the built-in runtime', () => {
  test('runs an npm script within the approval of its line', async ({ page }) => {
    const { project } = await open(page, {
      'package.json': packageWith({
        test: 'rm old; node write.js && cat made | tr a b; cat secret',
      }),
      'write.js': "require('fs').writeFileSync('made', 'a' + require('fs').existsSync('old'))",
      old: '',
      secret: 'hidden',
    });
    const { result, asked, paths } = await project.evaluate(async (it) => {
      const asked = [];
      const guard = {
        readOnly: true,
        allow: async (argv) => (asked.push(argv), null),
        guardedPaths: ['secret'],
        allowPath: async () => 'A rule says no.',
      };
      return { result: await it.run('npm test', { guard }), asked, paths: it.paths() };
    });
    expect(asked).toEqual([['npm', 'test']]);
    expect(result).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/bfblse$/) });
    expect(result.stderr).toContain('A rule says no.');
    expect(paths).toEqual(['made', 'package.json', 'secret', 'write.js']);
  });

  test('stops a program that spins or floods, and those that it started', async ({ page }) => {
    const { run, runAndStop } = await open(page, {
      'package.json': packageWith({ spin: 'node spin.js; touch late' }),
      'spin.js': "require('fs').writeSync(1, 'up'); while (true) {}",
      'flood.js': "for (;;) console.log('up'.repeat(500))",
    });
    for (const line of ['node spin.js', 'node flood.js', 'npm run --silent spin']) {
      const result = await runAndStop(`${line}; touch late`);
      expect(result).toMatchObject({ ending: 'stopped', stdout: expect.stringMatching(/^up/) });
    }
    const after = await run(`node -p "require('fs').existsSync('late')"`);
    expect(after).toMatchObject({ exitCode: 0, stdout: 'false\n' });
  });

  test('stops an install whose registry never answers @extended', async ({ page }) => {
    await page.route('**/registry/**', () => {});
    const { project, run } = await open(page, { 'package.json': packageWith({}) });
    const asked = page.waitForRequest('**/registry/**');
    const install = await project.evaluateHandle((it) => {
      const stop = new AbortController();
      return { stop, result: it.run('npm install left-pad', { signal: stop.signal }) };
    });
    await asked;
    const result = await install.evaluate(({ stop, result }) => (stop.abort(), result));
    expect(result.ending).toBe('stopped');
    expect((await run('ls; cat package.json')).stdout).toBe(`package.json\n${packageWith({})}`);
  });

  test('comes back from a program that hogs memory, with nothing lost @extended', async ({
    playwright,
  }) => {
    const args = [...SEALED, '--js-flags=--max-old-space-size=256'];
    const browser = await playwright.chromium.launch({ executablePath: findChromium(), args });
    // Playwright gives up on a page once any frame in it crashes, so the page reports by itself.
    const server = createServer().listen(0, '127.0.0.1');
    try {
      const hog = 'const all = []; for (;;) all.push(new Array(1e6).fill(0.5))';
      const { project } = await open(await browser.newPage(), { 'hog.js': hog });
      await project.evaluate((it, port) => {
        void (async () => {
          const during = await it.run('echo kept > f; node hog.js', { timeoutMs: 100_000 });
          const after = await it.run(`node -p "require('fs').readFileSync('f', 'utf8')"`);
          navigator.sendBeacon(`http://127.0.0.1:${port}`, JSON.stringify({ during, after }));
        })();
      }, server.address().port);

      const [request] = await once(server, 'request');
      expect(await json(request)).toMatchObject({
        during: { exitCode: 137, stderr: expect.stringContaining('It restarts by itself') },
        after: { exitCode: 0, stdout: 'kept\n\n' },
      });
    } finally {
      await browser.close();
      server.close();
    }
  });

  test('makes a job of npm start, which curl reaches and kill ends @extended', async ({ page }) => {
    const { run } = await open(page, {
      'package.json': packageWith({ start: 'node server.js' }),
      'server.js': `require('http').createServer((request, response) => {
        console.log('asked for', request.url);
        response.end('hello');
      }).listen(3000)`,
    });
    expect((await run('npm start')).jobs).toMatchObject([{ pid: 101, ports: [3000] }]);
    expect((await run('curl -s localhost:3000/a')).stdout).toBe('hello');
    expect((await run('kill 101; cat /tmp/jobs/101.log')).stdout).toContain('asked for /a');
    expect((await run('curl localhost:3000')).stderr).toContain('Connection refused');
  });

  test('lets a job handle the signal of kill, keeps its last output, and ends it anyway @extended', async ({
    page,
  }) => {
    const { run } = await open(page, {
      'job.js': `setInterval(() => {}, 1000);
        process.on('SIGTERM', () => { console.log('bye'); if (process.argv[2]) process.exit(7); });
        console.log('up');`,
    });
    const killed = async (job, signal = 'TERM') => {
      const started = `: > log; ${job} > log & until [ -s log ]; do sleep 0.05; done`;
      return (await run(`${started}; kill -${signal} $!; wait $!; echo $?; cat log`)).stdout;
    };
    expect(await killed('node job.js exits')).toBe('7\nup\nbye\n');
    expect(await killed('{ node job.js exits; echo next; }')).toBe('143\nup\nbye\n');
    expect(await killed('node job.js')).toBe('143\nup\nbye\n');
    expect(await killed('node job.js', 'KILL')).toBe('137\nup\n');

    await run('echo kept > other');
    await killed('{ node job.js exits; echo next > other; }');
    await killed(`{ trap 'echo last > other' EXIT; node job.js exits; }`);
    await killed('{ node job.js exits; rm other & }');
    expect((await run('sleep 0.3; cat other')).stdout).toBe('kept\n');
  });

  test('lets a program handle the signal of timeout, under npm too @extended', async ({ page }) => {
    const { run } = await open(page, {
      'package.json': packageWith({ start: 'node job.js exits; echo next > next' }),
      'job.js': `setInterval(() => {}, 1000);
        for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => {
          console.log(signal);
          require('fs').writeFileSync('saved', signal);
          if (process.argv[2]) process.exit(7);
        });`,
    });
    // The first program waits for the runtime to start, and the first npm for its code.
    await run('node -e 0; npm -v');
    const printed = async (line) => (await run(`${line}; echo $?`)).stdout;
    expect(await printed('timeout 2 node job.js exits')).toBe('SIGTERM\n124\n');
    expect(await printed('timeout -s INT --preserve-status 2 node job.js exits')).toBe(
      'SIGINT\n7\n',
    );
    expect(await printed('timeout -k 1 2 node job.js | cat; (exit $PIPESTATUS)')).toBe(
      'SIGTERM\n137\n',
    );
    expect(await printed('timeout 2 node job.js')).toBe('SIGTERM\n124\n');

    expect(await printed('rm saved; timeout 4 npm start -s > /dev/null')).toBe('124\n');
    expect((await run('cat saved; ls next')).stdout).toBe('SIGTERM');
  });

  for (const log of ['log', '/tmp/log'])
    test(`keeps what a program and the shell append to ${log} at once @extended`, async ({
      page,
    }) => {
      const { run } = await open(page, {
        'job.js': `for (let n = 0; n < 20; n++) setTimeout(() => require('fs').appendFileSync('${log}', 'a\\n'), n * 30)`,
      });
      await run(`touch ${log}`);
      const shell = `for n in $(seq 40); do echo b >> ${log}; sleep 0.03; done`;
      const { stdout } = await run(
        `node job.js & ${shell}; wait; grep -c a ${log}; grep -c b ${log}`,
      );
      expect(stdout).toBe('20\n40\n');
    });

  test('shows a line what a server wrote and printed before it answered @extended', async ({
    page,
  }) => {
    const { run } = await open(page, {
      'server.js': `require('http').createServer(({ url }, response) => {
        console.log('asked for', url);
        require('fs').writeFileSync('last', url + '\\n');
        response.end();
      }).listen(3000)`,
    });
    await run('node server.js > log & until curl -s localhost:3000; do sleep 0.1; done');
    const seen = async (client) => (await run(`${client}; cat last; tail -1 log`)).stdout;
    expect(await seen('curl -s localhost:3000/a')).toBe('/a\nasked for /a\n');
    expect(await seen(`node -e 'fetch("http://localhost:3000/b")'`)).toBe('/b\nasked for /b\n');
  });

  test("passes a terminal's input to a program under npm run @extended", async ({ page }) => {
    const { project } = await open(page, {
      'package.json': packageWith({ ask: 'node ask.js' }),
      'ask.js': "console.log('Name?'); process.stdin.pipe(process.stdout)",
    });
    const screen = await project.evaluate(async ({ sandbox, workspace }) => {
      let screen = '';
      const terminal = sandbox.openTerminal(workspace, (text) => {
        screen += text;
        if (text.endsWith('Name?\n')) ['lark\n', null].forEach(terminal.input);
      });
      await terminal.run('npm run --silent ask');
      return screen;
    });
    expect(screen).toBe('Name?\nlark\n');
  });
});

test.describe('the choice of runtime', () => {
  const VENDOR = 'https://stackblitz.com/**';

  test("is the built-in one, without a wait, if the vendor's host is unreachable", async ({
    page,
  }) => {
    await page.route(VENDOR, (route) => route.abort('namenotresolved'));
    const { run, status } = await open(page, {}, 'auto');
    expect((await run('node -p 1+1')).stdout).toBe('2\n');
    const reason = "WebContainer's host, stackblitz.com, cannot be reached.";
    expect(await status()).toEqual({ state: 'ready', name: 'builtin', reason });
  });

  for (const [how, answer] of Object.entries({
    'never answers': () => {},
    'serves a page that never boots': (route) =>
      route.fulfill({ headers: { 'Cross-Origin-Resource-Policy': 'cross-origin' }, body: '' }),
  })) {
    test(`is the built-in one after 45 s if the vendor's host ${how} @extended`, async ({
      page,
    }) => {
      await page.clock.install();
      await page.route(VENDOR, answer);
      const asked = page.waitForRequest(VENDOR);
      const { run, status } = await open(page, {}, 'auto');
      await asked;
      expect((await run('echo meanwhile')).stdout).toBe('meanwhile\n');

      await page.clock.fastForward(45_000);
      expect((await run('node -p 1+1')).stdout).toBe('2\n');
      const reason = 'WebContainer did not start within 45 s.';
      expect(await status()).toEqual({ state: 'ready', name: 'builtin', reason });
    });
  }

  test("is tried again by the next command if the built-in one's page never loads @extended", async ({
    page,
  }) => {
    const BRIDGE = '**/bridge*.html';
    await page.clock.install();
    await page.route(BRIDGE, () => {}, { times: 1 });
    const asked = page.waitForRequest(BRIDGE);
    const { run, status } = await open(page);
    await asked;

    await page.clock.fastForward(30_000);
    const reason = expect.stringContaining("The built-in runtime's page did not load");
    await expect.poll(status).toEqual({ state: 'unavailable', reason });
    expect((await run('node -p 1+1')).stdout).toBe('2\n');
  });

  test('is neither, with the cause, on a page that is not isolated', async ({ page }) => {
    await page.route(harness.url, async (route) => {
      await route.fulfill({ contentType: 'text/html', body: await (await route.fetch()).body() });
    });
    const { run, status } = await open(page, {}, 'auto');
    const reason = expect.stringContaining('not cross-origin isolated');
    expect(await run('node -v || echo still')).toMatchObject({ stdout: 'still\n', stderr: reason });
    expect(await status()).toEqual({ state: 'unavailable', reason });
  });
});
