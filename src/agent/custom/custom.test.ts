import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../e2e/support/loopback';
import { call, say } from '../../../e2e/support/model-server';
import '../../../e2e/support/seed';
import { openProject } from '../../shell/sandbox.fixture';
import type { CustomTool } from '../../settings/custom-tools';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { requestFor } from './request';
import { shellLine } from './shell';
import { checkTool } from './tool';

const awkward = fc.string({
  unit: fc.constantFrom(
    ...`'"\\\`$(){};&|<>*?#~!%=/.@: \t\naé🌍`,
    ...['$(touch made)', '; touch made', '{{v}}', '${HOME}', '\nEND\n', '\r\n', '..'],
  ),
  maxLength: 8,
});

const tool = (body: CustomTool['body'], more: Partial<CustomTool> = {}): CustomTool => ({
  name: 'mine',
  description: 'Mine.',
  parameters: { type: 'object', properties: { v: { type: 'string' } } },
  level: 'shell',
  body,
  ...more,
});
const shell = (template: string, more = {}) => tool({ kind: 'shell', template }, more);
const http = (url: string, more = {}) =>
  ({ kind: 'http', method: 'POST', url, headers: {}, body: '', ...more }) as const;
const lineFor = (template: string, v: unknown) =>
  shellLine(template, new Map([['v', v]]), () => false);

describe('a shell template', () => {
  test.each([
    ['printf "[%s]" {{v}}', (v) => `[${v}]`],
    ['printf "[%s]" "a {{v}} b"', (v) => `[a ${v} b]`],
    [`printf "[%s]" 'a {{v}} $b'`, (v) => `[a ${v} $b]`],
    ['printf "[%s]" --x={{ v }}{{v}} # {{v}}', (v) => `[--x=${v}${v}]`],
    ['printf "[%s]" "$(printf %s. {{v}})"', (v) => `[${v}.]`],
    ['cat <<END\n"{{v}}"\nEND', (v) => `"${v}"\n`],
  ])('keeps any value as data in %j', async (template, expected) => {
    const project = await openProject({ 'a.txt': '' });
    await fc.assert(
      fc.asyncProperty(awkward, async (v) => {
        expect(await project.run(lineFor(template, v))).toMatchObject({
          stdout: expected(v),
          exitCode: 0,
        });
      }),
      { numRuns: 25 },
    );
    expect(await project.run('ls')).toMatchObject({ stdout: 'a.txt\n' });
  });

  test('makes a word of each item of a list, and none of what was left out', async () => {
    const project = await openProject();
    const printed = async (v) => (await project.run(lineFor('printf "[%s]" a {{v}} z', v))).stdout;
    expect(await printed(['b c', '*', 1])).toBe('[a][b c][*][1][z]');
    expect(await printed(undefined)).toBe('[a][z]');
    expect(await printed('')).toBe('[a][][z]');
  });

  test('refuses a value that would be read as an option', () => {
    for (const template of ['find {{v}}', 'find "{{v}}"', "find '{{v}}/x'"]) {
      expect(() => lineFor(template, '-delete')).toThrow('read as an option');
    }
    expect(lineFor('grep -- {{v}} a', '-x')).toContain(`'-x'`);
    expect(lineFor('echo {{v}}', -5)).toContain(`'-5'`);
  });

  test.each([
    '{{v}} a',
    'eval echo {{v}}',
    'curl "https://api.test{{v}}"',
    'bash -c "echo {{v}}"',
    'timeout 5 sh -c {{v}}',
    'xargs {{v}}',
    'timeout 5 {{v}}',
    'node -e "console.log({{v}})"',
    'node --eval={{v}}',
    'node {{v}}',
    'echo {{v}} | sh',
    'node <<END\n{{v}}\nEND',
    "sed 's/{{v}}/b/' a",
    "awk -F , '/{{v}}/' a",
    'jq .{{v}} a',
    'echo $(( {{v}} + 1 ))',
    '[[ {{v}} -eq 1 ]]',
    'echo ${a:-{{v}}}',
    "cat <<'END'\n{{v}}\nEND",
  ])('is refused where a value would be code: %j', async (template) => {
    await expect(checkTool(shell(template))).rejects.toThrow('{{v}} stands');
  });

  test.each([
    'node count.js {{v}}',
    'node -e "console.log(process.argv[1])" -- {{v}}',
    `sh -c 'echo "$1"' sh {{v}}`,
    "awk -v x={{v}} '$1 == x' a",
    'jq --arg x {{v}} ".[$x]" a',
    'sed -n 1p {{v}}',
    'grep -w node {{v}}',
    'echo {{v}} | node count.js',
    'timeout 5 grep {{v}} a',
    'npx eslint {{v}}',
    'curl https://api.test/{{v}}',
    'for f in {{v}}; do wc -l "$f"; done',
  ])('is taken where a value is an argument: %j', async (template) => {
    await expect(checkTool(shell(template))).resolves.toBeUndefined();
  });
});

describe('an HTTP template', () => {
  test('keeps any value within its own part of the URL and the body', () => {
    const template = http('https://api.test/a/x{{v}}/b?q={{v}}&k=1', {
      body: '{"text": "say \\"{{v}}\\"", "value": {{v}}}',
    });
    fc.assert(
      fc.property(awkward, (v) => {
        const values = new Map([['v', v]]);
        const { url, body } = requestFor(template, values);
        expect(url.origin + url.hash).toBe('https://api.test');
        expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', `x${v}`, 'b']);
        expect(Object.fromEntries(url.searchParams)).toEqual({ q: v, k: '1' });
        expect(JSON.parse(body)).toEqual({ text: `say "${v}"`, value: v });

        const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
        const form = requestFor(http('https://api.test', { headers, body: 'a={{v}}' }), values);
        expect([...new URLSearchParams(form.body)]).toEqual([['a', v]]);
      }),
    );
  });

  test('refuses a value that would climb the path or add a header', () => {
    const filled = (template, v) => () => requestFor(template, new Map([['v', v]]));
    expect(filled(http('https://api.test/a/{{v}}/b'), '..')).toThrow('cannot be');
    const template = http('https://api.test', { headers: { 'X-Name': '{{v}}' } });
    expect(filled(template, 'a\r\nX-Other: 1')).toThrow('one line');
  });

  test('shows its request without its token, sends it once allowed, and follows no redirect', async () => {
    const received = [];
    const api = await listen(async (request, response) => {
      const { url, headers } = request;
      received.push([url, headers.authorization, await text(request)]);
      response.writeHead(url.includes('moved') ? 307 : 201, { location: '/else' }).end('made');
    });
    onTestFinished(api.close);
    const parameters = { properties: { v: { type: 'string' }, n: { type: 'number', default: 3 } } };
    const body = http(`${api.origin}/{{v}}?key=hunter22`, {
      headers: { Authorization: 'Bot abcd' },
    });
    const customTools = [tool(body, { parameters })];
    const chat = await conversationOver({}, { customTools, mode: 'edits' });
    await chat.send(
      'Go',
      call('mine', { v: 'a b', why: 'To try', extra: null }),
      call('mine', { v: 'moved' }),
      call('mine', { v: 1 }),
      say('Done.'),
    );
    expect(chat.asked[0].payload).toBe(`POST ${api.origin}/a%20b?key=•••\n\n{"n":3}`);
    expect(received).toEqual([
      ['/a%20b?key=hunter22', 'Bot abcd', '{"n":3}'],
      ['/moved?key=hunter22', 'Bot abcd', '{"n":3}'],
    ]);
    expect(chat.server.results()).toEqual([
      'HTTP 201\nmade',
      expect.stringContaining('redirect'),
      expect.stringContaining('Invalid arguments for mine'),
    ]);
    expect(JSON.stringify(chat.log.events)).not.toMatch(/hunter22|abcd"/);
  });
});

test.each([
  [shell('ls', { name: 'my tool' }), 'A name has'],
  [shell('ls', { name: 'mcp__a__b' }), 'A name has'],
  [shell('ls', { description: '' }), 'Describe'],
  [shell('ls', { parameters: { v: { type: 'string' } } }), '"properties"'],
  [shell('ls', { parameters: { properties: { v: { type: 'text' } } } }), 'schema cannot be used'],
  [shell('ls {{other}}'), '{{other}} is not among'],
  [shell('echo "a'), 'cannot be parsed'],
  [tool({ kind: 'script', code: 'return (' }), 'cannot be parsed'],
  [tool(http('https://{{v}}.api.test/')), 'host of the URL'],
  [tool(http('https://api.test{{v}}')), 'host of the URL'],
  [tool(http('{{v}}')), 'must start with http'],
  [tool(http('https://api.test', { body: '{a: {{v}}}' })), 'not JSON'],
])('a tool that could not work is refused with the cause (%#)', async (written, cause) => {
  await expect(checkTool(written)).rejects.toThrow(cause);
});

test('a level picks the row of the gate, and a read tool changes nothing', async () => {
  const levels = ['read', 'write', 'shell'];
  const customTools = [
    ...levels.map((level) => shell(`echo {{v}} >> ${level}.txt`, { name: level, level })),
    shell('rm -f {{v}}', { name: 'critical' }),
  ];
  const chat = await conversationOver({}, { customTools, verify: false });
  const asked = {};
  for (const mode of ['manual', 'edits', 'full']) {
    Object.assign(chat.settings, { mode });
    await chat.send('Go', ...customTools.map(({ name }) => call(name, { v: mode })), say('Done.'));
    asked[mode] = chat.asked.splice(0).map((request) => request.tool);
  }
  expect(asked).toEqual({
    manual: ['write', 'shell', 'critical'],
    edits: ['shell', 'critical'],
    full: ['critical'],
  });
  const written = 'manual\nedits\nfull\n';
  const texts = await Promise.all(levels.map((level) => chat.text(`${level}.txt`)));
  expect(texts).toEqual([null, written, written]);
});

test('rules bind a tool of any level', async () => {
  const chat = await conversationOver(
    { '.env': 'TOKEN=abc' },
    {
      customTools: [shell('cat {{v}}', { level: 'read' })],
      rules: [{ effect: 'deny', command: 'cat', path: '.env' }],
    },
  );
  await chat.send('Go', call('mine', { v: '.env' }), say('Done.'));
  expect(chat.events('decision').at(-1)).toMatchObject({ allowed: false, by: 'rule' });
  expect(chat.told()).not.toContain('TOKEN');
});

test('the model is not told of a tool that is switched off, and a call to it is refused', async () => {
  const chat = await conversationOver({ 'a.txt': 'a' }, { disabledTools: ['edit_file'] });
  const edit = call('edit_file', { path: 'a.txt', edits: [{ old: 'a', new: 'b' }] });
  await chat.send('Go', edit, say('Done.'));
  expect(JSON.stringify(chat.server.requests[0])).not.toContain('edit_file');
  expect(chat.events('tool-result')).toMatchObject([{ outcome: 'denied' }]);
  expect(await chat.text('a.txt')).toBe('a');
});
