import { newCause, type Cause } from '../../fs/journal';
import { concatBytes } from '../../base/bytes';
import { PROJECT_ROOT } from '../../fs/paths';
import { BASE_ENV, NO_GUARD, type RunningLine, type StartLine } from '../lines/line';
import type { BranchMount } from '../mounts/mount';
import { ProcessGroup } from '../mounts/process-group';
import { decoding, TextBatcher } from '../lines/output';
import type { Terminal, WebAccess } from '../sandbox';
import type { Script } from '../interpreter/protocol';
import { Tty } from '../lines/tty';

/** What xterm.js draws. Programs choose their colours by these. */
const TERMINAL_ENV = { ...BASE_ENV, TERM: 'xterm-256color', COLORTERM: 'truecolor' };
const ALL_STREAMS = { stdin: true, stdout: true, stderr: true };

const CTRL_C = '\x03';
/** Many programs give the second Ctrl-C a meaning of their own, as Node's REPL does. */
const INTERRUPTS_TO_KILL = 3;
const KILL_HINT = 'Press Ctrl-C once more to end it by force.\n';
const KILL_HINT_DELAY_MS = 1000;

/** The word before the cursor, in which a backslash escapes any character. */
const LAST_WORD = /(?:\\.|[^\s\\;&|<>()=])*$/;
const BEFORE_A_COMMAND = /(^|[;&|(])\s*$/;
const NEEDS_ESCAPE = /[^\p{L}\p{N}_./@+,:%-]/gu;

// The word arrives in a variable, so that nothing in it is run or globbed.
const LIST_COMMANDS = 'ls -1 /usr/bin /project/node_modules/.bin 2>/dev/null; compgen -b';
const LIST_FILES = 'ls -1AF -- "${FOLDER:-.}/" 2>/dev/null';

export function openTerminal(
  startLine: StartLine,
  mount: BranchMount,
  onOutput: (text: string) => void,
  web?: WebAccess,
): Terminal {
  let place: Pick<Script, 'cwd' | 'env'> = { cwd: PROJECT_ROOT, env: TERMINAL_ENV };
  let running: RunningLine | null = null;
  let interruptsInARow = 0;
  const tty = new Tty();

  function start(line: string, onText: (text: string) => void, env = place.env): RunningLine {
    return startLine({
      script: { line, cwd: place.cwd, env, stdin: new Uint8Array() },
      guard: { ...NO_GUARD, web },
      group: new ProcessGroup(mount, newCause(`$ ${line}`, { line })),
      print: decoding((_, text) => onText(text)),
      interactive: true,
      terminal: { tty, streams: ALL_STREAMS },
    });
  }

  /** It is how the agent hears of the line. A full disk, or another tab's lock, must not stop the line. */
  function note(cause: Cause): Promise<void> {
    return mount.branch.note(cause).catch(() => undefined);
  }

  function send(text: string | null): void {
    running?.input(text === null ? null : new TextEncoder().encode(text));
  }

  return {
    async run(text) {
      if (running) throw new Error('This terminal is running a command. Press Ctrl-C to end it.');
      interruptsInARow = 0;
      const batcher = new TextBatcher((_, more) => onOutput(more));
      const line = (running = start(text, (more) => batcher.append('stdout', more)));
      line.group.becomeLasting();
      const { cause } = line.group;
      void note(cause);
      const { exitCode, cwd, env } = await line.done;
      batcher.flush();
      await note({ ...cause, exitCode });
      for (const job of line.startedJobs) onOutput(`[${job.pid}] ${job.logPath}\n`);
      for (const path of line.group.conflicts)
        onOutput(`${path} changed meanwhile, and was kept.\n`);
      running = null;
      place = { cwd, env };
      // Ctrl-C throws away what was typed ahead.
      const unread = new TextDecoder().decode(concatBytes(tty.typedAhead.splice(0)));
      return { exitCode, cwd, ...(unread && interruptsInARow === 0 && { unread }) };
    },

    input(text) {
      interruptsInARow = 0;
      send(text);
    },

    interrupt() {
      const line = running;
      if (++interruptsInARow >= INTERRUPTS_TO_KILL) line?.end('stopped');
      else if (tty.isRaw) send(CTRL_C);
      else tty.interrupts.emit();

      if (!line || interruptsInARow !== INTERRUPTS_TO_KILL - 1) return;
      setTimeout(() => {
        if (running === line && interruptsInARow === INTERRUPTS_TO_KILL - 1) onOutput(KILL_HINT);
      }, KILL_HINT_DELAY_MS);
    },

    resize: (size) => tty.resize(size),
    onRawMode: (listener) => tty.modeChanges.add(listener),
    close: () => running?.end('stopped'),

    async complete(text) {
      const written = LAST_WORD.exec(text)?.[0] ?? '';
      const from = text.length - written.length;
      const word = written.replace(/\\(.)/g, '$1');
      const folder = word.slice(0, word.lastIndexOf('/') + 1);
      const isCommand = folder === '' && BEFORE_A_COMMAND.test(text.slice(0, from));

      let listing = '';
      const env = { ...BASE_ENV, FOLDER: folder };
      await start(isCommand ? LIST_COMMANDS : LIST_FILES, (more) => (listing += more), env).done;
      const candidates = listing
        .split('\n')
        .filter((name) => name !== '' && !(isCommand && name.startsWith('/')))
        .filter((name) => !name.startsWith('.') || word.startsWith(`${folder}.`))
        .map((name) => folder + name.replace(/[*@]$/, ''))
        .filter((path) => path.startsWith(word))
        .map((path) => path.replace(NEEDS_ESCAPE, '\\$&'));
      return { from, candidates: [...new Set(candidates)].sort() };
    },
  };
}
