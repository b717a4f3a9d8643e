import { describe, expect, test } from 'vitest';
import { hashOf } from '../../base/hash';
import { encodeText } from '../../fs/text';
import { Mask } from './mask';
import { isSecretByName, SecretFiles } from './secret-files';
import { likelySecrets, secretPartsOf } from './secret-values';

async function learned(files: Record<string, string | Uint8Array>) {
  const contents = new Map();
  const versions = Object.entries(files).map(([path, content]) => {
    const bytes = typeof content === 'string' ? encodeText(content) : content;
    contents.set(hashOf(bytes), bytes);
    return [path, { kind: 'file', hash: hashOf(bytes), size: bytes.length, mode: 0o644 }] as const;
  });
  const secrets = new SecretFiles();
  await secrets.learn(versions, async (hash) => contents.get(hash));
  return secrets;
}

const PEM_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';
const pem = (kind: string) => `-----BEGIN ${kind}-----\n${PEM_LINE}\n-----END ${kind}-----\n`;

describe('files of secrets', () => {
  test.each(
    '.env|a/.env.local|.env copy|.env copy 2|.env (1)|.env - Copy|Copy of .env|.env~|#.env#|.env2|.ENV|prod.env|prod.env.bak|.envrc|.dev.vars|id_rsa|id_ed25519 copy|store.p12'.split(
      '|',
    ),
  )('%s is one by its name', (path) => expect(isSecretByName(path)).toBe(true));

  test.each(
    '.env.example|.env.local.sample|example.env|.env.d.ts|src/env.ts|app.env.ts|.environment.md|id_rsa.pub|.env/lib.py'.split(
      '|',
    ),
  )('%s is not', (path) => expect(isSecretByName(path)).toBe(false));

  test.each([
    ['.npmrc', 'fund=false\n//r.example/:_authToken=sword;fish\n', 'sword;fish'],
    ['.aws/credentials', '[default]\naws_secret_access_key = swordfish\n', 'swordfish'],
    ['.netrc', 'machine a.example login me password swordfish\n', 'swordfish'],
    ['.pgpass', 'db:5432:app:me:swordfish\n', 'swordfish'],
    ['.git-credentials', 'https://me:swordfish@git.example\n', 'swordfish'],
    ['config/master.key', 'swordfish\n', 'swordfish'],
    ['secrets copy.json', '{ /* a */ "db": { "password": "sword\\"fish" } }', 'sword"fish'],
    ['secrets.yml', 'db:\n  password: >\n    swordfish\n', 'swordfish'],
    ['prod.tfvars', 'db_password = "swordfish"\n', 'swordfish'],
    ['tls.pem', pem('PRIVATE KEY'), PEM_LINE],
    ['.env', 'PASS=sword#fish\n', 'sword#fish'],
    ['.env', 'PASS=swordfish\nPASS=other\n', 'swordfish'],
    ['.env', 'PIN=123\n', 'PIN=123'],
    ['.env', Buffer.from('A=1\nP\0I\0N\0=\x007\x000\x004\x001\0\r\0\n\0', 'latin1'), '7041'],
  ])('%s with %j holds one', async (path, content, value) => {
    const secrets = await learned({ [path]: content });
    expect(secrets.paths).toEqual([path]);
    expect(secrets.mask.text(`(${value})`)).toBe('([masked])');
  });

  test('a certificate, and settings with no secret in them, are ordinary files', async () => {
    const files = {
      'ca.pem': pem('CERTIFICATE'),
      '.npmrc': 'fund=false\n//r.example/:_authToken=${NPM_TOKEN}\n',
      'locales/auth.json': '{ "title": "Sign in", "password": "Passwort" }',
    };
    expect((await learned(files)).paths).toEqual([]);
  });

  test('a copy is one under any name, and each tells the names that it sets', async () => {
    const env = 'PORT=1\nEMPTY=\nTOKEN=swordfish\n';
    const secrets = await learned({ 'notes.txt': env, '.env': env });
    expect(secrets.namesIn('notes.txt')).toEqual(['PORT', 'EMPTY', 'TOKEN']);
  });

  test('a value that the template gives too is no secret', async () => {
    const { secrets } = await learned({
      '.env': 'A_KEY=keyboard\nB_KEY=swordfish\n',
      '.env.example': 'A_KEY=keyboard\nB_KEY=\n',
    });
    expect(secrets).toEqual([{ name: 'B_KEY', value: 'swordfish' }]);
  });
});

describe('secret values', () => {
  test.each([
    ['MAIL_PASSWORD', '70413', '70413'],
    ['PGPASSWORD', 'swordfish', 'swordfish'],
    ['SECRET_KEY_BASE', 'swordfish', 'swordfish'],
    ['apiKey', 'swordfish', 'swordfish'],
    ['MAPS', '9f8a7b6c5d4e3f2a1b0c', '9f8a7b6c5d4e3f2a1b0c'],
    ['DATABASE_URL', 'postgres://me:p@ss/w#rd@db.example/app', 'p@ss/w#rd'],
    ['DSN', 'https://9f8a7b6c5d4e3f2a@errors.example/1', '9f8a7b6c5d4e3f2a'],
    ['CONNECTION', 'Server=db;Password=swordfish;Encrypt=true', 'swordfish'],
  ])('%s=%s', (name, value, secret) => {
    expect([...new Set(secretPartsOf(name, value))]).toEqual([secret]);
  });

  test.each([
    'DB_USER=postgres',
    'DIR=public',
    'DB_PASSWORD=postgres',
    'API_KEY=your-api-key-here',
    'TOKEN=${OTHER}',
    'TOKEN_TTL=3600',
    'MAX_TOKENS=4096',
    'SORT_KEY=created',
    'AUTH_URL=http://localhost:3000/a@b',
    'AUTHOR=someone',
    'KEY_FILE=certs/tls.pem',
    'MODEL=claude-sonnet-4-20250514',
    'BUCKET=my-app-uploads2024',
  ])('%s is none', (line) => expect(secretPartsOf(...line.split('='))).toEqual([]));

  test('ordinary code does not look like one', () => {
    const code = `const token = lexer.nextToken2(); password: process.env.DB_PASSWORD_2,
    secret = decodeBase64Url(text); url = "postgres://user:password@host"; class="task-list-item-1-of-many"
    maxToken = 10000000000; headers: { authorization: \`Bearer \${token}\` }`;
    expect(likelySecrets(code)).toEqual([]);
  });
});

describe('a mask', () => {
  const maskOf = (...values: string[]) => new Mask(values.map((value) => ({ name: 'A', value })));

  test('sees through colours, base64 and overlaps', () => {
    const mask = maskOf('secret-one-two', 'one-two-three');
    expect(mask.text('a secret-\x1b[31mone\x1b[0m-two b')).toBe('a [masked] b');
    expect(mask.text('secret-one-two-three!')).toBe('[masked]!');
    for (const user of ['', 'a:', 'ab:', 'abc:']) {
      expect(mask.text(btoa(`${user}secret-one-two\n`))).toMatch(/^.{0,8}\[masked\].{0,4}$/);
    }
  });

  test.each([
    ['JSON', String.raw`p/ä?s\"s&w'o(r)d>>>~`],
    ['JSON within JSON', String.raw`p/ä?s\\\"s&w'o(r)d>>>~`],
    ["Python's JSON", String.raw`p/\u00e4?s\"s&w'o(r)d>>>~`],
    ['encodeURIComponent', "p%2F%C3%A4%3Fs%22s%26w'o(r)d%3E%3E%3E~"],
    ['encodeURI', "p/%C3%A4?s%22s&w'o(r)d%3E%3E%3E~"],
    ['URLSearchParams', 'p%2F%C3%A4%3Fs%22s%26w%27o%28r%29d%3E%3E%3E%7E'],
    ["Python's quote", 'p/%C3%A4%3Fs%22s%26w%27o%28r%29d%3E%3E%3E~'],
    ["Python's urlencode", 'p%2F%C3%A4%3Fs%22s%26w%27o%28r%29d%3E%3E%3E~'],
    ...(['base64', 'base64url', 'hex'] as const).map((encoding) => [
      encoding,
      Buffer.from(`p/ä?s"s&w'o(r)d>>>~`).toString(encoding).replace(/=+$/, ''),
    ]),
  ])('hides all of a value as %s writes it', (_, printed) => {
    expect(maskOf(`p/ä?s"s&w'o(r)d>>>~`).text(`is ${printed}.`)).toBe('is [masked].');
  });

  test('hides a short value that is in base64 by itself', () => {
    const printed = `${btoa('70413')} ${btoa('70413\n')}`;
    expect(maskOf('70413').text(printed)).toBe('[masked]= [masked]');
  });

  test('hides a value at which base64 is wrapped, and unwraps nothing else', () => {
    const wrapped = (text: string) => btoa(text).replace(/.{76}/g, '$&\n');
    const mask = maskOf('secret-one-two');
    expect(mask.text(wrapped(`${'x'.repeat(50)}secret-one-two`))).toContain('[masked]');
    const other = wrapped('x'.repeat(200));
    expect(mask.text(`${other} secret-one-two`)).toBe(`${other} [masked]`);
  });

  test('hides a token that a limit has cut short', () => {
    expect(maskOf('9f8a7b6c5d4e3f2a1b0c9d8e').text('is 9f8a7b6c5d4e3f2a…')).toBe('is [masked]…');
  });

  test('leaves a public key alone that starts as the secret one does', () => {
    const key = 'pk_live_51Ha7b6c5d4e3f2aPUBLIC1b0c9d8e';
    expect(maskOf('sk_live_51Ha7b6c5d4e3f2aSECRET1b0c9d8e').text(key)).toBe(key);
  });

  test('leaves a short value alone within a longer word or number', () => {
    expect(maskOf('7041', 'lark').text('170413 larks 7041 a\\nlark')).toBe(
      '170413 larks [masked] a\\n[masked]',
    );
  });
});
