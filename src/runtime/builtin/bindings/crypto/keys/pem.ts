import { fromBase64, toBase64 } from '../../../../../base/bytes';

export interface PemBlock {
  readonly label: string;
  readonly bytes: Uint8Array;
  /** The cipher and its IV in hex, of a key that is encrypted in OpenSSL's traditional way. */
  readonly encryption?: readonly [cipher: string, iv: string];
}

/** As in OpenSSL, each marker has a line to itself, so a key that lost its line ends is refused. */
const BLOCK = /^-----BEGIN ([^\r\n]+?)-----[ \t\r]*\n(.*?)^-----END \1-----[ \t\r]*$/gms;
const ENCRYPTION = /^Proc-Type: 4,ENCRYPTED\s+DEK-Info: ([\w-]+),(\w+)/;

export function readPem(file: Uint8Array): PemBlock[] {
  const blocks = [...new TextDecoder().decode(file).matchAll(BLOCK)];
  return blocks.flatMap(([, label = '', body = '']): PemBlock[] => {
    const [header = '', cipher, iv] = ENCRYPTION.exec(body) ?? [];
    const text = body.slice(header.length).replace(/\s/g, '');
    if (!/^[\w+/]*={0,2}$/.test(text) || text.length % 4 !== 0) return [];
    return [
      { label, bytes: fromBase64(text), encryption: cipher && iv ? [cipher, iv] : undefined },
    ];
  });
}

export function writePem({ label, bytes, encryption }: PemBlock): string {
  const header = encryption ? `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${encryption.join()}\n\n` : '';
  const lines = toBase64(bytes).replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN ${label}-----\n${header}${lines}-----END ${label}-----\n`;
}
