import which from 'which';

/** The machine's own ripgrep. Under npm the first `rg` on PATH is the WebAssembly build of the shell. */
export const NATIVE_RG =
  which.sync('rg', { all: true, nothrow: true })?.find((path) => !path.includes('node_modules')) ??
  '/usr/bin/rg';
