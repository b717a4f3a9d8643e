import { expect, onTestFinished, test } from 'vitest';
import { startEverything, startPagedServer } from '../../../e2e/support/mcp-servers';
import { startProtected } from '../../../e2e/support/oauth-server';
import { loginKeyOf, SIGN_IN } from '../../settings/mcp';
import { hostConfigSchema } from '../../settings/settings';
import { SettingsStore } from '../../settings/store';
import '../agent.fixture';
import { Servers } from './servers';

const APP = 'https://app.test/sandlark/';
const { signal } = new AbortController();

function storage() {
  const items = new Map<string, string>();
  return {
    getItem: (name) => items.get(name) ?? null,
    setItem: (name, value) => items.set(name, value),
    removeItem: (name) => items.delete(name),
    toString: () => [...items.values()].join(),
  };
}

/** A protected server, with the worker's side and the page's store wired as the app wires them. */
async function protectedServer(more = {}, starting = startPagedServer()) {
  const target = Object.assign(await starting, { tools: [{ name: 'look' }] });
  const remote = await startProtected(target.url);
  const [lasting, thisTab] = [storage(), storage()];
  const store = new SettingsStore(hostConfigSchema.parse({}), lasting, thisTab);
  const server = { type: 'http', url: remote.url, headers: {}, ...more } as const;
  const key = loginKeyOf(server);
  const servers = new Servers({
    settings: () => store.inForce,
    project: null,
    onStatus() {},
    // The page hears of it a moment later.
    onLogin: (...told) => void setTimeout(() => store.setMcpLogin(...told)),
  });
  onTestFinished(() => [servers, remote, target].forEach((each) => each.close()));

  const list = () => servers.test(server, signal).then((tools) => tools.map(({ name }) => name));
  /** As in Settings, where a refusal brings up the button. */
  async function begin() {
    await expect(list()).rejects.toThrow(SIGN_IN);
    return servers.logins.begin(server, APP);
  }
  async function signIn() {
    const { search } = remote.decide(await begin());
    store.setMcpLogin(key, await servers.logins.finish(search));
  }
  const login = () => store.state.mcpLogins[key];
  return { remote, servers, store, lasting, thisTab, key, list, begin, signIn, login };
}

test('a sign-in gives the tools, and its tokens last only as long as the user says', async () => {
  const { signIn, list, login, store, key, lasting, thisTab, remote } = await protectedServer({
    headers: { 'x-team': 'blue' },
  });
  await signIn();
  expect(await list()).toEqual(['look']);
  const { access_token, refresh_token } = login().tokens;
  expect(store.secrets()).toEqual(expect.arrayContaining([access_token, refresh_token]));
  expect([String(lasting), String(thisTab)].map((text) => text.includes(refresh_token))).toEqual([
    false,
    true,
  ]);
  store.setMcpLogin(key, login(), true);
  expect(String(lasting)).toContain(refresh_token);
  expect(JSON.stringify(remote.seen)).not.toContain('x-team');

  store.setMcpLogin(key, null);
  await expect(list()).rejects.toThrow(SIGN_IN);
  expect(String(lasting) + String(thisTab)).not.toContain(refresh_token);
});

test('the reference server is reached over SSE after a sign-in @extended', async () => {
  const { signIn, list, remote } = await protectedServer({ type: 'sse' }, startEverything('sse'));
  await signIn();
  remote.expire();
  expect(await list()).toContain('echo');
});

test('a token that has run out is renewed once, however many requests meet that', async () => {
  const { signIn, list, login, remote, store, key } = await protectedServer();
  await signIn();
  store.setMcpLogin(key, login(), true);
  for (const round of [1, 2]) {
    const before = login().tokens.refresh_token;
    remote.expire();
    expect(await Promise.all([list(), list(), list()])).toEqual([['look'], ['look'], ['look']]);
    expect(remote.seen.filter(({ path }) => path === '/token')).toHaveLength(1 + round);
    await expect.poll(() => login().tokens.refresh_token).not.toBe(before);
  }
  expect(login().remember).toBe(true);
});

test('an outage of the authorisation server keeps the login, and a revocation ends it', async () => {
  const { signIn, list, login, remote } = await protectedServer();
  await signIn();
  remote.expire();
  remote.isDown = true;
  await expect(list()).rejects.toThrow(SIGN_IN);
  remote.isDown = false;
  expect(await list()).toEqual(['look']);

  remote.revoke();
  await expect(list()).rejects.toThrow(SIGN_IN);
  await expect.poll(login).toBeUndefined();
});

test('a sign-in for more access keeps the access that there was', async () => {
  const { signIn, list, login, remote } = await protectedServer();
  await signIn();
  remote.scope = 'write';
  await signIn();
  expect([await list(), login().tokens.scope]).toEqual([['look'], 'read write']);
});

test.each([
  ['state', 'another', /not to this sign-in/],
  ['iss', 'https://another.test', /issuer/i],
  ['code', 'guessed', /failed/],
])('an answer with another %s gives no tokens', async (name, value, message) => {
  const { begin, remote, servers } = await protectedServer();
  const answer = remote.decide(await begin());
  answer.searchParams.set(name, value);
  await expect(servers.logins.finish(answer.search)).rejects.toThrow(message);
});

test("the user's refusal is reported", async () => {
  const { begin, remote, servers } = await protectedServer();
  const { search } = remote.decide(await begin(), false);
  await expect(servers.logins.finish(search)).rejects.toThrow('refused: access_denied');
});

test('a server that registers no clients works with a client ID', async () => {
  const without = await protectedServer();
  const named = await protectedServer({ clientId: 'mine' });
  for (const { remote } of [without, named]) {
    remote.metadata = { registration_endpoint: undefined };
    remote.clients.set('mine', [APP]);
  }
  await expect(without.begin()).rejects.toThrow(`redirect URL ${APP}, and enter its client ID`);
  await named.signIn();
  named.remote.expire();
  expect(await named.list()).toEqual(['look']);
});

test('no tab is sent to what is no https page, or to a host that a rule denies', async () => {
  const { begin, remote, store } = await protectedServer();
  remote.metadata = { authorization_endpoint: 'blob:page' };
  await expect(begin()).rejects.toThrow('not an https address');
  remote.metadata = {
    authorization_endpoint: `${remote.issuer.replace('127.0.0.1', 'localhost')}/authorize`,
  };
  store.prefer({ rules: [{ effect: 'deny', host: 'localhost' }] });
  await expect(begin()).rejects.toThrow('refused by a rule');
});
