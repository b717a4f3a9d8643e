import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { commit } from '../fs/branch.fixture';
import { encodeText } from '../fs/text';
import { sessionEventSchema } from '../session/events';
import { decision, ended, message, reply, result } from '../session/log.fixture';
import { fingerprintOf } from '../settings/private/fingerprints';
import { sessionOver } from './share.fixture';

/** Any value that a JSON schema allows, with `text` for each of its free strings. */
function valuesOf(schema, text: fc.Arbitrary<string>, file: object): fc.Arbitrary<unknown> {
  const of = (part) => valuesOf(part, text, file);
  const choices = schema.anyOf ?? schema.oneOf ?? schema.type?.map?.((type) => ({ type }));
  if (schema.properties?.kind?.const === 'file') return fc.constant(file);
  if (schema.allOf) return fc.tuple(...schema.allOf.map(of)).map((all) => Object.assign(...all));
  if (choices) return fc.oneof(...choices.map(of));
  if ('const' in schema || schema.enum) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (schema.type === 'array') return fc.array(of(schema.items), { maxLength: 2 });
  if (schema.type === 'object') {
    const fields = Object.entries(schema.properties ?? {}).map(([name, part]) => [name, of(part)]);
    return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
  }
  const plain = {
    number: fc.nat(),
    integer: fc.nat(),
    boolean: fc.boolean(),
    null: fc.constant(null),
  };
  return plain[schema.type] ?? text;
}

test('a planted secret is in no link, whichever field of whichever event holds it', async () => {
  const eventSchema = z.toJSONSchema(sessionEventSchema, { io: 'input' });
  const seen = new Set();
  const plantings = fc.stringMatching(/^[A-Za-z]{3}\d[\w+/$!-]{8,24}$/).chain((secret) => {
    const text = fc.constantFrom(
      secret,
      `a/${secret}.js`,
      `It is "${secret}".`,
      JSON.stringify({ content: `key = ${secret}`, [secret]: 1 }),
      `{"cut": "${secret}`,
      `https://example.com/?key=${encodeURIComponent(secret)}`,
    );
    const events = fc.array(valuesOf(eventSchema, text, { kind: 'symlink', target: secret }), {
      minLength: 12,
      maxLength: 20,
    });
    return fc.tuple(fc.constant(secret), events);
  });
  const homes = fc.constantFrom('.env', 'api/.env.local', 'secrets/a.json', 'the key');

  await fc.assert(
    fc.asyncProperty(plantings, homes, fc.boolean(), async ([secret, events], home, isFull) => {
      const held = home.endsWith('.json') ? `{ "token": "${secret}" }` : `TOKEN=${secret}\n`;
      const session = await sessionOver(
        { '.gitignore': 'secrets/\n', ...(home === 'the key' ? {} : { [home]: held }) },
        { name: secret },
      );
      session.checkpoint();
      await session.call('run_command', { command: 'node copy.js' }, secret, {
        'copy.js': `const key = '${secret}';`,
        'copy.bin': encodeText(`\0\x01${secret}`),
      });
      session.add(...events);
      for (const { type } of events) seen.add(type);

      const { raw, packed } = await session.share(
        { scope: isFull ? 'full' : 'changes' },
        home === 'the key' ? [secret] : [],
      );
      expect(raw + packed.file.name).not.toContain(secret);
      expect(raw).not.toContain(encodeURIComponent(secret));
      expect(packed.leftOut).toEqual(expect.arrayContaining(['copy.bin', 'copy.js']));
    }),
    { numRuns: 60 },
  );
  expect(seen.size).toBe(sessionEventSchema.def.right.options.length);
});

test('reasoning, settings, grants, images and the user’s own notes stay behind', async () => {
  const session = await sessionOver({ '.gitignore': 'notes.txt', 'a.js': 'a' });
  session.add(
    {
      ...message('Go'),
      images: [{ mediaType: 'image/png', data: 'HIDDEN' }],
      attachments: [
        { kind: 'file', name: 'notes.txt', text: 'HIDDEN' },
        { kind: 'skill', name: 'mine', text: 'HIDDEN' },
        { kind: 'file', name: 'a.js', text: 'SHOWN' },
      ],
    },
    {
      ...reply('Hello', { a: 'write_file', b: 'delete' }),
      reasoning: 'HIDDEN',
      echo: { source: 'HIDDEN', data: 'HIDDEN' },
      fieldOfTheFuture: 'HIDDEN',
    },
    decision('a', { by: 'user', scope: 'session', detail: 'HIDDEN' }),
    decision('b', { by: 'rule', allowed: false, detail: 'deny path HIDDEN' }),
    result('b', { outcome: 'denied', text: 'The rule: deny path HIDDEN' }),
  );
  await session.call('recall_memory', { query: 'HIDDEN' }, 'HIDDEN');
  await session.call('pin_standing_order', { text: 'HIDDEN' }, 'HIDDEN');
  session.add({ ...ended('failed'), message: 'https://HIDDEN.example refused' });

  const { raw, events } = await session.share({ includePrivate: false });
  expect(raw).not.toMatch(/HIDDEN|"session"/);
  expect(raw).toContain('SHOWN');
  expect(events.filter(({ type }) => type === 'decision')).toMatchObject([{ allowed: false }]);
});

describe('what repeats a private file stays behind too', () => {
  const summary = (text: string) => ({
    type: 'compaction',
    summary: text,
    tokensBefore: 9,
    tokensAfter: 1,
  });
  const mention = (kind: string, name: string) => ({
    ...message('See this'),
    attachments: [{ kind, name, text: 'HIDDEN' }],
  });

  test.each([
    ['a call', (session) => session.call('read_file', { path: 'diary' }, 'HIDDEN')],
    ['memory', (session) => session.call('recall_memory', {}, 'HIDDEN')],
    ['a mention', (session) => session.add(mention('file', 'diary'))],
    ['a mention of a link to it', (session) => session.add(mention('file', 'today'))],
    ['a skill', (session) => session.add(mention('skill', 'mine'))],
  ])('a summary made after %s, but not one made before', async (_, use) => {
    const session = await sessionOver({
      '.gitignore': 'diary',
      diary: 'one\ntwo\n',
    });
    await commit(session.workspace, {
      changes: [{ path: 'today', before: null, after: { kind: 'symlink', target: 'diary' } }],
      contents: new Map(),
    });
    session.add(message('Go'), summary('SHOWN'));
    await use(session);
    session.add(summary('Result: HIDDEN'));
    const { raw } = await session.share();
    expect(raw).toContain('SHOWN');
    expect(raw).not.toContain('HIDDEN');
  });
});

describe('a call that used a private file loses its arguments and its result', () => {
  const files = {
    '.gitignore': 'dist/\n*.log\n/my notes.txt\nbuild\n',
    '.env': 'A=1\n',
    '.env.example': 'A=\n',
    'my notes.txt': 'one\ntwo\n',
    'dist/index.js': 'built',
    'api/.gitignore': 'local.json\n!kept.log\n',
    'api/local.json': '{}',
    'api/kept.log': 'kept',
    'index.js': 'source',
  };
  const run = (command: string, more = {}) => ['run_command', { command, ...more }];

  async function isWithheld(name, input, text = 'RESULT', changed = {}) {
    const session = await sessionOver(files);
    session.checkpoint();
    await session.call(
      name,
      typeof input === 'string' ? input : { ...input, why: 'ARGUMENT' },
      text,
      changed,
    );
    const { raw } = await session.share();
    expect(raw.includes('ARGUMENT')).toBe(raw.includes('RESULT'));
    return !raw.includes('RESULT');
  }

  test.each([
    ['read_file', { path: '/project/./.env' }],
    ['read_files', { paths: ['index.js', 'api/../api/local.json'] }],
    ['write_file', { path: 'never-written.log', content: 'x' }],
    ['write_file', '{"why": "ARGUMENT", "path": ".env.local", "content": "A='],
    ['code_grep', { pattern: 'a', path: 'dist' }],
    ['mcp__files__read', { file: 'my notes.txt' }],
    run('cat <.env|head'),
    run('cat .e*'),
    run('cat "my notes.txt"'),
    run('cat my\\ notes.txt'),
    run('cd api && cat local.json'),
    run('cat local.json', { cwd: 'api' }),
    run('cat .git/config'),
    run('node --env-file=.env index.js'),
    [...run('grep -r A .'), './.env:A=1\nRESULT'],
    ['code_search', { query: 'a' }, 'RESULT\n.env\n  1: A=1'],
    ['references', { name: 'a' }, 'my notes.txt:1:1: RESULT'],
    [...run('git diff'), '+++ b/.env\n+RESULT'],
    [...run('node index.js'), 'RESULT', { 'out.log': 'written' }],
  ])('%s %j', async (...call) => expect(await isWithheld(...call)).toBe(true));

  test.each([
    ['read_file', { path: '.env.example' }],
    ['read_file', { path: 'api/kept.log' }],
    ['write_file', { path: '.gitignore', content: '.env' }],
    ['list_dir', { path: '.' }, '.env\ndist/\nRESULT'],
    run('npm run build'),
    run('node index.js'),
    run('grep process.env *.js'),
  ])('but not %s %j', async (...call) => expect(await isWithheld(...call)).toBe(false));

  test('the dialog is told what stayed behind, and the user can send it all', async () => {
    const session = await sessionOver(files);
    session.checkpoint();
    await session.call('run_command', { command: 'mv "my notes.txt" n; rm .gitignore' }, '', {
      n: files['my notes.txt'],
      'my notes.txt': null,
      '.gitignore': null,
    });
    const shared = await session.share();
    expect(shared.packed).toMatchObject({
      leftOut: ['.env', 'api/local.json', 'dist/index.js', 'my notes.txt', 'n'],
      withheldCalls: 1,
    });
    expect(Object.keys(shared.files)).toEqual([
      '.env.example',
      'api/.gitignore',
      'api/kept.log',
      'index.js',
    ]);
    expect((await session.share({ includePrivate: true })).files['.env']).toBe('A=1\n');
  });
});

test.each([
  ['plain', {}],
  ['with a BOM', { bom: true }],
  ['in UTF-16', { encoding: 'utf-16le', bom: true }],
])(
  'the values of a .env file %s are masked, old ones too, but no commonplace',
  async (_, format) => {
    const env = [
      'export A_KEY=first-value # a comment',
      'B_KEY = "second \\"value\\""',
      "C_KEY='-----BEGIN X-----\r\nthird line of many\r\n-----END X-----'",
      '# OLD_KEY=fourth-value',
      'DB=postgres://me:fifthvalue@db.example/app',
      'NODE_ENV=development\r\nPORT=3000\r\nURL=http://localhost:3000',
    ].join('\r\n');
    const session = await sessionOver({
      '.env': encodeText(env, { encoding: 'utf-8', bom: false, ...format }),
    });
    session.checkpoint();
    await session.change({ '.env': 'A_KEY=sixth-value' });
    const kept = 'development 3000 http://localhost:3000';
    session.add(
      reply(
        `first-value second "value" third line of many fourth-value fifthvalue sixth-value ${kept}`,
      ),
    );
    expect((await session.share()).events.at(-1).text).toBe('[masked] '.repeat(6) + kept);
  },
);

test('words that an ignored file shares with the sources are left alone', async () => {
  const source = 'export const base64Encoder = 1;';
  const session = await sessionOver({
    '.gitignore': 'scratch.js',
    'scratch.js': 'base64Encoder\nsignIn("a1b2c3d4e5f6gh")',
    'a.js': source,
  });
  session.add(reply('base64Encoder got a1b2c3d4e5f6gh'));
  const { files, events } = await session.share();
  expect([files['a.js'], events[0].text]).toEqual([source, 'base64Encoder got [masked]']);
});

test('what looks like a token is masked unless the sender says otherwise', async () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const session = await sessionOver({});
  session.add(message(`Use ${token}`));
  const masked = await session.share();
  expect(masked.packed.flags).toEqual([{ kind: 'GitHub token', start: 'ghp_' }]);
  expect(masked.events[0].text).toBe('Use [masked]');
  expect((await session.share({ showFlagged: true })).raw).toContain(token);
});

test.each([
  ['a short number', { '.env': 'MAIL_PASSWORD=70413\n' }, '70413'],
  ['a decoded password', { '.env': 'URL=postgres://me:p%40ss%21x@db/app\n' }, 'p@ss!x'],
  ['a value from a copy of .env', { '.env copy': 'TOKEN=swordfish\n' }, 'swordfish'],
  ['a token from .npmrc', { '.npmrc': '//r.example/:_authToken=swordfish\n' }, 'swordfish'],
])('%s that a program prints is masked, and its file stays', async (_, files, value) => {
  const session = await sessionOver(files);
  await session.call('run_command', { command: 'node mail.js' }, `Signed in with ${value}.`);
  const { raw, packed } = await session.share();
  expect(raw).toContain('Signed in with [masked].');
  expect(raw).not.toContain(value);
  expect(packed.leftOut).toEqual(Object.keys(files));
});

test('a key that Settings no longer has is known by its fingerprint', async () => {
  const session = await sessionOver({ 'a.js': 'use("plain-old-words")' });
  session.add(message('My key is plain-old-words, I think'));
  const { events, packed } = await session.share({}, [], [fingerprintOf('plain-old-words')]);
  expect(events[0].text).toBe('My key is [masked], I think');
  expect(packed.leftOut).toEqual(['a.js']);
});

test.each([
  ['after a newline', 'dist\n', ''],
  ['with no newline before it', 'dist', ''],
  ['with a byte order mark', 'dist\n', '\ufeff'],
])('a .gitignore holds with UTF-16 appended %s', async (_, start, mark) => {
  const appended = Buffer.from(`${mark}diary.txt\r\nété.txt\r\n`, 'utf16le');
  const gitignore = Buffer.concat([Buffer.from(start), appended, Buffer.from('last.txt\n')]);
  const ignored = { 'diary.txt': 'a', 'dist/a': 'b', 'last.txt': 'c', 'été.txt': 'd' };
  const session = await sessionOver({ '.gitignore': new Uint8Array(gitignore), ...ignored });
  expect((await session.share()).packed.leftOut).toEqual(Object.keys(ignored));
});

describe('a fork’s files are the sender’s, or are listed as left out', () => {
  test('ordinary values of .env change no file, path or message', async () => {
    const files = {
      'public/postgres.js': "import postgres from 'postgres'; serve('public');",
      'README.md': 'Connect to postgres://postgres:postgres@localhost/shop',
    };
    const env = 'DB_USER=postgres\nDB_PASSWORD=postgres\nDIR=public\nDB=shop\nROOT_PASSWORD=shop\n';
    const session = await sessionOver({ ...files, '.env': env });
    session.add(reply('The shop serves public from postgres'));
    const shared = await session.share();
    expect(shared.files).toEqual(files);
    expect(shared.events[0].text).toBe('The shop serves public from postgres');
    expect(shared.session.leftOut).toEqual({ count: 1, paths: ['.env'] });
  });

  test('a file with a secret is shown to the sender, and goes whole or not at all', async () => {
    const files = {
      'a.js': `// Sign in\nconst password = 'hunter2hunter2';\n`,
      'b.js': 'connect("swordfish")',
    };
    const session = await sessionOver({ ...files, '.env': 'DB_PASS=swordfish' });
    session.add(reply('I tried hunter2hunter2'));
    const held = await session.share();
    expect(held.packed.flaggedFiles).toEqual([
      { kind: 'Password or key', start: 'hunt', path: 'a.js', line: 2 },
      { kind: 'DB_PASS', start: '', path: 'b.js', line: 1 },
    ]);
    expect(held.raw).not.toMatch(/hunter2|swordfish/);
    expect(held.session.leftOut.paths).toEqual(['.env', 'a.js', 'b.js']);
    const chosen = await session.share({ includeFlagged: ['a.js'] });
    expect(chosen.files).toEqual({ 'a.js': files['a.js'] });
    expect(chosen.events[0].text).toBe('I tried [masked]');
  });

  test('whatever words .env and the files have in common', async () => {
    const word = fc.constantFrom('public', 'postgres', 'swordfish', '70413', 'a1b2c3d4e5f6g7', 'x');
    const name = fc.constantFrom('DIR', 'DB_USER', 'DB_PASSWORD', 'TOKEN');
    const path = fc.tuple(word, word).map(([folder, file]) => `${folder}/${file}.js`);
    const text = fc.array(word).map((words) => words.join(' '));
    const property = fc.asyncProperty(
      fc.array(fc.tuple(name, word)),
      fc.dictionary(path, text),
      async (variables, files) => {
        const env = variables.map((pair) => pair.join('=')).join('\n');
        const shared = await (await sessionOver({ ...files, '.env': env })).share();
        const kept = Object.entries(files).filter(([at]) => !shared.packed.leftOut.includes(at));
        expect(shared.files).toEqual(Object.fromEntries(kept));
      },
    );
    await fc.assert(property, { numRuns: 40, seed: 16 });
  });
});
