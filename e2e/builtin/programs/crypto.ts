import { module, type Program } from './program';

/** `show` prints what a step gives or how it fails, without OpenSSL's numbers and source lines. */
const PRELUDE = `
  import crypto from 'node:crypto';
  const show = async (name, step) => {
    try { console.log(name, await step()) } catch (error) { console.log(name, error.name, error.code) }
  };
  const bytes = (length) => Buffer.from(Array.from({ length }, (_, index) => index));
  const hex = (data) => Buffer.from(data).toString('hex');
`;

/** Issues certificates, so that no key is kept in the repository and none of them expires. */
const ISSUER = `
  const der = (tag, ...parts) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const { length } = body;
    const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length];
    return Buffer.concat([Buffer.from([tag, ...size]), body]);
  };
  const sequence = (...parts) => der(0x30, ...parts);
  const oid = (digits) => der(6, Buffer.from(digits, 'hex'));
  const nameOf = (name) => sequence(der(0x31, sequence(oid('550403'), der(12, name))));
  const extension = (id, value) => sequence(oid(id), der(4, value));
  const ED25519 = sequence(oid('2b6570'));

  function issue(name, { by, isAuthority, until = '29990101000000Z', host = 'localhost', isForged } = {}) {
    const seed = crypto.hash('sha256', name, 'buffer');
    const pkcs8 = sequence(der(2, [0]), ED25519, der(4, der(4, seed)));
    const key = crypto.createPrivateKey({ key: pkcs8, format: 'der', type: 'pkcs8' });
    const use = isAuthority
      ? extension('551d13', sequence(der(1, [255])))
      : extension('551d11', sequence(der(0x82, host), der(0x87, [127, 0, 0, 1])));
    const body = sequence(
      der(0xa0, der(2, [2])), der(2, [7]), ED25519, nameOf(by?.name ?? name),
      sequence(der(0x17, '200101000000Z'), der(0x18, until)), nameOf(name),
      crypto.createPublicKey(key).export({ format: 'der', type: 'spki' }), der(0xa3, sequence(use)),
    );
    const signature = crypto.sign(null, body, isForged || !by ? key : by.key);
    const cert = String(new crypto.X509Certificate(sequence(body, ED25519, der(3, [0], signature))));
    return { name, cert, key: key.export({ format: 'pem', type: 'pkcs8' }) };
  }
  const root = issue('Root', { isAuthority: true });
  const site = issue('Site', { by: root });
`;

/** `meet` makes one connection, and prints what each end saw of it. */
const MEETING = `
  import { once } from 'node:events';
  import tls from 'node:tls';
  const listen = async (server) => (await once(server.listen(0), 'listening'), server.address().port);
  const describe = (socket) => [
    socket.authorized, socket.authorizationError, socket.alpnProtocol, socket.servername,
    socket.getProtocol(), socket.getCipher().name, socket.getPeerCertificate().subject?.CN,
  ].join();
  async function meet(name, serverOptions, clientOptions) {
    const saw = { server: [], client: [] };
    const server = tls.createServer(serverOptions, (socket) => {
      saw.server.push(describe(socket));
      socket.on('error', () => {}).end('hello');
    });
    server.on('tlsClientError', (error) => saw.server.push(error.code));
    const client = tls.connect({ port: await listen(server), ca: root.cert, ...clientOptions });
    client.on('secureConnect', () => saw.client.push(describe(client)));
    client.on('data', (data) => saw.client.push(String(data)));
    // OpenSSL's versions differ in the name of one alert.
    client.on('error', (error) => saw.client.push(error.code.replace(/SSL_.*(?=ALERT_HANDSHAKE)/, '')));
    await new Promise((resolve) => client.on('close', resolve));
    await once(server.close(), 'close');
    await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    console.log(name, saw);
  }
`;

const program = (...parts: string[]): Program => module([PRELUDE, ...parts].join('\n'));

export const crypto = {
  'hashes, HMAC and derived keys': program(`
    for (const name of ['md5', 'RSA-SHA1', 'SHA-256', 'sha512', 'sha3-256', 'blake2b512', 'md4', 'none']) {
      await show(name, () => crypto.createHash(name).update('é', 'latin1').update(bytes(200)).digest('base64url'));
      await show(name, () => crypto.createHmac(name, 'key').update('text').digest('hex'));
    }
    await show('copy', () => crypto.createHash('shake128').update('a').copy({ outputLength: 5 }).digest());
    await show('pbkdf2', () => crypto.pbkdf2Sync('a', 'b', 3, 40, 'sha1'));
    await show('hkdf', () => crypto.hkdfSync('sha256', 'a', 'b', 'c', 9));
    await show('scrypt', () => crypto.scryptSync('a', 'b', 9, { N: 16 }));
    await show('scrypt', () => crypto.scryptSync('a', 'b', 9, { N: 2 ** 20 }));
    await show('equal', () => [crypto.timingSafeEqual(bytes(3), bytes(3)), crypto.timingSafeEqual(bytes(1), Buffer.of(1))]);
    await show('unequal', () => crypto.timingSafeEqual(bytes(3), bytes(4)));
    await show('random', () => new Set(crypto.randomBytes(200_000).subarray(-9000)).size);
    await show('shared', () => crypto.randomFillSync(new Uint8Array(new SharedArrayBuffer(64))).some(Boolean));
    const password = bytes(4);
    crypto.pbkdf2(password, 'b', 1, 4, 'md5', console.log);
    password.fill(9);
  `),
  'ciphers, and what they refuse': program(`
    const run = (cipher, data) => Buffer.concat([cipher.update(data), cipher.final()]);
    const sealed = run(crypto.createCipheriv('aes-256-cbc', bytes(32), bytes(16)), 'a secret');
    await show('cbc', () => [sealed, run(crypto.createDecipheriv('aes256', bytes(32), bytes(16)), sealed)]);
    await show('wrong key', () => run(crypto.createDecipheriv('aes256', Buffer.alloc(32), bytes(16)), sealed));
    await show('cut', () => run(crypto.createDecipheriv('aes256', bytes(32), bytes(16)), bytes(5)));
    await show('key', () => crypto.createCipheriv('aes256', bytes(16), bytes(16)));
    await show('iv', () => crypto.createCipheriv('aes256', bytes(32), null));
    await show('name', () => crypto.createCipheriv('none', bytes(32), null));
    await show('wrap', () => run(crypto.createCipheriv('aes128-wrap', bytes(16), Buffer.alloc(8, 0xa6)), bytes(16)));
    for (const name of ['aes-256-gcm', 'chacha20-poly1305']) {
      const cipher = crypto.createCipheriv(name, bytes(32), bytes(12)).setAAD(bytes(3));
      const [text, tag] = [run(cipher, 'a secret'), cipher.getAuthTag()];
      const open = () => crypto.createDecipheriv(name, bytes(32), bytes(12)).setAuthTag(tag);
      await show(name, () => [text, tag, run(open().setAAD(bytes(3)), text), crypto.getCipherInfo(name)]);
      await show('changed', () => run(open().setAAD(bytes(4)), text));
    }
  `),
  'keys, signatures and key agreement': program(`
    for (const [type, options] of [['rsa', { modulusLength: 1024 }], ['ec', { namedCurve: 'P-384' }], ['ed25519']]) {
      const { privateKey, publicKey } = crypto.generateKeyPairSync(type, options);
      const locked = privateKey.export({ format: 'pem', type: 'pkcs8', cipher: 'aes128', passphrase: 'p' });
      const jwk = { key: publicKey.export({ format: 'jwk' }), format: 'jwk' };
      const signature = crypto.sign(null, bytes(9), { key: locked, passphrase: 'p' });
      await show(type, () => [publicKey.asymmetricKeyDetails, Object.keys(jwk.key), crypto.createPublicKey(jwk).equals(publicKey)]);
      await show('verify', () => [9, 8].map((length) => crypto.verify(null, bytes(length), jwk, signature)));
      await show('stream', () => crypto.createVerify('sha256').update(bytes(9)).verify(publicKey, signature));
      await show('locked', () => crypto.createPrivateKey(locked));
      await show('encrypt', () => crypto.privateDecrypt(privateKey, crypto.publicEncrypt(publicKey, bytes(3))));
    }
    await show('cloned', () => structuredClone(crypto.createSecretKey(bytes(3))).export());
    await show('no key', () => crypto.createPublicKey('a secret'));
    const [one, other] = [5, 6].map((length) => crypto.createECDH('prime256v1').setPrivateKey(bytes(length)));
    await show('ecdh', () => one.computeSecret(other.getPublicKey(null, 'compressed')));
    await show('off the curve', () => one.computeSecret(Buffer.alloc(65, 4)));
  `),
  'Web Crypto': program(`
    const { subtle } = globalThis.crypto;
    await show('digest', () => subtle.digest('SHA-256', bytes(3)));
    for (const how of [{ name: 'AES-GCM', iv: bytes(12) }, { name: 'AES-CTR', counter: Buffer.alloc(16, 255), length: 8 }]) {
      const key = await subtle.importKey('raw', bytes(16), how.name, true, ['encrypt', 'decrypt']);
      await show(how.name, async () => [hex(await subtle.encrypt(how, key, bytes(40))), await subtle.exportKey('jwk', key)]);
      await show('decrypt', () => subtle.decrypt(how, key, bytes(20)));
    }
    const how = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
    const { privateKey, publicKey } = await subtle.generateKey(how, true, ['sign', 'verify']);
    const imported = await subtle.importKey('spki', await subtle.exportKey('spki', publicKey), how, true, ['verify']);
    await show('ecdsa', async () => subtle.verify(how, imported, await subtle.sign(how, privateKey, bytes(3)), bytes(3)));
  `),
  'a certificate': program(
    ISSUER,
    `const [leaf, authority] = [issue('A, B', { by: root, host: '*.example.test' }), root].map(({ cert }) => new crypto.X509Certificate(cert));
    console.log(leaf, leaf.toLegacyObject(), leaf.ca, authority.ca);
    console.log(leaf.checkIssued(authority), leaf.verify(authority.publicKey), leaf.verify(leaf.publicKey));
    console.log(['a.example.test', 'a.b.example.test'].map((host) => leaf.checkHost(host)), leaf.checkIP('127.0.0.1'));
    await show('none', () => new crypto.X509Certificate('text'));`,
  ),
  "TLS verifies the server's certificate": program(
    ISSUER,
    MEETING,
    `const middle = issue('Middle', { by: root, isAuthority: true });
    const under = (issuer) => ({ ...issue('Far', { by: issuer }), cert: issue('Far', { by: issuer }).cert + issuer.cert });
    await meet('trusted', site);
    await meet('by address', site, { host: '127.0.0.1' });
    await meet('through an intermediate', under(middle));
    await meet('through one that is no authority', under(site));
    await meet('unknown root', under(middle), { ca: undefined });
    await meet('unknown issuer', site, { ca: undefined });
    await meet('self-signed', issue('Self'));
    await meet('self-signed and let through', issue('Self'), { rejectUnauthorized: false });
    await meet('self-signed and trusted', issue('Self'), { ca: issue('Self').cert });
    await meet('expired', issue('Old', { by: root, until: '20210101000000Z' }));
    await meet('forged', issue('Forged', { by: root, isForged: true }));
    await meet('another host', site, { servername: 'example.test' });
    await show('wrong key', () => tls.createServer({ cert: site.cert, key: root.key }));`,
  ),
  'TLS negotiates, and verifies clients': program(
    ISSUER,
    MEETING,
    `const strict = { ...site, ca: root.cert, requestCert: true };
    await meet('client', strict, issue('Client', { by: root }));
    await meet('no client certificate', strict);
    await meet('no client certificate in 1.2', strict, { maxVersion: 'TLSv1.2' });
    await meet('a stranger', { ...strict, rejectUnauthorized: false }, issue('Stranger'));
    await meet('alpn', { ...site, ALPNProtocols: ['b', 'a'] }, { ALPNProtocols: ['a', 'b'] });
    await meet('alpn by callback', { ...site, ALPNCallback: ({ protocols }) => protocols[1] }, { ALPNProtocols: ['a', 'b'] });
    await meet('no alpn', { ...site, ALPNProtocols: ['b'] }, { ALPNProtocols: ['a'] });
    await meet('1.2', site, { maxVersion: 'TLSv1.2' });
    await meet('no version', { ...site, minVersion: 'TLSv1.3' }, { maxVersion: 'TLSv1.2' });
    const named = tls.createSecureContext(issue('Named', { by: root, host: 'named.test' }));
    await meet('sni', { ...site, SNICallback: (name, done) => setImmediate(done, null, named) }, { servername: 'named.test' });`,
  ),
  'HTTPS, fetch, and TLS over a stream': program(
    ISSUER,
    MEETING,
    `import http from 'node:http';
    import https from 'node:https';
    import { duplexPair } from 'node:stream';
    import { buffer, text } from 'node:stream/consumers';
    const [secure, plain] = [https.createServer(site), http.createServer()];
    secure.on('request', (request, response) => request.pipe(response));
    const [port, plainPort] = [await listen(secure), await listen(plain)];
    const post = async (client, port, body) => {
      const [response] = await once(client.request({ port, method: 'POST', ca: root.cert }).end(body), 'response');
      return crypto.hash('md5', await buffer(response));
    };
    for (const length of [3, 2_000_000]) await show('echo', () => post(https, port, bytes(length)));
    await show('to a plain server', () => post(https, plainPort));
    await show('from a plain client', () => post(http, port));
    const get = () => fetch('https://localhost:' + port, { method: 'POST', body: 'hi' }).then(
      (response) => response.text(), (error) => error.cause.code);
    await show('fetch', get);
    tls.setDefaultCACertificates([root.cert]);
    await show('fetch', get);
    const [near, far] = duplexPair();
    new tls.TLSSocket(far, { isServer: true, ...site }).end('over a stream');
    await show('duplex', () => text(tls.connect({ socket: near })));
    const bare = new tls.TLSSocket().connect(port, () => bare.write('GET / HTTP/1.0\\r\\n\\r\\n'));
    await show('begun by a write', async () => (await text(bare)).slice(0, 15));
    secure.close();
    plain.close();`,
  ),
};
