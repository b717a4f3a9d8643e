// Key agreement: Diffie-Hellman on integers and on curves.
import { pow } from '@noble/curves/abstract/modular.js';
import { bitLen } from '@noble/curves/utils.js';
import { codedError } from '../../../process/values';
import { bytesOf } from '../../codecs';
import { jobClass, toBuffer, type Host } from '../host';
import {
  asymmetricOf,
  privatePart,
  type AsymmetricKey,
  type Binary,
  type EcKey,
  type KeyHandle,
} from '../key';
import { opensslError } from '../openssl';
import {
  curveNamed,
  CURVES,
  decodePoint,
  ecKeyOf,
  ecPublicKey,
  encodePoint,
  generateEcKey,
  isConsistent,
  OCTET_CURVES,
  rawPublicKey,
  type Curve,
} from './curves';
import {
  badGenerator,
  byteLength,
  generateGroup,
  isPrime,
  MIN_GROUP_BITS,
  namedGroup,
  randomBelow,
  toBytes,
  toNumber,
  type Group,
} from './numbers';

/** The flags of `verifyError`. */
const Flaw = { notPrime: 1, notSafePrime: 2, unsuitableGenerator: 8, modulusTooSmall: 128 };
/** A composite passes one round in four at most, and these primes are large. */
const GROUP_CHECK_ROUNDS = 8;

function sharedSecret(own: AsymmetricKey, peer: AsymmetricKey): Uint8Array {
  if (own.type === 'ec' && peer.type === 'ec' && own.curve === peer.curve) {
    return curveNamed(own.curve).math.getSharedSecret(privatePart(own), peer.point).subarray(1);
  }
  if (own.type === 'dh' && peer.type === 'dh' && own.p === peer.p && own.g === peer.g) {
    return groupSecret(own, privatePart(own), peer.y);
  }
  if ((own.type === 'x25519' || own.type === 'x448') && peer.type === own.type) {
    try {
      return OCTET_CURVES[own.type].math.getSharedSecret(privatePart(own), peer.point);
    } catch {
      // The peer's point has a small order.
      throw opensslError(0x1c8000a4, 'failed during derivation');
    }
  }
  throw opensslError(0x1c8000cb, 'mismatching domain parameters');
}

function groupSecret({ p }: Group, secret: bigint, peer: bigint): Uint8Array {
  if (peer <= 1n || peer >= p - 1n) {
    const message = `Supplied key is too ${peer <= 1n ? 'small' : 'large'}`;
    throw codedError('ERR_CRYPTO_INVALID_KEYLEN', message, RangeError);
  }
  return toBytes(pow(peer, secret, p), byteLength(p));
}

function flawsOf({ p, g }: Group): number {
  const size = bitLen(p) < MIN_GROUP_BITS ? Flaw.modulusTooSmall : 0;
  const generator = g >= p - 1n ? Flaw.unsuitableGenerator : 0;
  if (!isPrime(p, GROUP_CHECK_ROUNDS)) return size | generator | Flaw.notPrime;
  return size | generator | (isPrime(p >> 1n, GROUP_CHECK_ROUNDS) ? 0 : Flaw.notSafePrime);
}

function failed(message: string): never {
  throw codedError('ERR_CRYPTO_OPERATION_FAILED', message);
}

export function keyExchange(host: Host): Record<string, object> {
  class GroupExchange {
    readonly #group: Group;
    #secret?: bigint;
    #public?: bigint;

    constructor(
      group: Group,
      readonly verifyError = 0,
    ) {
      this.#group = group;
    }

    generateKeys(): Buffer {
      const { p, g } = this.#group;
      if (bitLen(p) < MIN_GROUP_BITS) failed('Key generation failed');
      this.#secret ??= randomBelow(p >> 1n);
      this.#public = pow(g, this.#secret, p);
      return toBuffer(host, toBytes(this.#public, byteLength(p)));
    }

    computeSecret(peer: Binary): Buffer {
      if (this.#secret === undefined) {
        const message = 'Cannot compute shared secret without a private key';
        throw codedError('ERR_CRYPTO_INVALID_STATE', message);
      }
      return toBuffer(host, groupSecret(this.#group, this.#secret, toNumber(bytesOf(peer))));
    }

    getPrime(): Buffer {
      return toBuffer(host, toBytes(this.#group.p));
    }

    getGenerator(): Buffer {
      return toBuffer(host, toBytes(this.#group.g));
    }

    getPublicKey(): Buffer {
      return this.#part('public', this.#public);
    }

    getPrivateKey(): Buffer {
      return this.#part('private', this.#secret);
    }

    setPublicKey(key: Binary): void {
      this.#public = toNumber(bytesOf(key));
    }

    setPrivateKey(key: Binary): void {
      this.#secret = toNumber(bytesOf(key));
    }

    #part(kind: string, value?: bigint): Buffer {
      if (value !== undefined) return toBuffer(host, toBytes(value));
      const message = `No ${kind} key - did you forget to generate one?`;
      throw codedError('ERR_CRYPTO_INVALID_STATE', message);
    }
  }

  class DiffieHellman extends GroupExchange {
    constructor(prime: number | Binary, generator: number | Binary) {
      const g = typeof generator === 'number' ? BigInt(generator) : toNumber(bytesOf(generator));
      if (g < 2n) throw badGenerator();
      const isNew = typeof prime === 'number';
      const group = isNew ? generateGroup(prime, g) : { p: toNumber(bytesOf(prime)), g };
      super(group, isNew ? 0 : flawsOf(group));
    }
  }

  class DiffieHellmanGroup extends GroupExchange {
    constructor(name: unknown) {
      if (typeof name !== 'string') {
        throw codedError('ERR_INVALID_ARG_TYPE', 'Group name must be a string', TypeError);
      }
      super(namedGroup(name));
    }
  }

  class ECDH {
    readonly #curve: Curve;
    #key?: EcKey;

    constructor(name: string) {
      this.#curve = curveNamed(name);
      // Here OpenSSL takes only its own names.
      if (this.#curve.name !== name) curveNamed('');
    }

    generateKeys(): void {
      this.#key = generateEcKey(this.#curve);
    }

    /** Node's library turns a string into the error of that name. */
    computeSecret(point: Binary): Buffer | string {
      if (!this.#key?.secret || !isConsistent(this.#key)) {
        throw codedError('ERR_CRYPTO_INVALID_KEYPAIR', 'Invalid key pair', RangeError);
      }
      const peer = ecPublicKey(this.#curve.name, bytesOf(point));
      if (!peer) return 'ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY';
      return toBuffer(host, sharedSecret(this.#key, peer));
    }

    getPublicKey(form: number): Buffer {
      return toBuffer(
        host,
        rawPublicKey(this.#key ?? failed('Failed to get ECDH public key'), form),
      );
    }

    getPrivateKey(): Buffer {
      const secret = this.#key?.secret ?? failed('Failed to get ECDH private key');
      return toBuffer(host, toBytes(toNumber(secret)));
    }

    setPublicKey(point: Binary): void {
      const key = ecPublicKey(this.#curve.name, bytesOf(point));
      if (!key) failed('Failed to convert Buffer to EC_POINT');
      this.#key = { ...key, secret: this.#key?.secret };
    }

    setPrivateKey(secret: Binary): void {
      const key = ecKeyOf(this.#curve, toNumber(bytesOf(secret)));
      const message = 'Private key is not valid for specified curve.';
      if (!key) throw codedError('ERR_CRYPTO_INVALID_KEYTYPE', message, RangeError);
      this.#key = key;
    }
  }

  function ECDHConvertKey(bytes: Binary, name: string, form: number): Buffer | string {
    if (bytes.byteLength === 0) return '';
    const point = decodePoint(curveNamed(name), bytesOf(bytes));
    if (!point) failed('Failed to convert Buffer to EC_POINT');
    return toBuffer(host, encodePoint(point, form));
  }

  const BitsJob = jobClass(
    host,
    (peer: KeyHandle, own: KeyHandle) => () => sharedSecret(asymmetricOf(own), asymmetricOf(peer)),
  );

  return {
    DiffieHellman,
    DiffieHellmanGroup,
    ECDH,
    ECDHConvertKey,
    DHBitsJob: BitsJob,
    ECDHBitsJob: BitsJob,
    getCurves: () => CURVES.map(({ name }) => name),
  };
}
