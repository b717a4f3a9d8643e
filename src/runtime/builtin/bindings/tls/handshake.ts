// A handshake in the shape of TLS 1.3's, for two ends that are both this code. Each message is a
// line of JSON. The ends agree on a key by X25519, and each signs all that was said before.
//
//   client  hello    what it can do, whom it wants, its key share
//   server  choice   what was picked, its key share. From here on, records are encrypted.
//   server  proof    its certificates and signature
//   client  proof    its own, if it was asked and has any
//   server  done     only before TLS 1.3, where a client waits to hear that it was accepted
import { x25519 } from '@noble/curves/ed25519.js';
import { hkdf } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import * as z from 'zod/mini';
import { fromBase64, toBase64 } from '../../../../base/bytes';
import { Certificate } from '../crypto/certificates/certificate';
import { verifyChain, type Problem, type Role } from '../crypto/certificates/chain';
import { randomBytes } from '../crypto/host';
import { messageScheme } from '../crypto/keys/signatures';
import { Failure, RecordReader, RecordType, RecordWriter } from './records';
import { TLS_1_3, type Identity, type SecureContext } from './secure-context';
import type { Suite } from './suites';

const KEY_BYTES = 32;
const NEWLINE = 10;

const bytes = z.pipe(z.string(), z.transform(fromBase64));
const Hello = z.object({
  versions: z.array(z.number()),
  suites: z.array(z.string()),
  protocols: z.array(z.string()),
  servername: z.optional(z.string()),
  wantsOcsp: z.boolean(),
  share: bytes,
});
const Choice = z.object({
  version: z.number(),
  suite: z.string(),
  protocol: z.optional(z.string()),
  ocspResponse: z.optional(bytes),
  wantsCertificate: z.boolean(),
  share: bytes,
});
const Proof = z.object({ chain: z.array(bytes), signature: z.optional(bytes) });
const Done = z.object({});

/** What a step of the handshake waits for. */
type Steps<Result = void> = Generator<'peer' | 'program', Result, undefined>;

/** The program's part in the handshake. */
export interface Hooks {
  /** Lets it pick the certificates for a name. The handshake waits while this gives true. */
  isChoosingContext(): boolean;
  /** One of the protocols that the client offered. False refuses them all. */
  chooseProtocol(offered: string[]): string | false | undefined;
  receivedOcsp(response?: Uint8Array): void;
}

export class Handshake {
  readonly reader = new RecordReader();
  readonly writer = new RecordWriter();

  // Settings. On a server, `servername` and `wantsOcsp` are the client's.
  /** Where certificates come from. Versions and suites stay those of the first context. */
  credentials: SecureContext;
  protocols: string[] = [];
  servername?: string;
  wantsOcsp = false;
  ocspResponse?: Uint8Array;
  wantsCertificate = false;
  needsCertificate = false;

  // Results.
  version?: number;
  suite?: Suite;
  protocol?: string;
  identity?: Identity;
  peerChain: Certificate[] = [];
  /** Why the peer is not to be trusted. It is for Node's library to act on that. */
  problem?: Problem;

  readonly #context: SecureContext;
  readonly #hooks: Hooks;
  readonly #steps: Steps;
  readonly #transcript = sha256.create();
  readonly #ownShare = randomBytes(KEY_BYTES);
  #secret?: Uint8Array;

  constructor(
    readonly role: Role,
    context: SecureContext,
    hooks: Hooks,
  ) {
    this.credentials = this.#context = context;
    this.#hooks = hooks;
    this.#steps = role === 'client' ? this.#asClient() : this.#asServer();
  }

  /** Goes as far as it can, and tells whether that was to the end. Throws a `Failure`. */
  advance(): boolean {
    return this.#steps.next().done === true;
  }

  /** Bytes that only the two ends know. */
  derive(label: string, length: number, context: Uint8Array = new Uint8Array()): Uint8Array {
    if (!this.#secret) throw Failure.unexpected();
    return hkdf(sha256, this.#secret, context, utf8ToBytes(label), length);
  }

  *#asClient(): Steps {
    const { versions, suites } = this.#context;
    if (versions.length === 0) throw new Failure(0xbf, 'no protocols available');
    const { protocols, servername, wantsOcsp } = this;
    const names = suites.map(({ name }) => name);
    this.#send({ versions, suites: names, protocols, servername, wantsOcsp, share: this.#share() });
    const choice = yield* this.#receive(Choice);
    this.version = choice.version;
    this.suite = suites.find(({ name }) => name === choice.suite);
    this.protocol = choice.protocol;
    this.#agree(choice.share, 'server');
    yield* this.#checkProof('server');
    if (this.peerChain.length === 0) throw Failure.unexpected();
    if (wantsOcsp) this.#hooks.receivedOcsp(choice.ocspResponse);
    this.#prove(choice.wantsCertificate ? this.credentials.identities.at(-1) : undefined);
    if (choice.version < TLS_1_3) yield* this.#receive(Done);
  }

  *#asServer(): Steps {
    const hello = yield* this.#receive(Hello);
    const version = this.#context.versions.find((one) => hello.versions.includes(one));
    if (!version) throw new Failure(0x102, 'unsupported protocol', 'protocolVersion');
    this.version = version;
    this.servername = hello.servername;
    this.wantsOcsp = hello.wantsOcsp;
    while (this.#hooks.isChoosingContext()) yield 'program';
    this.protocol = this.#pickProtocol(hello.protocols);
    const [suite, identity] = this.#pickSuite(hello.suites, version);
    this.suite = suite;
    const { protocol, wantsCertificate } = this;
    const ocspResponse = this.ocspResponse && toBase64(this.ocspResponse);
    const share = this.#share();
    this.#send({ version, suite: suite.name, protocol, ocspResponse, wantsCertificate, share });
    this.#agree(hello.share, 'client');
    this.#prove(identity);
    yield* this.#checkProof('client');
    if (this.needsCertificate && this.peerChain.length === 0) {
      const alert = version === TLS_1_3 ? 'certificateRequired' : 'handshakeFailure';
      throw new Failure(0xc7, 'peer did not return a certificate', alert);
    }
    if (version < TLS_1_3) this.#send({});
  }

  #pickProtocol(offered: string[]): string | undefined {
    const protocol = offered.length > 0 ? this.#hooks.chooseProtocol(offered) : undefined;
    if (protocol !== false) return protocol;
    throw new Failure(0xeb, 'no application protocol', 'noApplicationProtocol');
  }

  #pickSuite(offered: string[], version: number): [Suite, Identity] {
    // Where there is a choice, OpenSSL prefers any key to an RSA one.
    const isRsa = ({ key }: Identity): boolean => 'n' in key;
    const identities = this.credentials.identities.sort(
      (a, b) => Number(isRsa(a)) - Number(isRsa(b)),
    );
    const suites = this.#context.sharedSuites(offered, version);
    for (const suite of suites) {
      const identity = identities.find(
        (one) => !suite.needs || (suite.needs === 'rsa') === isRsa(one),
      );
      if (identity) return [suite, identity];
    }
    throw version === TLS_1_3 && suites.length > 0
      ? new Failure(0x76, 'no suitable signature algorithm', 'handshakeFailure')
      : new Failure(0xc1, 'no shared cipher', 'handshakeFailure');
  }

  #share(): string {
    return toBase64(x25519.getPublicKey(this.#ownShare));
  }

  #agree(share: Uint8Array, peer: Role): void {
    try {
      this.#secret = x25519.getSharedSecret(this.#ownShare, share);
    } catch {
      throw new Failure(0x6c, 'bad key share', 'handshakeFailure');
    }
    this.writer.key = this.derive(this.role, KEY_BYTES);
    this.reader.key = this.derive(peer, KEY_BYTES);
  }

  #prove(identity?: Identity): void {
    this.identity = identity;
    const signature =
      identity && messageScheme(identity.key).sign(this.#transcript.clone().digest());
    const chain = identity?.chain.map(({ raw }) => toBase64(raw)) ?? [];
    this.#send({ chain, signature: signature && toBase64(signature) });
  }

  *#checkProof(peer: Role): Steps {
    const signed = this.#transcript.clone().digest();
    const { chain, signature } = yield* this.#receive(Proof);
    this.peerChain = chain.map((raw) => Certificate.fromDer(raw));
    const key = this.peerChain[0]?.key;
    if (chain.length > 0 && !(key && signature && messageScheme(key).verify(signed, signature))) {
      throw new Failure(0x7b, 'bad signature', 'decryptError');
    }
    this.problem = verifyChain(this.peerChain, peer, this.credentials.trust);
  }

  #send(message: object): void {
    const line = utf8ToBytes(`${JSON.stringify(message)}\n`);
    this.#transcript.update(line);
    this.writer.write(RecordType.handshake, line);
  }

  /** A message starts in a record of its own, and may take several. */
  *#receive<Message>(schema: z.ZodMiniType<Message>): Steps<Message> {
    let line: Uint8Array = new Uint8Array();
    while (line.at(-1) !== NEWLINE) {
      const record = this.reader.next();
      if (!record) yield 'peer';
      else if (record.type === RecordType.alert) throw Failure.fromAlert(record.body[1]);
      else if (record.type !== RecordType.handshake) throw Failure.unexpected();
      else line = concatBytes(line, record.body);
      if (line.length > 0 && line[0] !== '{'.charCodeAt(0)) throw Failure.unexpected();
    }
    this.#transcript.update(line);
    try {
      return schema.parse(JSON.parse(new TextDecoder().decode(line)));
    } catch {
      throw Failure.unexpected();
    }
  }
}
