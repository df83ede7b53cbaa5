// The histograms of `node:perf_hooks`.

import { clone } from "./cloning.ts";
import { outOfRange } from "./errors.ts";
import { validateInteger, validateNumber, validateObject } from "./validate.ts";

/** Values keep so many leading bits, which bounds the memory and gives three decimal digits. */
const PRECISION = 11;

const nanoseconds = () => Math.round(performance.now() * 1e6);

class Histogram {
  protected counts = new Map<number, number>();
  exceeds = 0;

  protected put(value: number, count = 1): void {
    const unit = 2 ** Math.max(0, Math.floor(Math.log2(value)) + 1 - PRECISION);
    const bucket = value - (value % unit);
    this.counts.set(bucket, (this.counts.get(bucket) ?? 0) + count);
  }

  #sum(term: (value: number) => number): number {
    return Array.from(this.counts).reduce((sum, [value, count]) => sum + term(value) * count, 0);
  }

  get count(): number {
    return this.#sum(() => 1);
  }

  get min(): number {
    return Math.min(2 ** 63, ...this.counts.keys());
  }

  get max(): number {
    return Math.max(0, ...this.counts.keys());
  }

  get mean(): number {
    return this.#sum((value) => value) / this.count;
  }

  get stddev(): number {
    const { mean } = this;
    return Math.sqrt(this.#sum((value) => (value - mean) ** 2) / this.count);
  }

  get percentiles(): Map<number, number> {
    const result = new Map<number, number>();
    for (let rest = 100; this.count > 0 && (rest === 100 || this.#at(100 - 2 * rest) < this.max); rest /= 2)
      result.set(100 - rest, this.#at(100 - rest));
    return result.set(100, this.max);
  }

  percentile(percent: number): number {
    validateNumber(percent, "percentile");
    if (!(percent > 0 && percent <= 100)) throw outOfRange("percentile", "> 0 && <= 100", percent);
    return this.#at(percent);
  }

  #at(percent: number): number {
    let rank = Math.max(1, Math.round((percent / 100) * this.count));
    return (
      Array.from(this.counts)
        .sort(([a], [b]) => a - b)
        .find(([, count]) => (rank -= count) <= 0)?.[0] ?? 0
    );
  }

  /** The two share their counts. */
  [clone](): Histogram {
    const copy = this.emptyCopy();
    copy.counts = this.counts;
    return copy;
  }

  protected emptyCopy(): Histogram {
    return new Histogram();
  }

  reset(): void {
    this.counts.clear();
    this.exceeds = 0;
  }

  toJSON(): object {
    const { count, min, max, mean, exceeds, stddev, percentiles } = this;
    return { count, min, max, mean, exceeds, stddev, percentiles: Object.fromEntries(percentiles) };
  }
}

export class RecordableHistogram extends Histogram {
  readonly #highest: number;
  #last: number | undefined;

  constructor(highest: number) {
    super();
    this.#highest = highest;
  }

  record(given: number | bigint): void {
    const value = typeof given === "bigint" ? Number(given) : given;
    validateInteger(value, "val", 1);
    if (value > this.#highest) this.exceeds++;
    else this.put(value);
  }

  protected override emptyCopy(): Histogram {
    return new RecordableHistogram(this.#highest);
  }

  recordDelta(): void {
    const now = nanoseconds();
    if (this.#last !== undefined) this.record(Math.max(1, now - this.#last));
    this.#last = now;
  }

  add(other: RecordableHistogram): void {
    for (const [value, count] of other.counts) this.put(value, count);
  }
}

class ELDHistogram extends Histogram {
  readonly #resolution: number;
  #timer: Timeout | undefined;

  constructor(resolution: number) {
    super();
    this.#resolution = resolution;
  }

  enable(): boolean {
    if (this.#timer) return false;
    let last = nanoseconds();
    this.#timer = setInterval(() => {
      const now = nanoseconds();
      this.put(Math.max(1, now - last));
      last = now;
    }, this.#resolution).unref();
    return true;
  }

  disable(): boolean {
    const wasEnabled = this.#timer !== undefined;
    clearInterval(this.#timer);
    this.#timer = undefined;
    return wasEnabled;
  }

  [Symbol.dispose](): void {
    this.disable();
  }
}

export function createHistogram(options: { highest?: number | bigint } = {}): RecordableHistogram {
  validateObject(options, "options");
  return new RecordableHistogram(Number(options.highest ?? Number.MAX_SAFE_INTEGER));
}

export function monitorEventLoopDelay(options: { resolution?: number } = {}): ELDHistogram {
  validateObject(options, "options");
  const { resolution = 10 } = options;
  validateInteger(resolution, "options.resolution", 1);
  return new ELDHistogram(resolution);
}
