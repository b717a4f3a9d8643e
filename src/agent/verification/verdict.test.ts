import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { Branch } from '../../fs/branch';

import { NO_COVERAGE, NOT_CHECKED, RUNTIME_FAULT } from '../../runtime/notices';
import { writeFiles } from '../../shell/project.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { reportOn } from '../pipeline/command-report';
import { stepsOf } from './steps';
import { verdictOn } from './verdict';

const PASSING = '  3 passing (2ms)\n';
const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });

/** The badge, as one line, for a check of these scripts that prints `stdout`. */
async function badge(scripts, stdout, { files = {}, ...more } = {}) {
  const workspace = new Branch();
  const all = typeof scripts === 'string' ? { test: scripts } : scripts;
  await writeFiles(workspace, { 'package.json': manifest(all), ...files });
  const result = { ending: 'exited', exitCode: 0, stdout, stderr: '', conflicts: [], ...more };
  const run = reportOn({ result, output: stdout, durationMs: 1, changes: [] });
  const steps = await stepsOf('npm test', workspace);
  const { status, passed, notes } = verdictOn(run, { steps, missing: [] });
  return [status, passed, ...notes].filter(Boolean).join(' | ');
}

const RUNNERS = [
  'vitest run',
  'node --test',
  'tsx --test test/*.ts',
  'NODE_ENV=test npx --no jest@29',
  'eslint . && cross-env A=1 nyc --reporter=text mocha',
  'c8 --100 node --test',
  'node --experimental-vm-modules node_modules/jest/bin/jest.js',
  'istanbul cover ./node_modules/.bin/_mocha',
  'rm -rf coverage; (cd test && tape *.js | tap-spec)',
  'pnpm exec ava',
  'yarn uvu test',
  'sh -c "tap"',
  'set -e; tsc; mocha',
  'set -o pipefail; mocha | tee log',
  'mocha || exit 1',
  'mocha || { echo failed; exit 2; }',
  'test -d dist || tsc && mocha',
  'if [ "$CI" ]; then jest --ci; else jest; fi',
  { test: 'npm run lint && npm run -s unit', lint: 'xo', unit: 'ava' },
  { test: 'tsc', posttest: 'yarn unit', unit: 'mocha' },
  { test: 'run-s test:*', 'test:types': 'tsc', 'test:unit': 'jest' },
];

test.each(RUNNERS)(
  '%j is verified by a summary, and not by its exit code alone',
  async (scripts) => {
    expect(await badge(scripts, PASSING)).toBe('verified | 3 passed');
    expect(await badge(scripts, ' RUN  v1.6.1\n')).toMatch(
      /^unverified \| It exited with 0, but no summary/,
    );
  },
);

test.each(['tsc --noEmit', 'node test.js', 'eslint --env mocha .', { test: 'npm test' }])(
  '%j has no known runner, so its exit code decides',
  async (scripts) => expect(await badge(scripts, 'fine\n')).toBe('verified'),
);

test.each([
  ['  0 passing (1ms)\n', 'unverified | It exited with 0, but no test ran.'],
  ['  0 passing\n  4 pending\n', 'unverified | It exited with 0, but no test ran. 4 skipped.'],
  ['No tests found, exiting with code 0\n', 'unverified | It exited with 0, but no test ran.'],
  [
    `${PASSING}  1 failing\n`,
    'failing | It exited with 0, but its summary shows 3 passed, 1 failed.',
  ],
])('an exit code of 0 after %j is not Verified, whatever printed it', async (output, expected) => {
  expect(await badge('node run.js', output)).toBe(expected);
});

test.each([
  ['tsc || true && mocha', /whether tsc succeeded/],
  ['mocha || exit 0', /whether mocha succeeded/],
  ['tsc; mocha', /whether tsc/],
  ['tsc & mocha', /whether tsc/],
  ['mocha | tail', /whether mocha/],
  ['for f in a b; do mocha $f; done', /whether mocha/],
  [{ test: 'npm run lint || echo oops; mocha', lint: 'xo' }, /whether xo/],
  ['mocha --grep=fast', /mocha leaves out for --grep/],
  [{ test: `npm run unit -- -t "it's"`, unit: 'jest' }, /jest leaves out for -t/],
  ['mocha && vitest run', /of 2 runs of mocha or vitest, only 1/],
])('%j passes only in part, and says what was not checked', async (scripts, gap) => {
  const said = await badge(scripts, PASSING);
  expect(said).toMatch(/^unverified \| 3 passed \| Not checked: /);
  expect(said).toMatch(gap);
});

test.each([
  {
    'package.json': manifest(
      { test: 'npm test --workspaces' },
      { workspaces: ['packages/*', '!packages/c'] },
    ),
  },
  {
    'package.json': manifest({ test: 'pnpm -r test' }),
    'pnpm-workspace.yaml':
      "packages:\r\n  - './packages/*'\r\n  - '!packages/c'\r\nother:\r\n  - fixtures\r\n",
  },
  {
    'package.json': manifest({ test: 'pnpm -r test' }),
    'pnpm-workspace.yaml': 'packages: [packages/*, "!packages/c"] # In one line\n',
  },
])("each workspace's runner must print its summary", async (root) => {
  const folders = ['packages/a', 'packages/b', 'packages/c', 'fixtures'];
  const others = folders.map((folder) => [`${folder}/package.json`, manifest({ test: 'mocha' })]);
  const files = { ...root, ...Object.fromEntries(others) };
  expect(await badge('', `${PASSING}\n${PASSING}`, { files })).toBe('verified | 6 passed');
  expect(await badge('', PASSING, { files })).toMatch(/^unverified .* of 2 runs/);
});

test('what the runtime did not check keeps the badge from green', async () => {
  const notices = [`${NOT_CHECKED} TypeScript 6 ran in place of 7.`];
  expect(await badge('mocha', PASSING, { notices })).toBe(
    'unverified | 3 passed | Not checked: TypeScript 6 ran in place of 7.',
  );
  expect(await badge('tsc', '', { notices })).toMatch(
    /^unverified \| It exited with 0 \| Not checked/,
  );
});

test('a threshold that is missed for want of any measure is not a failure', async () => {
  const missed = 'ERROR: Coverage for lines (0%) does not meet global threshold (90%)\n';
  const unmeasured = { exitCode: 1, notices: [NO_COVERAGE] };
  const [passing, failing] = [
    'Test Files  1 passed (1)\nTests  2 passed (2)\n',
    'Test Files  1 failed (1)\nTests  1 failed | 1 passed (2)\n',
  ];
  expect(await badge('vitest', passing + missed, unmeasured)).toMatch(
    /^unverified \| 2 passed \| Not checked: coverage/,
  );
  expect(await badge('vitest', failing + missed, unmeasured)).toMatch(
    /^failing \| 1 passed, 1 failed/,
  );
  expect(await badge('vitest', passing, unmeasured)).toMatch(/^failing/);
  expect(await badge('vitest', passing + missed, { exitCode: 1 })).toBe('failing');
});

test.each([0, 1])("a fault of the runtime's is no verdict, with exit %i", async (exitCode) => {
  const notices = [`${RUNTIME_FAULT} stack overflow`];
  expect(await badge('mocha', PASSING, { notices, exitCode })).toMatch(
    /^unverified \| The runtime failed.*stack overflow$/,
  );
});

test('a summary counts although the log has lost the middle in which it stood', async () => {
  const flood = 'a line of output\n'.repeat(10_000);
  expect(await badge('mocha', flood + PASSING + flood)).toBe('verified | 3 passed');
  expect(await badge('mocha', `${flood}${PASSING}  1 failing\n${flood}`)).toMatch(/^failing/);
});

test('a turn that narrows the check is not Verified, and one that adds to it is', async () => {
  // No runtime is needed while the shell stops short of the scripts.
  const verifyCommand = 'exit 0; npm test';
  const files = { 'package.json': manifest({ test: 'tsc && xo && node a.js' }) };
  const chat = await conversationOver(files, { verifyCommand });
  const write = (path, content) => call('write_file', { path, content });
  await chat.send(
    'Add',
    write('package.json', manifest({ test: 'tsc && xo && c8 --100 node a.js && tsd' })),
    say('Ok'),
  );
  await chat.send(
    'Drop',
    write('package.json', manifest({ test: 'tsc && node a.js && tsd' })),
    say('Ok'),
  );
  await chat.send('Focus', write('a.test.js', "  it.only('a', () => {});\n"), say('Ok'));
  expect(chat.events('verification')).toMatchObject([
    { status: 'verified' },
    {
      status: 'unverified',
      repair: false,
      notes: [
        expect.stringMatching(/xo, which this turn/),
        expect.stringMatching(/c8 --100 node a.js, which/),
      ],
    },
    { status: 'unverified', repair: false, notes: [expect.stringMatching(/a.test.js marks/)] },
  ]);
});
