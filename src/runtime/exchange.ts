import type { Exchange } from './port';

/** The asking end of an exchange that crosses a message port: it sends bytes, or `null` to hang up. */
export function exchangeOver(port: MessagePort): Exchange {
  return {
    write: (bytes) => port.postMessage(bytes),
    close() {
      port.postMessage(null);
      port.close();
    },
  };
}
