// How a process ends by itself. An exit code of 0 must mean here just what it means in Node.
import type { Task } from './loop';
import type { System } from './system';
import { isCallable, isObject } from './values';

const EXIT_CODES = {
  kGenericUserError: 1,
  kInvalidFatalExceptionMonkeyPatching: 6,
  kExceptionInFatalExceptionHandler: 7,
  kUnsettledTopLevelAwait: 13,
};

export function handleEndings(system: System): void {
  const { loop } = system;
  loop.phases.uncaught = (error) => handleUncaught(system, error, false);
  loop.phases.ending = () => ending(system);
  addEventListener('error', (event) => {
    event.preventDefault();
    loop.run(() => handleUncaught(system, event.error, false));
  });
}

/** Returns only if the program handles the error. */
export function handleUncaught(system: System, error: unknown, isFromPromise: boolean): void {
  const { kernel, node, scripts } = system;
  const { process } = node;
  if (scripts.isFault(error)) kernel.fault(node.require('util').inspect(error));

  const handle = process._fatalException;
  if (!isCallable(handle)) fail(system, error, EXIT_CODES.kInvalidFatalExceptionMonkeyPatching);
  try {
    if (handle.call(process, error, isFromPromise)) return;
  } catch (second) {
    fail(system, second, EXIT_CODES.kExceptionInFatalExceptionHandler);
  }
  fail(system, error, process.exitCode ?? EXIT_CODES.kGenericUserError);
}

function fail({ kernel, node }: System, error: unknown, code: number): never {
  try {
    const report = node.binding('errors').describeFatal(error);
    kernel.print(2, `${report}\n\nNode.js ${node.process.version}\n`);
  } catch {
    kernel.print(2, 'An error ended the program, and could not be printed.\n');
  }
  return kernel.exit(code);
}

/** The loop has run dry: `beforeExit` may give it more to do. */
function* ending({ loop, node, kernel }: System): Generator<Task> {
  const { process } = node;
  const main: unknown = Reflect.get(realm, node.privateSymbols.entry_point_promise_private_symbol);
  let isUnsettled = isObject(main);
  const settle = (): void => void (isUnsettled = false);

  yield () => {
    if (main instanceof Promise) main.then(settle, settle);
    process.emit('beforeExit', process.exitCode ?? 0);
  };
  if (loop.isAlive) return;
  yield () => {
    if (isUnsettled && process.exitCode === undefined) {
      kernel.print(2, 'Warning: Detected unsettled top-level await\n');
      process.exitCode = EXIT_CODES.kUnsettledTopLevelAwait;
    }
    process._exiting = true;
    process.emit('exit', process.exitCode ?? 0);
  };
  kernel.exit(process.exitCode ?? 0);
}
