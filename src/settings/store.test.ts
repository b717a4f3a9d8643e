import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { memoryStorage } from '../base/stored.fixture';
import { hostConfigSchema } from './settings';
import { SettingsStore } from './store';
import { lacksToken, NOT_KEPT } from './tool-credentials';
import released from '../../e2e/samples/settings-1.json';

const HOST = hostConfigSchema.parse({});

function browser(lasting = memoryStorage()) {
  return { lasting, open: (tab = memoryStorage()) => new SettingsStore(HOST, lasting, tab) };
}

const remote = (token: string) => ({
  type: 'http' as const,
  url: 'https://mcp.test/mcp',
  headers: { Authorization: `Bearer ${token}`, 'X-Toolsets': 'repos,issues' },
});
const toolOf = (body) => ({ name: 't', description: 'd', parameters: {}, level: 'read', body });

test('each endpoint has its own key, which outlives the tab only while it is remembered', () => {
  const { lasting, open } = browser();
  const tab = memoryStorage();
  const settings = open(tab);
  settings.setApiKey('https://a.test/v1', { value: 'key-a', remember: true });
  settings.setApiKey('https://b.test/v1', { value: 'key-b', remember: false });
  expect(open(tab).keyFor('https://b.test/v1/')).toEqual({ value: 'key-b', remember: false });
  for (const other of ['http://a.test/v1', 'https://a.test/v1/x', 'https://a.test.example/v1']) {
    expect(settings.keyFor(other)).toBeUndefined();
  }
  expect(open().secrets()).toEqual(['key-a']);

  settings.setApiKey('https://a.test/v1', { value: 'key-a', remember: false });
  expect(lasting.text()).not.toContain('key-');
  settings.setApiKey('https://a.test/v1', { value: '', remember: false });
  expect(settings.secrets()).toEqual(['key-b']);
  expect(tab.text()).not.toContain('key-a');
});

describe('the token of a server or a tool', () => {
  const TOKEN = 'q7Zr2Lx9Vb4Nk8Tc';
  const stdio = (fields) => ({ type: 'stdio', command: 'npx', args: [], env: {}, ...fields });
  const http = (fields) =>
    toolOf({
      kind: 'http',
      method: 'POST',
      url: 'https://a.test',
      headers: {},
      body: '',
      ...fields,
    });

  test.each([
    ['hunter-two', remote('hunter-two')],
    ['hunter-two', { ...remote(''), headers: { 'X-Api-Key': 'hunter-two' } }],
    ['hunter-two', { ...remote(''), headers: {}, url: 'https://m.test/?api_key=hunter-two&a=b' }],
    [TOKEN, { ...remote(''), headers: {}, url: `https://m.test/s/${TOKEN}/mcp` }],
    ['hunter-two', stdio({ env: { GITHUB_TOKEN: 'hunter-two' } })],
    ['hunter-two', stdio({ args: ['--token', 'hunter-two'] })],
    ['hunter-two', stdio({ args: ['--api-key=hunter-two'] })],
    ['hunter-two', stdio({ args: ['--header', 'Authorization: Bearer hunter-two'] })],
    ['hunter-two', stdio({ args: ['postgres://me:hunter-two@db.test/app'] })],
    ['hunter-two', http({ headers: { Authorization: 'Bearer hunter-two' } })],
    ['hunter-two', http({ body: '{"api_key": "hunter-two", "q": "{{query}}"}' })],
    ['hunter-two', toolOf({ kind: 'shell', template: 'curl -H "X-Api-Key: hunter-two" {{url}}' })],
    ['hunter-two', toolOf({ kind: 'shell', template: 'API_KEY=hunter-two node ask.js' })],
    [TOKEN, toolOf({ kind: 'script', code: `const key = '${TOKEN}';` })],
  ])('%s in %j is kept for the tab, unless it is remembered', (token, holder) => {
    const holding = (one) => ('body' in one ? { customTools: [one] } : { mcpServers: { one } });
    const heldBy = ({ state }) => state.customTools[0] ?? state.mcpServers.one;
    const { lasting, open } = browser();
    const tab = memoryStorage();
    open(tab).prefer(holding(holder));
    expect(lasting.text()).not.toContain(token);
    expect(heldBy(open(tab))).toEqual(holder);
    expect(heldBy(open())).toEqual(JSON.parse(JSON.stringify(holder).replace(token, NOT_KEPT)));
    expect(lacksToken(heldBy(open()))).toBe(true);

    open(tab).prefer(holding({ ...holder, remember: true }));
    expect(heldBy(open())).toEqual({ ...holder, remember: true });
  });

  test.each([
    stdio({ args: ['-y', '@scope/server-sqlite3-tools', '--no-auth', '--port', '8080'] }),
    stdio({ env: { NODE_ENV: 'production', TOKEN_FILE: '/work/token.txt' } }),
    { type: 'http', url: 'https://a1b2c3d4e5f6.tunnel.test/mcp', headers: {} },
    http({ headers: { Authorization: 'Bearer {{token}}' }, url: 'https://a.test/?key={{key}}' }),
    toolOf({ kind: 'shell', template: 'grep -rn "token: " --include=*.ts {{folder}}' }),
    toolOf({ kind: 'script', code: 'const key="name"; return uint8ArrayToBase64(args[key]);' }),
  ])('%j has none, and is kept whole', (one) => {
    const { open } = browser();
    const first = open();
    first.prefer('body' in one ? { customTools: [one] } : { mcpServers: { one } });
    expect(open().state).toEqual(first.state);
  });

  test('stays when another tab changes a level, and does not follow it to another address', () => {
    const { open } = browser();
    const first = open();
    first.prefer({ mcpServers: { docs: remote('first-token') } });
    const second = open();
    const edit = (fields) => {
      second.prefer({ mcpServers: { docs: { ...second.state.mcpServers.docs, ...fields } } });
      first.refresh();
      return first.state.mcpServers.docs;
    };
    expect(edit({ levels: { a: 'read' } })).toEqual({
      ...remote('first-token'),
      levels: { a: 'read' },
    });
    expect(edit(remote('second-token'))).toMatchObject(remote('first-token'));
    expect(JSON.stringify(edit({ url: 'https://other.test' }))).not.toContain('first-token');
  });
});

describe('two tabs', () => {
  const key = (n: number) => ({ value: `secret-${n}`, remember: n % 2 === 0 });
  const EDITS = [
    (state, n) => ({ rules: [...state.rules, { effect: 'deny', path: `path-${n}` }] }),
    (state, n) => ({ disabledTools: [...state.disabledTools, `tool-${n}`] }),
    (state, n) => ({ apiKeys: { ...state.apiKeys, [`https://${n}.test`]: key(n) } }),
    (state, n) => ({ gitTokens: { ...state.gitTokens, [`https://${n}.test`]: key(n) } }),
    (state, n) => ({
      mcpServers: { ...state.mcpServers, [`s${n}`]: { ...remote(key(n).value), ...key(n) } },
    }),
    (state, n) => ({
      customTools: [
        ...state.customTools,
        { ...toolOf({ kind: 'shell', template: 'ls' }), name: `t${n}` },
      ],
    }),
  ];

  test('lose nothing that either adds, in any order, and share only what is remembered', () => {
    const step = fc.record({
      tab: fc.nat(1),
      edit: fc.nat(EDITS.length - 1),
      first: fc.constantFrom('nothing', 'refresh', 'reload'),
    });
    const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
      const { lasting, open } = browser();
      const storages = [memoryStorage(), memoryStorage()];
      const tabs = storages.map(open);
      for (const [n, { tab, edit, first }] of steps.entries()) {
        if (first === 'refresh') tabs[tab].refresh();
        if (first === 'reload') tabs[tab] = open(storages[tab]);
        tabs[tab].prefer(EDITS[edit](tabs[tab].state, n));
      }
      for (const tab of tabs) tab.refresh();
      const { rules, disabledTools, mcpServers, customTools } = open().state;
      const count = (kind: number) => steps.filter(({ edit }) => edit === kind).length;
      expect(
        [rules, disabledTools, Object.keys(mcpServers), customTools].map((all) => all.length),
      ).toEqual([0, 1, 4, 5].map(count));
      for (const [n, { tab, edit }] of steps.entries()) {
        if (![2, 3, 4].includes(edit)) continue;
        const { value, remember } = key(n);
        expect(tabs[tab].secrets()).toContain(value);
        expect(tabs[1 - tab].secrets().includes(value)).toBe(remember);
        expect(lasting.text().includes(`${value}"`)).toBe(remember);
      }
    });
    fc.assert(property, { numRuns: 60 });
  });

  test('do not bring back what the other removed', () => {
    const { open } = browser();
    const first = open();
    first.prefer({ rules: [{ effect: 'deny', path: 'a' }] });
    first.setGitToken('https://git.test', { value: 'old', remember: true });
    open().prefer({ rules: [], gitTokens: {} });
    first.prefer({ rules: [...first.state.rules, { effect: 'ask', path: 'b' }] });
    for (const { state } of [first, open()]) {
      expect([state.rules, state.gitTokens]).toEqual([[{ effect: 'ask', path: 'b' }], {}]);
    }
  });

  test('share rules at once, and the mode and the model only with a tab that opens later', () => {
    const { open } = browser();
    const first = open();
    const model = { format: 'chat', baseUrl: 'https://a.test', name: 'm' };
    open().prefer({ mode: 'full', model, profiles: ['read-only'] });
    first.refresh();
    expect(first.inForce).toMatchObject({ mode: 'manual', model: null, profiles: ['read-only'] });
    first.prefer({ theme: 'dark' });
    expect(first.state.mode).toBe('manual');
    expect(open().state).toMatchObject({ mode: 'full', model, theme: 'dark' });
  });

  test('keep a service’s key with its address, and off the disk whatever the other ticks', () => {
    const { lasting, open } = browser();
    const [first, second] = [open(), open()];
    const set = (tab, web) => tab.prefer({ web: { ...tab.state.web, ...web } });
    set(first, { searchKey: 'search-key', imageKey: 'image-key' });
    set(second, { imageProvider: 'fal' });
    first.refresh();
    expect(first.state.web).toMatchObject({ searchKey: 'search-key', imageKey: '' });
    set(second, { remember: true });
    first.prefer({ theme: 'dark' });
    expect(lasting.text()).not.toContain('search-key');
  });
});

test('a newer release’s settings are not overwritten, and a choice still holds for the tab', () => {
  const newer = { 'sandlark.settings': '{"version":3,"all":"else"}' };
  const { lasting, open } = browser(memoryStorage(newer));
  const settings = open();
  expect(() => settings.prefer({ profiles: ['read-only'] })).toThrow('newer Sandlark');
  expect(settings.inForce.profiles).toEqual(['read-only']);
  expect(lasting.text()).toBe(newer['sandlark.settings']);
});

describe('what the first release stored', () => {
  function expectWhole(settings: SettingsStore) {
    expect(settings.inForce).toMatchObject(released.settings);
    expect(settings.git).toEqual(released.git);
    expect(settings.state.theme).toBe('dark');
    for (const { baseUrl, ...key } of released.keys) expect(settings.keyFor(baseUrl)).toEqual(key);
  }

  test('opens whole, once, and no secret changes how long it is kept', () => {
    const { lasting, open } = browser(memoryStorage(released.localStorage));
    const tab = memoryStorage(released.sessionStorage);
    expectWhole(open(tab));
    for (const name of Object.keys({ ...released.localStorage, ...released.sessionStorage })) {
      expect(lasting.getItem(name) ?? tab.getItem(name)).toBeNull();
    }
    open(tab).prefer({ npmRegistry: 'https://npm.test' });
    expectWhole(open(tab));
    expect(lasting.text()).not.toContain('tab-');
    expect(open().secrets()).toEqual(
      expect.arrayContaining(['kept-api-key', 'kept-git-token', 'kept-server', 'kept-tool']),
    );
  });

  test('opens whole in a tab that reloads after another has upgraded it', () => {
    const { open } = browser(memoryStorage(released.localStorage));
    open();
    expectWhole(open(memoryStorage(released.sessionStorage)));
  });

  test('stays as it is if storage is full', () => {
    const lasting = memoryStorage(released.localStorage);
    const before = lasting.text();
    lasting.setItem = () => {
      throw new DOMException('Full', 'QuotaExceededError');
    };
    expectWhole(browser(lasting).open(memoryStorage(released.sessionStorage)));
    expect(lasting.text()).toBe(before);
  });

  test('keeps a key of the time when there was room for only one', () => {
    const single = { version: 1, baseUrl: 'https://a.test', value: 'key-a', remember: true };
    const { open } = browser(memoryStorage({ 'sandlark.api-key': JSON.stringify(single) }));
    open().setApiKey('https://b.test', { value: 'key-b', remember: true });
    expect(open().secrets()).toEqual(['key-a', 'key-b']);
  });
});
