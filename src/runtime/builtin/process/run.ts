// A worker that becomes one process. All that it can do before it knows its program, it does at once.
import { NOT_CHECKED } from '../../notices';
import type { Boot, Launch, Reply } from '../abi';
import { createBinding } from '../bindings';
import { INSPECTOR_CONSOLE } from '../bindings/absent';
import { createProcessObject, parseEnv } from '../bindings/process';
import { statusOf } from '../errno';
import { Scripts } from '../loader/scripts';
import { NODE_RUN_TOOL } from '../npm/names';
import { AsyncContext } from './async-context';
import { prepareGlobals } from './globals';
import { KernelClient, Lookups } from './kernel-client';
import type { Library } from './library';
import { handleEndings } from './lifecycle';
import { Loop } from './loop';
import { NodeLibrary } from './node';
import { OptionError, parseCommandLine, type CommandLine } from './options';
import { runPackageTool } from './package-tool';
import { absolute, type System } from './system';

const BAD_OPTION = 9;
const NOT_LAUNCHED: Launch = { program: 'node', argv: [], cwd: '/', env: {}, pid: 0, ppid: 0 };

export function run(library: Library, port: MessagePort, boot: Boot): void {
  const context = new AsyncContext();
  const loop = new Loop(context);
  const kernel = new KernelClient(port.postMessage.bind(port), boot.replies, loop);
  library.fetchPart = (name) => kernel.call('part', name);
  const scripts = new Scripts(kernel, library);
  const bindingOf = (name: string): object => createBinding(name, system);
  const system: System = {
    kernel,
    lookups: new Lookups(kernel, boot.packageVersion),
    loop,
    context,
    library,
    scripts,
    node: new NodeLibrary(library, scripts, context, bindingOf, createProcessObject(library.facts)),
    launch: NOT_LAUNCHED,
    commandLine: parseCommandLine(library.facts, []),
    cwd: '/',
    umask: 0o022,
  };

  const idle = loop.hold();
  try {
    prepareGlobals(system);
    system.node.bootstrap();
    Object.assign(realm.console, INSPECTOR_CONSOLE);
    handleEndings(system);
  } catch (error) {
    // This waits until the worker has a job to fail.
    kernel.fault(String(error instanceof Error ? error.stack : error));
  }

  port.onmessage = ({ data }: MessageEvent<Launch | [number, Reply]>) => {
    if (Array.isArray(data)) kernel.receive(...data);
    else {
      idle.release();
      loop.run(() => start(system, data));
    }
  };
}

function start(system: System, launch: Launch): void {
  const { node, kernel } = system;
  Object.assign(system, { launch, cwd: launch.cwd });
  Object.assign(node.process.env, launch.env);
  node.binding('performance').markStart();
  node.becomeThread(!launch.thread);
  if (launch.program === 'package-tool') {
    void runPackageTool(system, launch.argv);
    return;
  }

  system.commandLine = readCommandLine(system);
  const { values } = system.commandLine;
  if (values['--version']) {
    kernel.print(1, `${node.process.version}\n`);
    return;
  }
  // Launchers such as gulp's read this list, to tell the engine's flags from their own.
  if (values['--v8-options']) {
    kernel.print(1, system.library.facts.engineFlags.replace(/(\S+) ?/g, '  $1\n'));
    return;
  }
  if (typeof values['--run'] === 'string' && values['--run']) {
    const args = launch.argv.includes('--') ? launch.argv.slice(launch.argv.indexOf('--') + 1) : [];
    void runPackageTool(system, [NODE_RUN_TOOL, values['--run'], ...args]);
    return;
  }
  skipCoverage(system);
  Error.stackTraceLimit = Number(values['--stack-trace-limit']);
  // A page cannot ask for a collection, and a program cannot count on one.
  if (values['--expose-gc']) Reflect.set(realm, 'gc', () => undefined);
  node.require('internal/options').refreshOptions();
  node.run(`internal/main/${mainOf(system)}`);
}

/** Only the engine can measure it. The tests run all the same, and the verdict is told. */
function skipCoverage({ kernel, commandLine: { values } }: System): void {
  if (!values['--experimental-test-coverage']) return;
  values['--experimental-test-coverage'] = false;
  const hasThreshold = ['lines', 'branches', 'functions'].some(
    (kind) => Number(values[`--test-coverage-${kind}`]) > 0,
  );
  const reason = 'the built-in runtime cannot measure coverage';
  kernel.print(
    2,
    hasThreshold ? `${NOT_CHECKED} the coverage threshold: ${reason}\n` : `node: ${reason}\n`,
  );
}

/** Reads the files of `--env-file` too, since they can set `NODE_OPTIONS`. */
function readCommandLine(system: System): CommandLine {
  const { kernel, launch, library } = system;
  const { env } = system.node.process;
  const args = launch.argv.slice(1);
  try {
    const { values } = parseCommandLine(library.facts, args);
    const variables = {};
    for (const option of launch.thread ? [] : ['--env-file', '--env-file-if-exists']) {
      for (const file of [values[option]].flat().map(String)) {
        const status = statusOf(() => {
          const bytes = kernel.call('readFile', absolute(system, file), 0);
          Object.assign(variables, parseEnv(new TextDecoder().decode(bytes)));
        });
        if (status < 0 && option === '--env-file') throw new OptionError(`${file}: not found`);
        if (status < 0) kernel.print(2, `${file} not found. Continuing without it.\n`);
      }
    }
    Object.assign(env, variables, launch.env);
    return parseCommandLine(library.facts, args, env);
  } catch (error) {
    if (!(error instanceof OptionError)) throw error;
    kernel.print(2, `node: ${error.message}\n`);
    return kernel.exit(BAD_OPTION);
  }
}

/** Which of Node's main scripts a command line asks for. */
function mainOf({ launch, node, commandLine: { values, rest } }: System): string {
  if (launch.thread) return 'worker_thread';
  if (values['--help']) return 'print_help';
  if (values['[has_eval_string]'] && !values['--interactive']) return 'eval_string';
  if (values['--check']) return 'check_syntax';
  if (values['--test']) return 'test_runner';
  if (values['--watch']) return 'watch_mode';
  if (rest[0] !== undefined && rest[0] !== '-') return 'run_main_module';
  return values['--interactive'] || node.binding('tty_wrap').isTTY(0) ? 'repl' : 'eval_stdin';
}
