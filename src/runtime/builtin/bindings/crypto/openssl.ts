// OpenSSL's errors, and the numbers that Node's library reads from the binding and hands back to it.

export const JobMode = { kCryptoJobAsync: 0, kCryptoJobSync: 1 } as const;
export const SignMode = { kSignJobModeSign: 0, kSignJobModeVerify: 1 } as const;
export const CipherMode = { kWebCryptoCipherEncrypt: 0, kWebCryptoCipherDecrypt: 1 } as const;
export const SignatureEncoding = { kSigEncDER: 0, kSigEncP1363: 1 } as const;
export const KeyType = { kKeyTypeSecret: 0, kKeyTypePublic: 1, kKeyTypePrivate: 2 } as const;
export const CurveEncoding = { OPENSSL_EC_EXPLICIT_CURVE: 0, OPENSSL_EC_NAMED_CURVE: 1 } as const;
const Argon2Type = { kTypeArgon2d: 0, kTypeArgon2i: 1, kTypeArgon2id: 2 } as const;

export const KeyFormat = {
  kKeyFormatDER: 0,
  kKeyFormatPEM: 1,
  kKeyFormatJWK: 2,
  kKeyFormatRawPublic: 3,
  kKeyFormatRawPrivate: 4,
  kKeyFormatRawSeed: 5,
} as const;

export const KeyEncoding = {
  kKeyEncodingPKCS1: 0,
  kKeyEncodingPKCS8: 1,
  kKeyEncodingSPKI: 2,
  kKeyEncodingSEC1: 3,
} as const;

export const WebKeyFormat = {
  kWebCryptoKeyFormatRaw: 0,
  kWebCryptoKeyFormatPKCS8: 1,
  kWebCryptoKeyFormatSPKI: 2,
  kWebCryptoKeyFormatJWK: 3,
} as const;

export const RsaVariant = {
  kKeyVariantRSA_SSA_PKCS1_v1_5: 0,
  kKeyVariantRSA_PSS: 1,
  kKeyVariantRSA_OAEP: 2,
} as const;

/** A variant only has to name the mode: the key gives the size. */
const AesVariant = {
  kKeyVariantAES_CTR_128: 'ctr',
  kKeyVariantAES_CTR_192: 'ctr',
  kKeyVariantAES_CTR_256: 'ctr',
  kKeyVariantAES_CBC_128: 'cbc',
  kKeyVariantAES_CBC_192: 'cbc',
  kKeyVariantAES_CBC_256: 'cbc',
  kKeyVariantAES_GCM_128: 'gcm',
  kKeyVariantAES_GCM_192: 'gcm',
  kKeyVariantAES_GCM_256: 'gcm',
  kKeyVariantAES_KW_128: 'wrap',
  kKeyVariantAES_KW_192: 'wrap',
  kKeyVariantAES_KW_256: 'wrap',
} as const;

const OctetKeyType = {
  EVP_PKEY_ED25519: 'ed25519',
  EVP_PKEY_ED448: 'ed448',
  EVP_PKEY_X25519: 'x25519',
  EVP_PKEY_X448: 'x448',
} as const;

export const HostCheck = {
  X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT: 1,
  X509_CHECK_FLAG_NO_WILDCARDS: 2,
  X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS: 4,
  X509_CHECK_FLAG_MULTI_LABEL_WILDCARDS: 8,
  X509_CHECK_FLAG_SINGLE_LABEL_SUBDOMAINS: 16,
  X509_CHECK_FLAG_NEVER_CHECK_SUBJECT: 32,
} as const;

// These are OpenSSL's own, which programs read from `crypto.constants`.
export const Padding = { pkcs1: 1, none: 3, oaep: 4, pss: 6 } as const;
export const PointForm = { compressed: 2, uncompressed: 4, hybrid: 6 } as const;

export const CONSTANTS = {
  ...JobMode,
  ...SignMode,
  ...CipherMode,
  ...SignatureEncoding,
  ...KeyType,
  ...CurveEncoding,
  ...Argon2Type,
  ...KeyFormat,
  ...KeyEncoding,
  ...WebKeyFormat,
  ...RsaVariant,
  ...AesVariant,
  ...OctetKeyType,
  ...HostCheck,
  RSA_PKCS1_PSS_PADDING: Padding.pss,
};

/** OpenSSL's libraries by number: the name in a message, and the start of Node's `code`. */
const LIBRARIES = new Map<number, readonly [string, string]>([
  [3, ['bignum routines', 'OSSL_BN']],
  [4, ['rsa routines', 'OSSL_RSA']],
  [5, ['Diffie-Hellman routines', 'OSSL_DH']],
  [6, ['digital envelope routines', 'OSSL_EVP']],
  [9, ['PEM routines', 'OSSL_PEM']],
  [11, ['x509 certificate routines', 'OSSL_X509']],
  [13, ['asn1 encoding routines', 'OSSL_ASN1']],
  [15, ['common libcrypto routines', 'OSSL_CRYPTO']],
  [20, ['SSL routines', 'SSL']],
  [57, ['Provider routines', 'OSSL']],
  [60, ['DECODER routines', 'OSSL']],
]);

/** A failure as OpenSSL words it. `number` is the one that it prints, which names the library. */
export function opensslError(number: number, reason: string): Error {
  const [library, prefix] = LIBRARIES.get(number >>> 23) ?? ['unknown library', 'OSSL'];
  const digits = number.toString(16).toUpperCase().padStart(8, '0');
  const code = `ERR_${prefix}_${reason.toUpperCase().replaceAll(' ', '_')}`;
  const error = new Error(`error:${digits}:${library}::${reason}`);
  return Object.assign(error, { library, reason, code });
}

export function unsupportedAlgorithm(): Error {
  return opensslError(0x0308010c, 'unsupported');
}
