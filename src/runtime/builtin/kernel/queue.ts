/** Items on their way from one process to another: bytes, messages, connections or events. */
export class Queue<T> {
  private readonly items: T[] = [];
  private readonly waiters = new Set<() => void>();
  ended = false;

  get length(): number {
    return this.items.length;
  }

  push(item: T): void {
    if (this.ended) return;
    this.items.push(item);
    this.wake();
  }

  /** Returns the unread rest of an item. */
  putBack(item: T): void {
    this.items.unshift(item);
  }

  end(): void {
    this.ended = true;
    this.wake();
  }

  get waiting(): readonly T[] {
    return this.items;
  }

  poll(): T | undefined {
    const item = this.items.shift();
    this.wake();
    return item;
  }

  takeAll(): T[] {
    const items = this.items.splice(0);
    this.wake();
    return items;
  }

  /** The next item, or `null` at the end. A taker that has been aborted leaves it to others. */
  async take(signal?: AbortSignal): Promise<T | null> {
    await this.ready();
    if (signal?.aborted) return null;
    return this.poll() ?? (this.ended ? null : this.take(signal));
  }

  /** Resolves once there is an item to take, or there never will be. */
  ready(): Promise<void> {
    return this.until(() => this.items.length > 0 || this.ended);
  }

  /** Resolves once every item has been taken, or there will be no more. */
  emptied(): Promise<void> {
    return this.until(() => this.items.length === 0 || this.ended);
  }

  /** Calls back once, at the next change. Gives what calls that off. */
  watch(listener: () => void): () => void {
    this.waiters.add(listener);
    return () => void this.waiters.delete(listener);
  }

  private async until(condition: () => boolean): Promise<void> {
    while (!condition()) await new Promise<void>((resolve) => this.waiters.add(resolve));
  }

  private wake(): void {
    for (const resolve of this.waiters) resolve();
    this.waiters.clear();
  }
}
