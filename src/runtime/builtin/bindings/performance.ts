import type { Binding } from '../process/internals';
import { noop } from '../process/values';

/** The places of the last two milestones. Those before them are all the moment of the start. */
const [LOOP_EXIT, BOOTSTRAP_COMPLETE] = [6, 7];
const ENTRY_TYPES = 5;

export function performanceBinding(): Binding<'performance'> {
  const milestones = new Float64Array(BOOTSTRAP_COMPLETE + 1).fill(-1);
  let origin = 0;

  return {
    milestones,
    observerCounts: new Uint32Array(ENTRY_TYPES),
    now: () => performance.now() - origin,
    markStart() {
      origin = performance.now();
      milestones.fill(origin * 1e6, 1, LOOP_EXIT);
      milestones[0] = (performance.timeOrigin + origin) * 1e3;
    },
    markBootstrapComplete: () => void (milestones[BOOTSTRAP_COMPLETE] = performance.now() * 1e6),
    loopIdleTime: () => 0,
    uvMetricsInfo: () => [0, 0, 0],
    setupObservers: noop,
    installGarbageCollectionTracking: noop,
    removeGarbageCollectionTracking: noop,
    Histogram,
    RecordableHistogram: Histogram,
    createELDHistogram: (resolutionMs: number) => new DelayHistogram(resolutionMs),
  };
}

/** Keeps every value, so its figures are exact. */
class Histogram {
  #values: number[] = [];
  #lastDelta: number | undefined;

  static {
    for (const name of ['count', 'min', 'max', 'exceeds', 'percentile'] as const) {
      Reflect.set(this.prototype, `${name}BigInt`, function (this: Histogram, rank: number) {
        return BigInt(this[name](rank));
      });
    }
  }

  record(value: number | bigint): void {
    this.#values.push(Number(value));
  }

  recordDelta(): void {
    const now = Math.round(performance.now() * 1e6);
    if (this.#lastDelta !== undefined) this.record(now - this.#lastDelta);
    this.#lastDelta = now;
  }

  add(other: Histogram): void {
    this.#values = this.#values.concat(other.#values);
  }

  reset(): void {
    this.#values = [];
  }

  count(): number {
    return this.#values.length;
  }

  exceeds(): number {
    return 0;
  }

  min(): number {
    return this.#values.reduce((a, b) => Math.min(a, b), 2 ** 63);
  }

  max(): number {
    return this.percentile(100);
  }

  mean(): number {
    return this.#values.reduce((a, b) => a + b, 0) / this.count();
  }

  stddev(): number {
    const mean = this.mean();
    return Math.sqrt(
      this.#values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / this.count(),
    );
  }

  percentile(rank: number): number {
    const sorted = this.#values.toSorted((a, b) => a - b);
    return sorted[Math.max(0, Math.ceil((rank / 100) * sorted.length) - 1)] ?? 0;
  }

  percentiles(into: Map<number, number | bigint>): void {
    for (const rank of this.count() > 0 ? [0, 50, 75, 100] : [100])
      into.set(rank, this.percentile(rank));
  }

  percentilesBigInt(into: Map<number, number | bigint>): void {
    this.percentiles(into);
    for (const [rank, value] of into) into.set(rank, BigInt(value));
  }
}

/** For `monitorEventLoopDelay`: the time between the ticks of a timer. */
class DelayHistogram extends Histogram {
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly resolutionMs: number) {
    super();
  }

  start(): void {
    this.recordDelta();
    this.#timer = setTimeout(() => this.start(), this.resolutionMs);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
