// The real jq. Its build is Emscripten's, not WASI, so it is handed its files and its input whole.
import { loadFactory } from 'patched:jq';
import { dirname, resolve } from 'pathe';
import { CHUNK_BYTES, MAX_HELD_BYTES, NO_BYTES } from '../kernel/descriptors';
import { codeOf, CommandError, reasonOf } from '../kernel/errors';
import type { Command } from '../kernel/process';

/** How many words follow each of these options. The last word after a `…file` is a path. */
const VALUES: Readonly<Record<string, number>> = {
  '--arg': 2,
  '--argjson': 2,
  '--indent': 1,
  '--rawfile': 2,
  '--slurpfile': 2,
  '-L': 1,
};

/** Where the arguments name files, and whether the input is read. */
function survey(args: readonly string[]): { files: number[]; readsInput: boolean } {
  const files: number[] = [];
  const operands: number[] = [];
  const flags: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] ?? '';
    if (!/^-(-|[a-zA-Z])/.test(arg) || flags.includes('--')) {
      if (operands.length === 0 || !flags.some((it) => /^--(json)?args$/.test(it)))
        operands.push(at);
      continue;
    }
    flags.push(arg);
    at += VALUES[arg] ?? 0;
    if (/^--(raw|slurp)file$/.test(arg)) files.push(at);
  }
  const has = (pattern: RegExp): boolean => flags.some((flag) => pattern.test(flag));
  const [filter = -1, ...inputs] = operands;
  const isInFile = has(/^(-[a-zA-Z]*f|--from-file)/);
  const skipsInput =
    has(/^(-[a-zA-Z]*n|--null-input)/) && !isInFile && !/\binputs?\b/.test(args[filter] ?? '');
  const readsInput = (inputs.length === 0 && !skipsInput) || inputs.some((at) => args[at] === '-');
  return {
    files: [...files, ...(isInFile ? operands : inputs)].filter((at) => args[at] !== '-'),
    readsInput,
  };
}

class Collector {
  private bytes = new Uint8Array(CHUNK_BYTES);
  private length = 0;

  readonly push = (byte: number): void => {
    if (this.length === this.bytes.length) {
      if (this.length >= MAX_HELD_BYTES) throw new Error('Its output is too long to hold.');
      const grown = new Uint8Array(this.length * 2);
      grown.set(this.bytes);
      this.bytes = grown;
    }
    this.bytes[this.length++] = byte;
  };

  take(): Uint8Array<ArrayBuffer> {
    return this.bytes.slice(0, this.length);
  }
}

export const jq: Command = async (process) => {
  const args = [...process.args];
  const { files, readsInput } = survey(args);
  const module = await process.kernel.wasm.module(process, 'jq');
  const input = readsInput ? await process.read('-') : NO_BYTES;
  const [stdout, stderr] = [new Collector(), new Collector()];
  let read = 0;
  const program = await loadFactory()({
    env: process.env,
    streams: [() => input[read++] ?? null, stdout.push, stderr.push],
    instantiateWasm: (imports, done) => done(new WebAssembly.Instance(module, imports)),
  });
  program.FS.mkdirTree(process.cwd);
  program.FS.chdir(process.cwd);

  for (const at of files) {
    const path = args[at] ?? '';
    const bytes = await process.fs.read(path).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT')
        throw new CommandError(`error: Could not open ${path}: ${reasonOf(error)}`, 2);
    });
    if (!bytes) continue;
    // It has devices of its own.
    const copy = (args[at] = path.replace(/^\/dev\//, '/devices/'));
    program.FS.mkdirTree(dirname(resolve(process.cwd, copy)));
    program.FS.writeFile(copy, bytes);
  }
  // It takes its output for a terminal, and would colour it.
  const isColoured = args.some((arg) => /^(-[a-zA-Z]*C[a-zA-Z]*|--color-output)$/.test(arg));
  const exitCode = program.callMain(isColoured ? args : ['-M', ...args]);
  await process.print(stdout.take());
  await process.print(stderr.take(), process.stderr);
  return exitCode;
};
