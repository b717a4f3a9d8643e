import { wrap, type ProxyMarked } from 'comlink';
import { Slices } from '../../base/slices';
import type { StreamName } from '../../runtime/port';
import { COMMAND_NAMES } from '../commands';
import { CLOSED, Pipe, pipeOf, type Descriptor } from '../kernel/descriptors';
import type { Kernel } from '../kernel/process';
import { freshState, Shell } from '../language/shell';
import type { Files, Script, ScriptResult, ShellHost, ShellWorker } from './protocol';
import { spawn } from './spawn';
import { Wasm, type Platform } from '../wasi/run';

/** Variables that describe one run of the shell, and must not be set at the start of the next. */
const OWN_VARIABLE = /^(\W|\d|_$|(SHELLOPTS|BASHOPTS|IFS|OPTIND|PIPESTATUS)$)/;

export function shellWorker(platform: Platform): ShellWorker {
  const wasm = new Wasm(platform);
  return {
    ready: () => Promise.resolve(COMMAND_NAMES),
    run(script, port) {
      const host = wrap<Omit<ShellHost, 'files'> & { files: Files & ProxyMarked }>(port);
      return interpret(script, kernelFor(script, host, wasm));
    },
  };
}

function kernelFor(script: Script, host: ShellHost, wasm: Wasm): Kernel {
  const output = (stream: StreamName): Descriptor => ({
    ...CLOSED,
    kind: 'pipe',
    write: (bytes) => host.print(stream, bytes),
  });
  const slices = new Slices();
  const kernel: Kernel = {
    host,
    wasm,
    mounts: { files: host.files, commandNames: COMMAND_NAMES, openFiles: new Set() },
    streams: { stdin: pipeOf(script.stdin), stdout: output('stdout'), stderr: output('stderr') },
    spawn: (argv, inherited) => spawn(kernel, argv, inherited),
    breathe: () => (slices.isSpent ? slices.next() : undefined),
  };
  return kernel;
}

function pipedInput({ stdin }: Script, host: ShellHost): Descriptor {
  const { reader, writer } = new Pipe();
  reader.unread(stdin);
  async function pump(): Promise<void> {
    for (let more = await host.takeInput(); more.length > 0; more = await host.takeInput()) {
      for (const [, bytes] of more) await writer.write(bytes);
    }
  }
  void pump().finally(() => writer.close());
  return reader;
}

async function interpret(script: Script, kernel: Kernel): Promise<ScriptResult> {
  const { fork } = script;
  const { stdin, stdout, stderr } = kernel.streams;
  const state = fork ? { ...fork.state, loopDepth: 0 } : freshState(script);
  const shell = new Shell(kernel, state, {
    descriptors: new Map(
      [script.isPiped ? pipedInput(script, kernel.host) : stdin, stdout, stderr].entries(),
    ),
    signal: new AbortController().signal,
    isInRecipe: false,
  });
  const exitCode = await (fork
    ? shell.runStatements([fork.statement])
    : shell.runSource(script.line));
  const lasting = [...state.env].filter(([name]) => !OWN_VARIABLE.test(name));
  return { exitCode, cwd: state.cwd, env: Object.fromEntries(lasting) };
}
