// A thread is a process that ends with its parent, and has a port to it.
import { NODE_PATH, SIGKILL, type Environment } from '../abi';
import { statusOf } from '../errno';
import { OptionError, parseCommandLine } from '../process/options';
import type { System } from '../process/system';
import { codedError, lazy } from '../process/values';
import { Handle } from './streams/stream';

/** `undefined` stands for `SHARE_ENV`. Threads here share no variables, so that one gets a copy too. */
type GivenEnvironment = Environment | null | undefined;

export function workerBinding(system: System): object {
  const { kernel, node, library } = system;
  const resourceLimits = Float64Array.of(48, 4096, 0, 4);

  class Worker extends Handle {
    readonly threadId: number;
    readonly messagePort: object;
    readonly invalidExecArgv: string[] | undefined;
    declare onexit: ((code: number, error?: string, reason?: string) => void) | null;
    readonly #start: () => number;
    #pid: number | undefined;

    constructor(
      _url: unknown,
      env: GivenEnvironment,
      execArgv: readonly string[] = system.commandLine.execArgv,
      _limits: unknown,
      _tracksDescriptors: boolean,
      isInternal: boolean,
      readonly threadName: string,
    ) {
      super(system, 'Worker');
      const [ours, theirs] = kernel.call('openChannel');
      // The numbers of ports are never used twice.
      this.threadId = theirs / 2;
      this.messagePort = node.binding('messaging').portFor(ours);
      try {
        parseCommandLine(library.facts, execArgv);
      } catch (error) {
        if (!(error instanceof OptionError)) throw error;
        this.invalidExecArgv = [error.message];
      }
      const request = {
        command: [NODE_PATH, ...execArgv],
        cwd: system.cwd,
        env: { ...(env ?? node.process.env) },
        stdio: [0, 1, 2],
        thread: { id: this.threadId, name: threadName, isInternal, port: theirs },
      };
      this.#start = () => kernel.call('spawn', request).pid;
    }

    startThread(): void {
      const status = statusOf(() => (this.#pid = this.#start()));
      if (this.#pid === undefined) {
        const reason = node.require('util').getSystemErrorName(status);
        throw codedError('ERR_WORKER_INIT_FAILED', `Worker initialization failure: ${reason}`);
      }
      this.setActive(true);
      kernel.request('wait', [this.#pid], (ending) => {
        this.close();
        this.onexit?.(ending().code ?? 1);
      });
    }

    stopThread(): void {
      if (this.#pid !== undefined) kernel.notify('kill', this.#pid, SIGKILL);
    }

    getResourceLimits(): Float64Array {
      return resourceLimits;
    }

    loopStartTime(): number {
      return -1;
    }
  }

  const parentPort = lazy(() => {
    const { thread } = system.launch;
    return thread && node.binding('messaging').portFor(thread.port);
  });
  // The library takes this binding before the worker knows whether it will be a thread.
  return {
    Worker,
    resourceLimits,
    getEnvMessagePort: parentPort,
    get isMainThread() {
      return !system.launch.thread;
    },
    get ownsProcessState() {
      return !system.launch.thread;
    },
    get isInternalThread() {
      return system.launch.thread?.isInternal ?? false;
    },
    get threadId() {
      return system.launch.thread?.id ?? 0;
    },
    get threadName() {
      return system.launch.thread?.name ?? '';
    },
  };
}
