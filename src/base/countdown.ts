/** A timeout that starts when told, and stands still while someone is being asked. */
export class Countdown {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private resumedAt = 0;
  /** It runs while nothing holds it. Not having started is one hold. */
  private holds = 1;

  constructor(
    private remainingMs: number,
    private readonly onTimeUp: () => void,
  ) {}

  resume(): void {
    if (--this.holds > 0) return;
    this.resumedAt = performance.now();
    this.timer = setTimeout(this.onTimeUp, this.remainingMs);
  }

  hold(): void {
    if (this.holds++ > 0) return;
    clearTimeout(this.timer);
    this.remainingMs -= performance.now() - this.resumedAt;
  }

  heldFor<T>(answer: Promise<T>): Promise<T> {
    this.hold();
    // A busy loop of commands comes back here before any timer could fire.
    if (this.remainingMs <= 0 && this.holds === 1) this.onTimeUp();
    return answer.finally(() => this.resume());
  }
}
