// A script of its own, which a process loads when it first asks for `node:wasi`.
import { WASI, type SyncWASIOptions } from '@tybys/wasm-util';

/** `node:wasi`, over this runtime's `fs`. Rolldown and Jest's resolver run on it. */
export function createWasi(fs: object): object {
  const printTo = (stream: NodeJS.WriteStream) => (line: string) => void stream.write(`${line}\n`);
  return {
    WASI: class extends WASI {
      constructor(options: SyncWASIOptions) {
        super({
          returnOnExit: true,
          print: printTo(process.stdout),
          printErr: printTo(process.stderr),
          ...options,
          fs: fs as SyncWASIOptions['fs'],
        });
      }
    },
  };
}
