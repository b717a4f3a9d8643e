// The jobs that make key pairs and primes.
import { bitLen } from '@noble/curves/utils.js';
import { codedError } from '../../../process/values';
import { bytesOf } from '../../codecs';
import { cipherNamed } from '../ciphers/catalog';
import { digestNamed } from '../digests';
import { jobClass, toBuffer, type Host } from '../host';
import {
  privatePart,
  publicPart,
  type AsymmetricKey,
  type Binary,
  type Key,
  type KeyHandle,
  type OctetKey,
  type PssLimits,
} from '../key';
import { CurveEncoding, KeyFormat, RsaVariant, unsupportedAlgorithm } from '../openssl';
import {
  curveNamed,
  generateEcKey,
  generateOctetKey,
  noRawForm,
  rawPublicKey,
  withRawForm,
} from './curves';
import { writeKey } from './files';
import { toJwk } from './jwk';
import {
  generateDsaGroup,
  generateGroup,
  isPrime,
  namedGroup,
  randomBelow,
  randomPrime,
  toBytes,
  toNumber,
  type Group,
} from './numbers';
import { generateRsaKey } from './rsa';
import { withSecret } from './structures';

/** How to hand over the two keys. Without a format, a key is handed over as a handle. */
type Encodings = [
  publicFormat: number | undefined,
  publicEncoding: number,
  privateFormat: number | undefined,
  privateEncoding: number,
  cipher: string | undefined,
  passphrase: Binary | undefined,
];
type PssArguments = [
  hash: string | undefined,
  maskHash: string | undefined,
  salt: number | undefined,
];
type RsaArguments =
  | [
      variant: typeof RsaVariant.kKeyVariantRSA_SSA_PKCS1_v1_5,
      bits: number,
      e: number,
      ...Encodings,
    ]
  | [
      variant: typeof RsaVariant.kKeyVariantRSA_PSS,
      bits: number,
      e: number,
      ...PssArguments,
      ...Encodings,
    ];
type DhArguments = [name: string, ...Encodings] | [prime: number | Binary, g: number, ...Encodings];
type Work = () => unknown;

export function generationJobs(
  host: Host,
  handleOf: (key: Key) => KeyHandle,
): Record<string, object> {
  function handOver(
    key: AsymmetricKey,
    format: number | undefined,
    encoding: number,
    cipher?: string,
    passphrase?: Binary,
  ): unknown {
    if (format === undefined) return handleOf(key);
    if (format === KeyFormat.kKeyFormatJWK) return toJwk(key, false);
    if (format === KeyFormat.kKeyFormatRawPublic)
      return toBuffer(host, rawPublicKey(key, encoding));
    if (format === KeyFormat.kKeyFormatRawPrivate)
      return toBuffer(host, privatePart(withRawForm(key)));
    if (format === KeyFormat.kKeyFormatRawSeed) noRawForm();
    const encoded = writeKey(key, format, encoding, cipher, passphrase);
    return typeof encoded === 'string' ? encoded : toBuffer(host, encoded);
  }

  function pair(encodings: Encodings, generate: () => AsymmetricKey): Work {
    const [publicFormat, publicEncoding, ...forPrivate] = encodings;
    const [, , cipher] = forPrivate;
    if (cipher) cipherNamed(cipher);
    return () => {
      const key = generate();
      return [
        handOver(publicPart(key), publicFormat, publicEncoding),
        handOver(key, ...forPrivate),
      ];
    };
  }

  function rsaJob(...args: RsaArguments): Work {
    const generate = (): ReturnType<typeof generateRsaKey> =>
      generateRsaKey(args[1], BigInt(args[2]));
    if (args[0] !== RsaVariant.kKeyVariantRSA_PSS) {
      const [, , , ...encodings] = args;
      return pair(encodings, generate);
    }
    const [, , , hash, maskHash, saltLength, ...encodings] = args;
    const limits = pssLimits(hash, maskHash, saltLength);
    return pair(encodings, () => ({ ...generate(), type: 'rsa-pss', limits }));
  }

  function dsaJob(bits: number, divisorBits: number, ...encodings: Encodings): Work {
    return pair(encodings, () => {
      const group = generateDsaGroup(bits, divisorBits === -1 ? 224 : divisorBits);
      return { type: 'dsa', ...withSecret(group, randomBelow(group.q)) };
    });
  }

  function dhJob(...args: DhArguments): Work {
    const keyIn = (group: Group): AsymmetricKey => ({
      type: 'dh',
      ...withSecret(group, randomBelow(group.p >> 1n)),
    });
    if (args.length === 7) {
      const [name, ...encodings] = args;
      const group = namedGroup(name);
      return pair(encodings, () => keyIn(group));
    }
    const [prime, generator, ...encodings] = args;
    const g = BigInt(generator);
    return pair(encodings, () =>
      keyIn(
        typeof prime === 'number' ? generateGroup(prime, g) : { p: toNumber(bytesOf(prime)), g },
      ),
    );
  }

  function ecJob(name: string, curveEncoding: number, ...encodings: Encodings): Work {
    const curve = curveNamed(name);
    if (curveEncoding !== CurveEncoding.OPENSSL_EC_NAMED_CURVE) throw unsupportedAlgorithm();
    return pair(encodings, () => generateEcKey(curve));
  }

  function octetJob(type: OctetKey['type'], ...encodings: Encodings): Work {
    return pair(encodings, () => generateOctetKey(type));
  }

  return {
    RsaKeyPairGenJob: jobClass(host, rsaJob),
    DsaKeyPairGenJob: jobClass(host, dsaJob),
    DhKeyPairGenJob: jobClass(host, dhJob),
    EcKeyPairGenJob: jobClass(host, ecJob),
    NidKeyPairGenJob: jobClass(host, octetJob),
    RandomPrimeJob: jobClass(host, primeJob),
    CheckPrimeJob: jobClass(host, (value: Binary) => () => isPrime(toNumber(bytesOf(value)))),
  };
}

function pssLimits(...[hashName, maskName, saltLength]: PssArguments): PssLimits | undefined {
  if ((hashName ?? maskName ?? saltLength) === undefined) return undefined;
  const digest = digestNamed(hashName ?? 'sha1');
  const mask = maskName ? digestNamed(maskName, `Invalid MGF1 digest: ${maskName}`) : digest;
  return {
    hashAlgorithm: digest.name,
    mgf1HashAlgorithm: mask.name,
    saltLength: saltLength ?? digest.hash.outputLen,
  };
}

function primeJob(bits: number, safe: boolean, add?: Binary, rem?: Binary): Work {
  const [modulus, remainder] = [add, add && rem].map((value) => value && toNumber(bytesOf(value)));
  if (modulus !== undefined && bitLen(modulus) > bits) {
    throw codedError('ERR_OUT_OF_RANGE', 'invalid options.add', RangeError);
  }
  if (modulus !== undefined && modulus <= (remainder ?? 0n)) {
    throw codedError('ERR_OUT_OF_RANGE', 'invalid options.rem', RangeError);
  }
  return () => toBytes(randomPrime(bits, { safe, modulus, remainder }));
}
