// One end of a connection, without its transport: bytes go in, and events and bytes come out.
import { concatBytes } from '@noble/hashes/utils.js';
import { toLatin1 } from '../../../../base/bytes';
import { codedError, noop } from '../../process/values';
import { bytesOf } from '../codecs';
import { legacyObject, type Certificates } from '../crypto/certificates/binding';
import type { Certificate } from '../crypto/certificates/certificate';
import { buildChain, type Role } from '../crypto/certificates/chain';
import { toBuffer, type Host } from '../crypto/host';
import type { Binary } from '../crypto/key';
import { opensslError } from '../crypto/openssl';
import { Handshake } from './handshake';
import { ALERTS, Failure, MAX_FRAGMENT_BYTES, RecordType } from './records';
import { SecureContext, VERSIONS } from './secure-context';

const MIN_FRAGMENT_BYTES = 512;
const FINISHED_BYTES = 48;

/** The handle that the session works for, with what Node's library has put on it. */
export interface Owner {
  readonly sni_context?: unknown;
  oncertcb(info: { servername: string; OCSPRequest: boolean }): void;
  onocspresponse(response: Buffer | null): void;
  /** Gives the offset of the protocol that it picks. */
  ALPNCallback?(protocols: Buffer): number | undefined;
  /** Tells a server's socket whom the client asked for. */
  named(servername: string): void;
  /** Asks for `next` to be called again. */
  resume(): void;
}

/** Data from the peer is bytes, and what ends the connection early is an error. */
export type SessionEvent = 'established' | 'ended' | Uint8Array | Error;

export class Session {
  readonly #host: Host;
  readonly #owner: Owner;
  readonly #handshake: Handshake;
  #state: 'handshake' | 'open' | 'over' = 'handshake';
  #contextChoice: 'unwanted' | 'wanted' | 'awaited' | 'made' = 'unwanted';

  constructor(host: Host, owner: Owner, role: Role, context: SecureContext) {
    this.#host = host;
    this.#owner = owner;
    this.#handshake = new Handshake(role, context, {
      isChoosingContext: () => this.#isChoosingContext(),
      chooseProtocol: (offered) => this.#chooseProtocol(offered),
      receivedOcsp: (response) => owner.onocspresponse(response ? toBuffer(host, response) : null),
    });
  }

  receive(bytes: Uint8Array): void {
    if (this.#state !== 'over') this.#handshake.reader.append(bytes);
  }

  /** Nothing, if it has to wait. */
  next(): SessionEvent | undefined {
    try {
      if (this.#state !== 'handshake') return this.#state === 'open' ? this.#read() : undefined;
      if (!this.#handshake.advance()) return undefined;
      this.#state = 'open';
      return 'established';
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.#state = 'over';
      if (error.alert) this.#handshake.writer.alert(error.alert);
      return error.error;
    }
  }

  send(bytes: Uint8Array): void {
    this.#handshake.writer.write(RecordType.data, bytes);
  }

  sendEnd(): void {
    this.#handshake.writer.alert('closeNotify');
  }

  /** What is to be sent to the peer now. */
  takeOutput(): Uint8Array {
    return concatBytes(...this.#handshake.writer.take());
  }

  /** The handle's methods for settings, which the library calls before the handshake needs them. */
  settings(): object {
    const handshake = this.#handshake;
    return {
      setVerifyMode(wantsCertificate: boolean, rejects: boolean) {
        handshake.wantsCertificate = wantsCertificate;
        handshake.needsCertificate = wantsCertificate && rejects;
      },
      setServername: (name: string) => void (handshake.servername = name),
      setALPNProtocols: (list: Binary) =>
        void (handshake.protocols = parseProtocols(bytesOf(list))),
      setKeyCert: (context: SecureContext) => void (handshake.credentials = context),
      requestOCSP: () => void (handshake.wantsOcsp = true),
      setOCSPResponse: (response: Binary) =>
        void (handshake.ocspResponse = bytesOf(response).slice()),
      setMaxSendFragment(size: number) {
        if (size < MIN_FRAGMENT_BYTES || size > MAX_FRAGMENT_BYTES) return 0;
        handshake.writer.fragmentBytes = size;
        return 1;
      },
      enableCertCb: () => void (this.#contextChoice = 'wanted'),
      certCbDone: () => this.#finishChoosingContext(),
      renegotiate() {
        throw opensslError(0x0a000153, 'no renegotiation');
      },
      // Whether there is a callback is seen from the handle.
      enableALPNCb: noop,
      // No session is resumed, and there is nothing that a tool for TLS could decode.
      setSession: noop,
      enableSessionCallbacks: noop,
      enableKeylogCallback: noop,
      enableTrace: noop,
    };
  }

  /** The handle's methods for what the handshake found. */
  findings(chainHandle: Certificates['chainHandle']): object {
    const [host, handshake] = [this.#host, this.#handshake];
    const { role } = handshake;
    const ownChain = (): readonly Certificate[] =>
      (handshake.identity ?? handshake.credentials.identities.at(-1))?.chain ?? [];
    const finished = (by: Role): Buffer | undefined =>
      this.#state === 'handshake'
        ? undefined
        : toBuffer(host, handshake.derive(`${by} finished`, FINISHED_BYTES));
    return {
      verifyError: () =>
        handshake.problem ? codedError(handshake.problem.code, handshake.problem.message) : null,
      getServername: () => handshake.servername ?? false,
      getALPNNegotiatedProtocol: () => handshake.protocol ?? false,
      getProtocol: () =>
        (VERSIONS.find(({ number }) => number === handshake.version) ?? VERSIONS[0])?.name,
      getCipher() {
        const { suite } = handshake;
        return (
          suite && { name: suite.name, standardName: suite.standardName, version: suite.version }
        );
      },
      getEphemeralKeyInfo: () =>
        role === 'client' ? { type: 'ECDH', name: 'X25519', size: 253 } : null,
      getPeerCertificate: (withIssuers: unknown) => this.#peerCertificate(withIssuers === true),
      getPeerX509Certificate: () => chainHandle(handshake.peerChain),
      getCertificate: () =>
        ownChain()
          .slice(0, 1)
          .map((one) => legacyObject(host, one))[0],
      getX509Certificate: () => chainHandle(ownChain().slice(0, 1)),
      getFinished: () => finished(role),
      getPeerFinished: () => finished(role === 'client' ? 'server' : 'client'),
      exportKeyingMaterial: (length: number, label: string, context?: Binary) =>
        toBuffer(host, handshake.derive(`exporter ${label}`, length, context && bytesOf(context))),
      getSharedSigalgs: () => [],
      getSession: noop,
      getTLSTicket: noop,
      isSessionReused: () => false,
    };
  }

  #read(): SessionEvent | undefined {
    const record = this.#handshake.reader.next();
    if (!record || record.type === RecordType.data) return record?.body;
    if (record.type !== RecordType.alert) throw Failure.unexpected();
    if (record.body[1] !== ALERTS.closeNotify[0]) throw Failure.fromAlert(record.body[1]);
    this.#state = 'over';
    return 'ended';
  }

  #isChoosingContext(): boolean {
    const { servername = '', wantsOcsp } = this.#handshake;
    if (servername) this.#owner.named(servername);
    if (this.#contextChoice === 'wanted') {
      this.#contextChoice = 'awaited';
      this.#owner.oncertcb({ servername, OCSPRequest: wantsOcsp });
    }
    return this.#contextChoice === 'awaited';
  }

  #finishChoosingContext(): void {
    const chosen = this.#owner.sni_context;
    if (chosen instanceof SecureContext) this.#handshake.credentials = chosen;
    else if (chosen) throw new TypeError('Invalid SNI context');
    this.#contextChoice = 'made';
    this.#owner.resume();
  }

  #chooseProtocol(offered: string[]): string | false | undefined {
    if (this.#owner.ALPNCallback) {
      const text = offered.map((name) => String.fromCharCode(name.length) + name).join('');
      const list = this.#host.Buffer.from(text, 'latin1');
      const offset = this.#owner.ALPNCallback(list);
      return offset !== undefined && parseProtocols(list.subarray(offset))[0];
    }
    const own = this.#handshake.protocols;
    return own.length > 0 ? (own.find((name) => offered.includes(name)) ?? false) : undefined;
  }

  #peerCertificate(withIssuers: boolean): object | undefined {
    const { peerChain, credentials } = this.#handshake;
    const chain = withIssuers
      ? buildChain(peerChain, credentials.trust.authorities)
      : peerChain.slice(0, 1);
    const objects = chain.map((one) => legacyObject(this.#host, one));
    objects.forEach((object, depth) => {
      const issuer = objects[depth + 1] ?? (chain[depth]?.isSelfSigned ? object : undefined);
      if (withIssuers && issuer) object.issuerCertificate = issuer;
    });
    return objects[0];
  }
}

/** Each name follows a byte that gives its length. */
function parseProtocols(list: Uint8Array): string[] {
  const [length] = list;
  if (length === undefined) return [];
  return [toLatin1(list.subarray(1, 1 + length)), ...parseProtocols(list.subarray(1 + length))];
}
