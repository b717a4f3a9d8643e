import { FitAddon } from '@xterm/addon-fit';
import type { Commands } from '../../protocol/protocol';
import { screenOf } from './screen';
import { ShellSession } from './shell-session';
import { createTerminal, loadTerminalFont, terminalTheme } from './xterm';

/** One of the user's terminals. It outlives its component, so a change of layout loses nothing. */
export class UserTerminal {
  readonly session: ShellSession;
  readonly id = crypto.randomUUID();
  private readonly element = document.createElement('div');
  private readonly terminal = createTerminal({ reflowCursorLine: true });
  private readonly fit = new FitAddon();
  private isRunning = false;

  private constructor(
    readonly name: string,
    private readonly commands: Commands,
  ) {
    const { id, terminal } = this;
    this.session = new ShellSession(screenOf(terminal), {
      run: (line) => this.run(line),
      input: (text) => commands.typeInTerminal(id, text),
      interrupt: () => commands.interruptTerminal(id),
      complete: (text) => commands.completeInTerminal(id, text),
    });
    terminal.loadAddon(this.fit);
    // Once the selection is copied, Ctrl-C interrupts again.
    this.element.addEventListener('copy', () => terminal.clearSelection());
    terminal.onData((data) => this.session.type(data));
    terminal.onResize(() => {
      // A failure here would be the running command's too, which reports it.
      if (this.isRunning) this.sendSize().catch(() => undefined);
    });
    terminal.attachCustomKeyEventHandler((event) => !this.isForBrowser(event));
  }

  static async create(name: string, commands: Commands): Promise<UserTerminal> {
    await loadTerminalFont();
    return new UserTerminal(name, commands);
  }

  /** Shows it in `host`, and keeps it fitted until the returned function is called. */
  attach(host: HTMLElement): () => void {
    host.append(this.element);
    if (!this.terminal.element) {
      this.terminal.open(this.element);
      // If the user went on to type elsewhere while it loaded, those words must not reach a shell.
      if (document.activeElement?.matches('body, button')) this.terminal.focus();
    }
    const observer = new ResizeObserver(() => this.fit.fit());
    observer.observe(host);
    return () => observer.disconnect();
  }

  focus(): void {
    this.terminal.focus();
  }

  recolour(): void {
    this.terminal.options.theme = terminalTheme();
  }

  close(): Promise<void> {
    this.terminal.dispose();
    return this.commands.closeTerminal(this.id);
  }

  private async run(line: string): ReturnType<Commands['runInTerminal']> {
    this.isRunning = true;
    try {
      const [, result] = await Promise.all([
        this.sendSize(),
        this.commands.runInTerminal(this.id, line),
      ]);
      return result;
    } finally {
      this.isRunning = false;
    }
  }

  private sendSize(): Promise<void> {
    const { cols: columns, rows } = this.terminal;
    return this.commands.resizeTerminal(this.id, { columns, rows });
  }

  /** Copy and paste, and Shift+Tab as the keyboard's way out. */
  private isForBrowser({ key, ctrlKey, shiftKey }: KeyboardEvent): boolean {
    if (key === 'Tab') return shiftKey;
    return ctrlKey && (key === 'v' || (key === 'c' && this.terminal.hasSelection()));
  }
}
