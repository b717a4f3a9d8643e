// Where a process's worker starts. It takes hold of the platform, then runs the runtime on that.
import type { Boot } from '../abi';
import { Library } from './library';
import { takePlatform } from './platform';

// Node's library names methods after these, and WebKit has neither.
for (const name of ['dispose', 'asyncDispose']) {
  if (!(name in Symbol)) Object.defineProperty(Symbol, name, { value: Symbol(`Symbol.${name}`) });
}

// The frame's only message brings the port that leads to the kernel.
self.onmessage = ({ ports: [port] }) => {
  if (!port) return;
  port.onmessage = ({ data: boot }: MessageEvent<Boot>) => {
    const library = new Library(boot, takePlatform());
    library.load('runtime').run(library, port, boot);
  };
};
