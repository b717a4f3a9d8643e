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
