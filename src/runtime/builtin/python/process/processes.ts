// What Emscripten's C library has no call for. `library/_sandlark.py` asks for it through `system(3)`,
// with a JSON array as the command: a name, then the arguments.
import { OPEN_FLAGS, type Environment, type Signal } from '../../abi';
import { SystemError } from '../../errno';
import type { Calls, Guest, OpenFile } from './guest';
import { AF_INET, ANY } from './sockets';

export function processCalls(guest: Guest): Calls {
  const { kernel } = guest;
  /** For each child, a pipe that the kernel closes as it ends, so that it can be waited for as input is. */
  const lifelines = new Map<number, number>();
  const fileIds = new WeakMap<OpenFile, number>();
  let lastFileId = 0;

  function lifelineOf(pid: number): number {
    const fd = lifelines.get(pid);
    if (fd === undefined) throw new SystemError('ECHILD');
    return fd;
  }

  return {
    getpid: () => guest.launch.pid,
    getppid: () => guest.launch.ppid,
    spawn(command: string | string[], cwd: string, env: Environment, streams: number[]) {
      const stdio = streams.map((number) => (guest.has(number) ? guest.fd(number) : 'ignore'));
      const child = kernel.call('spawn', { command, cwd, env, stdio: [...stdio, 'pipe'] });
      lifelines.set(child.pid, child.pipes.at(-1) ?? -1);
      if (child.inShell) guest.heldBack.add(child.pid);
      return child.pid;
    },
    /** Gives the status as `waitpid(2)` has it. */
    wait(pid: number, mayWait: boolean) {
      const lifeline = lifelineOf(pid);
      guest.release();
      while (kernel.call('readNow', lifeline, Infinity)?.length !== 0) {
        if (!mayWait) throw new SystemError('EAGAIN');
        guest.select([lifeline], -1);
      }
      lifelines.delete(pid);
      kernel.notify('close', lifeline);
      const ending = kernel.call('wait', pid);
      return ending.signal ?? ending.code << 8;
    },
    /** A descriptor that becomes readable when the child ends, as from `pidfd_open(2)`. */
    watch(pid: number) {
      guest.release();
      // asyncio tries it on its own process first.
      const fd = pid === guest.launch.pid ? undefined : lifelineOf(pid);
      return guest.add({ fd, flags: OPEN_FLAGS.O_RDONLY, isBorrowed: true });
    },
    kill: (pid: number, signal: Signal) => kernel.call('kill', pid, signal),
    trap: (signal: Signal, isTrapped: boolean) => kernel.call('trap', signal, isTrapped),
    /** Gives the milliseconds that were left of the last one. */
    alarm(ms: number) {
      const left = guest.alarm - performance.now();
      guest.alarm = ms ? performance.now() + ms : Infinity;
      return left < Infinity ? Math.max(1, Math.ceil(left)) : 0;
    },
    sleep: (ms: number) => void guest.select([], ms),
    /** Tells a descriptor from a later one with the same number. 0 if it is closed. */
    openFileId(number: number) {
      if (!guest.has(number)) return 0;
      const file = guest.file(number);
      if (!fileIds.has(file)) fileIds.set(file, ++lastFileId);
      return fileIds.get(file);
    },
    /** Gives the two descriptors as the halves of one number. */
    socketpair() {
      const [first = 0, second = 0] = kernel.call('pipe').map((fd) => {
        const socket = { family: AF_INET, local: ANY, remote: ANY };
        return guest.add({ fd, flags: OPEN_FLAGS.O_RDWR, socket });
      });
      return (first << 15) | second;
    },
  };
}
