// `internalBinding('crypto')`. Its code is in two scripts that are loaded on first use: `basic.ts`
// has hashes and random bytes, which are all that most programs want, and `full.ts` has the rest.
import type { System } from '../../process/system';
import type { CryptoBinding } from './basic';
import type { Host } from './host';
import { NativeKeyObject } from './key';

export function cryptoBinding({ library, loop, node }: System): CryptoBinding {
  const host: Host = {
    Buffer: node.require('buffer').Buffer,
    NativeKeyObject,
    enqueue: (task) => loop.enqueue(task),
    readExtraRoots() {
      const path = node.process.env.NODE_EXTRA_CA_CERTS;
      const fs = node.require('fs');
      return path && fs.existsSync(path) ? fs.readFileSync(path) : new Uint8Array();
    },
  };
  return library.load('crypto').basicBinding(host, () => library.load('crypto-full'));
}
