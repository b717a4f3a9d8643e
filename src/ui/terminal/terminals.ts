import type { Commands } from '../../protocol/protocol';
import { Store } from '../page/store';
import type { UserTerminal } from './user-terminal';

interface TerminalsState {
  readonly open: readonly UserTerminal[];
  readonly active: UserTerminal | null;
}

/** The user's terminals in the open project. */
export class Terminals extends Store<TerminalsState> {
  private opened = 0;
  private isStarting = false;
  /** The terminal in which each button's line last ran. */
  private readonly started = new Map<string, UserTerminal>();

  constructor(private readonly commands: Commands) {
    super({ open: [], active: null });
  }

  async add(): Promise<UserTerminal> {
    const { UserTerminal } = await import('./user-terminal');
    const terminal = await UserTerminal.create(`Terminal ${++this.opened}`, this.commands);
    this.set({ open: [...this.state.open, terminal], active: terminal });
    return terminal;
  }

  /** Runs a button's line in a new terminal, or shows the one in which it still runs. */
  async run(line: string): Promise<void> {
    if (this.isStarting) return;
    this.isStarting = true;
    try {
      const earlier = this.started.get(line);
      if (earlier && this.state.open.includes(earlier) && (await earlier.session.isRunning())) {
        this.update({ active: earlier });
        return;
      }
      const terminal = await this.add();
      this.started.set(line, terminal);
      terminal.session.type(`${line}\r`);
    } finally {
      this.isStarting = false;
    }
  }

  /** Moves the focus to the terminal that is shown, or to a new one. */
  async focus(): Promise<void> {
    if (this.state.active) {
      this.state.active.focus();
      return;
    }
    // A new terminal takes the focus only from an element that takes no text.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    await this.add();
  }

  print(id: string, text: string): void {
    this.state.open.find((terminal) => terminal.id === id)?.session.print(text);
  }

  setRaw(id: string, isRaw: boolean): void {
    this.state.open.find((terminal) => terminal.id === id)?.session.setRaw(isRaw);
  }

  close(terminal: UserTerminal): Promise<void> {
    const { open, active } = this.state;
    const rest = open.filter((other) => other !== terminal);
    this.set({ open: rest, active: active === terminal ? (rest.at(-1) ?? null) : active });
    return terminal.close();
  }

  async closeAll(): Promise<void> {
    this.opened = 0;
    await Promise.all(this.state.open.map((terminal) => this.close(terminal)));
  }
}
