import type { ProcessHost, Runtime } from '../../src/runtime/port';

const encoder = new TextEncoder();

/** Replaces the project with these text files. */
export async function load(runtime: Runtime, files: Record<string, string>) {
  await runtime.removeOwned('');
  await runtime.sync(
    Object.entries(files).map(([path, text]) => ({
      path,
      entry: { kind: 'file', bytes: encoder.encode(text) },
    })),
  );
}

export function start(runtime: Runtime, argv: string[], stdin = '') {
  const output = { stdout: '', stderr: '' };
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  const host: ProcessHost = {
    onOutput: (stream, bytes) =>
      (output[stream] += decoders[stream].decode(bytes, { stream: true })),
    runShell: () => ({ exit: Promise.resolve(127), kill() {} }),
  };
  const process = runtime.spawn({ argv, cwd: '', env: {}, stdin: encoder.encode(stdin) }, host);
  return { process, output, result: process.exit.then((code) => ({ code, ...output })) };
}
