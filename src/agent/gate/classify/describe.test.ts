import { expect, test } from 'vitest';
import { describeArgv, describeCommand } from './describe';

test('lists every command, unwrapped and unquoted', () => {
  expect(describeCommand(`timeout 5 g'it' "push" && echo $(cat "$f")`).commands).toEqual([
    ['timeout', '5', 'git', 'push'],
    ['git', 'push'],
    ['cat', '$f'],
    ['echo', '$(…)'],
  ]);
});

test.each([`bash -c 'git push'`, 'eval git push', 'sudo -u me git push', 'f() { git push; }; f'])(
  'finds the command inside %s',
  (line) => expect(describeCommand(line).commands).toContainEqual(['git', 'push']),
);

test.each([
  ['curl -H "a: b" -o out.txt https://me:pw@API.example.com:8443/x', ['api.example.com']],
  ['curl example.com/$path example.org.', ['example.com', 'example.org']],
  ['curl "https://$host/x"', []],
  ['git clone git@example.com:a/b.git', ['example.com']],
  ['git push origin main:main', []],
  ['scp a.txt me@example.com:b', ['example.com']],
  ['ssh -p 22 me@example.com ls', ['example.com']],
  [
    'npm i --registry=https://example.com a@https://example.org/a.tgz',
    ['example.com', 'example.org'],
  ],
])('%s cannot be undone, and names the hosts %j', (line, hosts) => {
  expect(describeCommand(line)).toMatchObject({ hosts, irreversible: true });
});

test('a URL that is only text is no host', () => {
  const description = describeCommand('grep https://example.com a; rm a');
  expect(description).toMatchObject({ hosts: [], irreversible: false });
});

test('names variables, and never their values', () => {
  const line = 'A=secret env B=secret ls "$C" ${D:-$E} $1 $((F + 1)); export G=secret; read H';
  expect(describeCommand(line).variables.sort()).toEqual([...'ABCDEFGH']);
});

test.each([
  ...['curl a', 'wget a', 'git -C a fetch', 'git pull', 'npm ci', 'npm i', 'npm publish', 'yarn'],
  ...['npm create vite', 'npm init vite', 'pnpm add a', 'npx a', 'npm exec a', 'env /bin/curl a'],
])('%s uses the network', (line) => expect(describeArgv(line.split(' ')).network).toBe(true));

test.each([
  'npm test',
  'npm run dev',
  'npm init -y',
  'yarn test',
  'pnpm test:unit',
  'git commit',
  'rsync a b',
])('%s does not', (line) =>
  expect(describeArgv(line.split(' '))).toEqual({ hosts: [], network: false }),
);
