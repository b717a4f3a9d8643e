import { expect, test, vi } from 'vitest';
import { Foreground, Tty } from './tty';

const ALL = { stdin: true, stdout: true, stderr: true };
const DIRECT = { stdin: 'stdin', stdout: 'stdout', stderr: 'stderr' } as const;

/** Starts a line with one program, which runs until `exit` is called. */
function start({ streams = ALL, wiring = DIRECT, canInterrupt = true } = {}) {
  const tty = new Tty();
  const endLine = vi.fn();
  const interrupt = canInterrupt ? vi.fn() : undefined;
  const foreground = new Foreground({ tty, streams }, endLine, new AbortController().signal);
  const program = { tty, endLine, interrupt, request: null, host: null, exit: null, done: null };
  const exit = new Promise((resolve) => (program.exit = resolve));
  program.done = foreground.run({}, { onStart() {} }, wiring, (request, host) => {
    Object.assign(program, { request, host });
    host.onStart({ exit, interrupt });
    return exit;
  });
  return program;
}

test("a stream is the terminal only if it leads to one of its line's that is", () => {
  const { request } = start({
    streams: { ...ALL, stdout: false },
    wiring: { stdin: null, stdout: 'stderr', stderr: 'stdout' },
  });
  expect(request.terminal.streams).toEqual({ stdin: false, stdout: true, stderr: false });
});

test.each([
  [0, 0],
  [130, 1],
])('after Ctrl-C, a program that exits with %i ends its line %i times', async (code, times) => {
  const { tty, interrupt, endLine, exit, done } = start();
  tty.interrupts.emit();
  expect(interrupt).toHaveBeenCalledOnce();
  exit(code);
  await done;
  expect(endLine).toHaveBeenCalledTimes(times);
});

test('Ctrl-C ends the line between programs, and on a runtime without signals', async () => {
  const between = start();
  between.exit(0);
  await between.done;
  for (const { tty, endLine } of [between, start({ canInterrupt: false })]) {
    tty.interrupts.emit();
    expect(endLine).toHaveBeenCalledOnce();
  }
});

test('raw mode ends with the program that asked for it', async () => {
  const { tty, host, exit, done } = start();
  const modes = [];
  tty.modeChanges.add((isRaw) => modes.push(isRaw));
  host.onRawMode(true);
  exit(137);
  await done;
  expect(modes).toEqual([true, false]);
});
