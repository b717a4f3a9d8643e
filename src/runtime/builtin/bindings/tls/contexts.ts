// The part of the crypto binding that is for TLS: secure contexts, and the roots that they trust.
import { codedError } from '../../process/errors';
import { toPem } from '../crypto/certificates/binding';
import { Certificate } from '../crypto/certificates/certificate';
import { inputBytes, type Host } from '../crypto/host';
import type { Binary } from '../crypto/key';
import { SecureContext } from './secure-context';
import { CLASSIC_SUITES, MODERN_SUITES } from './suites';

export function contextBinding(host: Host): Record<string, object> {
  const extraRoots = Certificate.allInPem(host.readExtraRoots());
  let roots = extraRoots;

  return {
    SecureContext: class extends SecureContext {
      constructor() {
        super(host, () => roots);
      }
    },
    getSSLCiphers: () => [...MODERN_SUITES, ...CLASSIC_SUITES].map(({ name }) => name),
    getExtraCACertificates: () => extraRoots.map(toPem),
    getUserRootCertificates: () => [...new Set(roots.map(toPem))],
    resetRootCertStore(files: (string | Binary)[]) {
      const found = files.flatMap((file) => Certificate.allInPem(inputBytes(file)));
      if (files.length > 0 && found.length === 0) {
        const message = 'No valid certificates found in the provided array';
        throw codedError('ERR_CRYPTO_OPERATION_FAILED', message);
      }
      roots = found;
    },
  };
}
