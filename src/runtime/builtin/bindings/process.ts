import { NODE_PATH, SIGABRT } from '../abi';
import { statusOf, SystemError } from '../errno';
import type { NodeProcess } from '../process/internals';
import type { Facts } from '../process/library';
import { absolute, type System } from '../process/system';
import { codedError, noop, unsupported } from '../process/values';
import { performNow } from './fs/calls';
import { MEMORY_BYTES, USER_ID } from './os';
import { REFERENCED_IMMEDIATES } from './scheduling';

/** The object that Node's library makes into `process`. */
export function createProcessObject({ versions, release }: Facts): NodeProcess {
  // Its prototype is given `EventEmitter`'s.
  const process = Reflect.construct(function process() {
    // It is here for its name.
  }, []) as object;
  const facts = {
    version: `v${versions.node}`,
    versions: { ...versions, sandlark: '1' },
    arch: 'x64',
    platform: 'linux',
    release,
  };
  for (const [name, value] of Object.entries(facts))
    Object.defineProperty(process, name, { value, enumerable: true, configurable: true });
  return Object.assign(process, {
    title: 'node',
    env: createEnvironment(),
  }) as unknown as NodeProcess;
}

export function processMethodsBinding(system: System): object {
  const { kernel, loop, node } = system;
  const hrtimeBuffer = new Uint32Array(4);
  const hrtimeBigInt = new BigUint64Array(hrtimeBuffer.buffer);
  const sinceStart = (): number => node.binding('performance').now();
  const nanoseconds = (): number => Math.round(performance.now() * 1e6);
  /** A browser tells a worker nothing of its memory or its processor time. */
  const zeros = (values: Float64Array): void => void values.fill(0);

  return {
    hrtimeBuffer,
    hrtime() {
      const time = nanoseconds();
      hrtimeBuffer.set([0, Math.floor(time / 1e9), time % 1e9]);
    },
    hrtimeBigInt: () => void (hrtimeBigInt[0] = BigInt(nanoseconds())),
    uptime: () => sinceStart() / 1000,
    cpuUsage: zeros,
    threadCpuUsage: zeros,
    memoryUsage: zeros,
    resourceUsage: zeros,
    rss: () => 0,
    constrainedMemory: () => 0,
    availableMemory: () => MEMORY_BYTES,

    patchProcessObject(process: object) {
      const { launch, commandLine } = system;
      Object.assign(process, {
        title: commandLine.values['--title'] || 'node',
        argv: [launch.argv[0], ...commandLine.rest],
        execArgv: [...commandLine.execArgv],
        execPath: NODE_PATH,
        pid: launch.pid,
        ppid: launch.ppid,
        debugPort: 9229,
      });
    },

    cwd: () => system.cwd,
    chdir(folder: string) {
      system.cwd = performNow(system, ['chdir', system.cwd, folder], () => {
        const real = kernel.call('realpath', absolute(system, folder));
        if (kernel.call('probe', real) !== 'directory') throw new SystemError('ENOTDIR');
        return real;
      });
    },
    umask(mask?: number) {
      const before = system.umask;
      system.umask = (mask ?? before) & 0o777;
      return before;
    },
    loadEnvFile(path = '.env') {
      const bytes = performNow(system, ['open', path], () =>
        kernel.call('readFile', absolute(system, path), 0),
      );
      const { env } = node.process;
      Object.assign(env, { ...parseEnv(new TextDecoder().decode(bytes)), ...env });
    },

    reallyExit: (code: number) => kernel.exit(code),
    abort() {
      kernel.call('trap', SIGABRT, false);
      kernel.call('kill', system.launch.pid, SIGABRT);
    },
    _kill: (pid: unknown, signal: number) =>
      statusOf(() => kernel.call('kill', Number(pid) || system.launch.pid, signal)),
    _rawDebug: (text: string) => kernel.print(2, `${text}\n`),
    _debugProcess: unsupported('The inspector'),
    _debugEnd: noop,
    execve: unsupported('process.execve'),
    setEmitWarningSync: noop,
    dlopen(_module: object, path: string) {
      const message = `${path} is a native addon, which cannot run in a browser.`;
      throw codedError('ERR_DLOPEN_FAILED', message);
    },

    _getActiveRequests: () =>
      loop.resources.filter(({ kind }) => kind.includes('Req')).map(({ owner }) => owner),
    _getActiveHandles: () =>
      loop.resources
        .filter(({ kind }) => !kind.includes('Req'))
        .map(({ owner = {} }): unknown => Reflect.get(owner, node.symbols.owner_symbol) ?? owner),
    getActiveResourcesInfo() {
      const { timeoutInfo, immediateInfo } = node.binding('timers');
      return [
        ...loop.resources.map(({ kind }) => kind),
        ...Array<string>(timeoutInfo[0] ?? 0).fill('Timeout'),
        ...Array<string>(immediateInfo[REFERENCED_IMMEDIATES] ?? 0).fill('Immediate'),
      ];
    },
  };
}

export function credentialsBinding({ node }: System): object {
  const { env } = node.process;
  const id = (): number => USER_ID;
  const change = (wanted: unknown): number => {
    if (wanted === USER_ID) return 0;
    if (typeof wanted === 'string') return 1;
    throw codedError('EPERM', 'EPERM, Operation not permitted');
  };
  return {
    implementsPosixCredentials: true,
    ...{ getuid: id, geteuid: id, getgid: id, getegid: id, getgroups: () => [USER_ID] },
    ...{ setuid: change, seteuid: change, setgid: change, setegid: change },
    ...{ initgroups: change, setgroups: change },
    safeGetenv: (name: string) => env[name],
    getTempDir: () =>
      ([env.TMPDIR, env.TMP, env.TEMP].find(Boolean) ?? '/tmp').replace(/(.)\/$/, '$1'),
  };
}

/** `process.env`, which keeps all that it is given as text. */
function createEnvironment(): Record<string, string> {
  function set(variables: object, name: string | symbol, value: unknown): boolean {
    if (typeof name === 'symbol' || typeof value === 'symbol') {
      throw new TypeError('Cannot convert a Symbol value to a string');
    }
    return name === '' || Reflect.set(variables, name, String(value));
  }
  return new Proxy<Record<string, string>>(
    {},
    {
      set,
      defineProperty(variables, name, descriptor) {
        const { configurable, enumerable, writable } = descriptor;
        if (configurable && enumerable && writable) return set(variables, name, descriptor.value);
        const message =
          'get' in descriptor || 'set' in descriptor
            ? "'process.env' does not accept an accessor(getter/setter) descriptor"
            : "'process.env' only accepts a configurable, writable, and enumerable data descriptor";
        throw codedError('ERR_INVALID_OBJECT_DEFINE_PROPERTY', message, TypeError);
      },
    },
  );
}

/** A `.env` file, as Node reads one. */
export function parseEnv(text: string): Record<string, string> {
  const assignments = text.matchAll(
    /^\s*(?:export\s+)?([\w.-]+)[ \t]*=[ \t]*(?:(["'`])([^]*?)\2|([^#\r\n]*))/gm,
  );
  const entries = [...assignments].map(
    ([, name = '', quote, quoted = '', bare = '']): [string, string] => {
      if (!quote) return [name, bare.trim()];
      return [name, quote === '"' ? quoted.replaceAll('\\n', '\n') : quoted];
    },
  );
  return Object.fromEntries(entries);
}
