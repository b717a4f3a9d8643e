import { messageOf } from '../../base/errors';
import { PROJECT_ROOT } from '../../fs/paths';
import { reveal } from '../page/wording';
import { afterKey, completed, EMPTY_LINE, ESC, History, keysOf } from './input-line';
import type { Screen } from './screen';

const [CTRL_C, CTRL_D, CTRL_L] = ['\x03', '\x04', '\x0c'];
const [UP, DOWN] = [`${ESC}[A`, `${ESC}[B`];
const CLEAR = `${ESC}[H${ESC}[2J`;
/** Undoes what a program that was killed may have left on: a hidden cursor, a colour. */
const PLAIN = `${ESC}[?25h${ESC}[0m`;

/** More candidates than this would only push everything else off the screen. */
const MAX_LISTED = 200;

/** The shell behind one terminal. */
export interface Shell {
  run(
    line: string,
  ): Promise<{ readonly exitCode: number; readonly cwd: string; readonly unread?: string }>;
  /** `null` ends the input. */
  input(text: string | null): Promise<void>;
  interrupt(): Promise<void>;
  complete(
    text: string,
  ): Promise<{ readonly from: number; readonly candidates: readonly string[] }>;
}

/**
 * Turns keys into lines: commands at the prompt, and standard input while one runs. A program in
 * raw mode gets the keys themselves.
 */
export class ShellSession {
  private readonly history = new History();
  private line = EMPTY_LINE;
  private running = false;
  private isRaw = false;
  private last = { exitCode: 0, cwd: PROJECT_ROOT };
  /** Of the newest line, once it has ended. */
  private exitCode = Promise.resolve(0);
  /** Keys and output reach the screen one at a time, in the order in which they came. */
  private queue = Promise.resolve();

  constructor(
    private readonly screen: Screen,
    private readonly shell: Shell,
  ) {
    this.enqueue(() => this.prompt());
  }

  type(data: string): void {
    if (data === CTRL_C && this.running) {
      // Ctrl-C must not wait behind the flood of output that it is meant to end.
      this.shell.interrupt().catch(this.complain);
      if (!this.isRaw) this.enqueue(() => this.leaveLine('^C\n'));
    } else if (this.isRaw) {
      // Nor may it overtake the keys before it.
      this.shell.input(data).catch(this.complain);
    } else {
      this.enqueue(() => this.take(data));
    }
  }

  /** Types a line at the prompt, and gives its exit code. */
  async perform(line: string): Promise<number> {
    this.type(`${line}\r`);
    await this.queue;
    return this.exitCode;
  }

  /** Whether a command runs, once all that was typed has been taken. */
  async isRunning(): Promise<boolean> {
    await this.queue;
    return this.running;
  }

  setRaw(isRaw: boolean): void {
    this.enqueue(async () => {
      this.isRaw = isRaw;
      const typedAhead = this.line.before + this.line.after;
      if (!isRaw || !typedAhead) return;
      this.line = EMPTY_LINE;
      await this.screen.draw(EMPTY_LINE);
      await this.shell.input(typedAhead);
    });
  }

  print(text: string): void {
    this.enqueue(async () => {
      const { line, screen } = this;
      if (!line.before && !line.after) return screen.print(text);
      await screen.draw(EMPTY_LINE);
      await screen.print(text);
      await screen.draw(line);
    });
  }

  private enqueue(step: () => Promise<void>): void {
    this.queue = this.queue.then(step).catch(this.complain);
  }

  private readonly complain = async (error: unknown): Promise<void> => {
    await this.screen.freshRow();
    await this.screen.print(`${messageOf(error)}\n`);
    if (!this.running) await this.prompt();
  };

  private async take(data: string): Promise<void> {
    if (this.isRaw) return this.shell.input(data);
    // Pasted lines run as one script, or the first would swallow the rest as its input.
    const end = data.lastIndexOf('\r');
    const isPaste = end > 0 && !data.startsWith(ESC);
    if (isPaste) {
      const pasted = data.slice(0, end).replaceAll('\r', '\n');
      this.line = { ...this.line, before: this.line.before + pasted };
    }
    for (const key of keysOf(isPaste ? data.slice(end) : data)) await this.press(key);
  }

  private async press(key: string): Promise<void> {
    const text = this.line.before + this.line.after;
    if (key === '\r') return this.submit(text);
    if (key === CTRL_C) return this.cancel();
    if (this.running && key === CTRL_D) {
      await this.leaveLine('');
      return this.shell.input(text || null);
    }
    if (!this.running) {
      if (key === '\t') return this.complete();
      if (key === CTRL_L) return this.screen.print(CLEAR).then(() => this.prompt());
      if (key === UP || key === DOWN) this.line = this.history.step(key === UP ? -1 : 1, this.line);
    }
    this.line = afterKey(this.line, key);
    await this.screen.draw(this.line);
  }

  private async submit(text: string): Promise<void> {
    await this.leaveLine('\n');
    if (this.running) return this.shell.input(`${text}\n`);
    this.history.add(text.includes('\n') ? '' : text);
    if (!text.trim()) return this.prompt();

    this.running = true;
    this.exitCode = this.shell
      .run(text)
      .catch((error: unknown) => {
        this.print(`${messageOf(error)}\n`);
        return { cwd: this.last.cwd, exitCode: 1, unread: '' };
      })
      .then(({ unread = '', ...result }) => {
        this.enqueue(async () => {
          this.running = false;
          this.isRaw = false;
          this.last = result;
          await this.resume(unread);
        });
        return result.exitCode;
      });
  }

  /** Prompts again. Whole lines that the command left unread run now, before the one that is being typed. */
  private async resume(unread: string): Promise<void> {
    const { before, after } = this.line;
    if (before || after) await this.screen.draw(EMPTY_LINE);
    if (!unread) return this.prompt();
    this.line = EMPTY_LINE;
    await this.prompt();
    await this.take(unread.replaceAll('\n', '\r'));
    this.line = { before: this.line.before + before, after };
    await this.screen.draw(this.line);
  }

  private async cancel(): Promise<void> {
    await this.leaveLine('^C\n');
    this.history.add('');
    await (this.running ? this.shell.interrupt() : this.prompt());
  }

  private async complete(): Promise<void> {
    const { line } = this;
    const { from, candidates } = await this.shell.complete(line.before);
    const longer = completed(line, from, candidates);
    if (candidates.length < 2 || longer.before !== line.before) {
      this.line = longer;
      return this.screen.draw(longer);
    }
    const listed = candidates.slice(0, MAX_LISTED).map((candidate) => reveal(candidate));
    await this.leaveLine(`\n${listed.join('  ')}${candidates.length > MAX_LISTED ? '  …' : ''}`);
    this.line = line;
    await this.prompt();
  }

  /** Leaves the typed text on the screen, with `ending` after it, and starts an empty line. */
  private async leaveLine(ending: string): Promise<void> {
    const { before, after } = this.line;
    this.line = EMPTY_LINE;
    if (before || after) await this.screen.draw({ before: before + after, after: '' });
    await this.screen.print(ending);
  }

  private async prompt(): Promise<void> {
    const { cwd, exitCode } = this.last;
    const sign = exitCode === 0 ? '$' : `${ESC}[31m${exitCode} $`;
    await this.screen.freshRow();
    await this.screen.print(`${PLAIN}${ESC}[34m${reveal(cwd)}${PLAIN} ${sign}${PLAIN} `);
    await this.screen.draw(this.line);
  }
}
