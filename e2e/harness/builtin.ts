import type { Mount, ProcessHost, Runtime } from '../../src/runtime/port';

/** Some of the shell's, whose own list can be built only into a worker. */
const COMMANDS = 'sh bash env git which ls cat echo cp mv rm mkdir grep sed'.split(' ');

const encoder = new TextEncoder();

/** Gives a new main mount with these text files. */
export async function load(runtime: Runtime, files: Record<string, string>) {
  const mount = await runtime.mount(COMMANDS);
  await mount.sync(
    Object.entries(files).map(([path, text]) => ({
      path: `/project/${path}`,
      entry: { kind: 'file', bytes: encoder.encode(text) },
    })),
  );
  return mount;
}

export function start(mount: Mount, argv: string[], stdin = '') {
  const output = { stdout: '', stderr: '' };
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  const host: ProcessHost = {
    onOutput: (stream, bytes) =>
      (output[stream] += decoders[stream].decode(bytes, { stream: true })),
    runShell: () => ({ exit: Promise.resolve(127), kill() {} }),
  };
  const process = mount.spawn(
    { group: 1, argv, cwd: '/project', env: {}, stdin: encoder.encode(stdin) },
    host,
  );
  return { process, output, result: process.exit.then((code) => ({ code, ...output })) };
}
