// The methods of `Readable` that resemble those of iterators. Each returns a promise, or an iterable to make a stream of.

import { markAsHandled } from "ingot:types";
import { abortedBy, missingArgs, outOfRange } from "../errors.ts";
import { noop } from "../objects.ts";
import { validateAbortSignal, validateFunction, validateInteger, validateObject } from "../validate.ts";
import type { Readable } from "./readable.ts";
import type { Chunk } from "./state.ts";

type Options = { signal?: AbortSignal; concurrency?: number; highWaterMark?: number } | null | undefined;
type Step = (chunk: Chunk, options: { signal: AbortSignal }) => unknown;

/** What a step returns to yield nothing. */
const NOTHING = Symbol("nothing");

function signalOf(options: Options): AbortSignal | undefined {
  if (options === undefined || options === null) return undefined;
  validateObject(options, "options");
  validateAbortSignal(options.signal ?? undefined, "options.signal");
  return options.signal ?? undefined;
}

function checkAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw abortedBy(signal);
}

export function map(stream: Readable, step: Step, options?: Options): AsyncGenerator<Chunk> {
  validateFunction(step, "fn");
  const signal = signalOf(options);
  const concurrency = Math.floor(options?.concurrency ?? 1);
  const highWaterMark = Math.floor(options?.highWaterMark ?? concurrency - 1);
  validateInteger(concurrency, "options.concurrency", 1);
  validateInteger(highWaterMark, "options.highWaterMark", 0);
  return mapConcurrently(
    stream,
    step,
    AbortSignal.any(signal ? [signal] : []),
    concurrency,
    concurrency + highWaterMark,
  );
}

/** At most `concurrency` steps run at a time, and at most `backlog` results wait to be yielded in order. */
async function* mapConcurrently(
  stream: Readable,
  step: Step,
  signal: AbortSignal,
  concurrency: number,
  backlog: number,
) {
  const results: Promise<unknown>[] = [];
  let [running, isStopped, isExhausted] = [0, false, false];
  let [wakeProducer, wakeConsumer] = [noop, noop];

  function enqueue(result: Promise<unknown>): void {
    markAsHandled(result);
    results.push(result);
    wakeConsumer();
  }
  async function run(chunk: Chunk): Promise<unknown> {
    running++;
    try {
      return await step(chunk, { signal });
    } catch (error) {
      isStopped = true;
      throw error;
    } finally {
      running--;
      wakeProducer();
    }
  }
  async function produce(): Promise<void> {
    try {
      for await (const chunk of stream) {
        if (isStopped) break;
        checkAborted(signal);
        enqueue(run(chunk));
        while (!isStopped && (running >= concurrency || results.length >= backlog))
          await new Promise<void>((wake) => (wakeProducer = wake));
      }
    } catch (error) {
      enqueue(Promise.reject(error));
    }
    isExhausted = true;
    wakeConsumer();
  }

  produce();
  try {
    while (results.length > 0 || !isExhausted) {
      if (results.length === 0) {
        await new Promise<void>((wake) => (wakeConsumer = wake));
        continue;
      }
      const value = await results[0];
      checkAborted(signal);
      if (value !== NOTHING) yield value;
      results.shift();
      wakeProducer();
    }
  } finally {
    isStopped = true;
    wakeProducer();
  }
}

export function filter(stream: Readable, test: Step, options?: Options): AsyncGenerator<Chunk> {
  validateFunction(test, "fn");
  return map(stream, async (chunk, context) => ((await test(chunk, context)) ? chunk : NOTHING), options);
}

export function flatMap(stream: Readable, step: Step, options?: Options): AsyncGenerator<Chunk> {
  const groups = map(stream, step, options);
  return (async function* () {
    for await (const group of groups) yield* group;
  })();
}

/** Skips `start` chunks, and stops after chunk number `end`. */
async function* slice(
  stream: Readable,
  start: number,
  end: number,
  signal: AbortSignal | undefined,
): AsyncGenerator<Chunk> {
  let index = 0;
  checkAborted(signal);
  for await (const chunk of stream) {
    checkAborted(signal);
    if (index >= start && index < end) yield chunk;
    if (++index >= end) return;
  }
}

function toCount(value: unknown): number {
  const count = Number(value) || 0;
  if (count < 0) throw outOfRange("number", ">= 0", count);
  return count;
}

export function drop(stream: Readable, count: number, options?: Options): AsyncGenerator<Chunk> {
  return slice(stream, toCount(count), Infinity, signalOf(options));
}

export function take(stream: Readable, count: number, options?: Options): AsyncGenerator<Chunk> {
  return slice(stream, 0, toCount(count), signalOf(options));
}

export async function some(stream: Readable, test: Step, options?: Options): Promise<boolean> {
  for await (const _ of filter(stream, test, options)) return true;
  return false;
}

export async function every(stream: Readable, test: Step, options?: Options): Promise<boolean> {
  validateFunction(test, "fn");
  return !(await some(stream, async (chunk, context) => !(await test(chunk, context)), options));
}

export async function find(stream: Readable, test: Step, options?: Options): Promise<Chunk> {
  for await (const chunk of filter(stream, test, options)) return chunk;
}

export async function forEach(stream: Readable, step: Step, options?: Options): Promise<void> {
  for await (const _ of map(stream, step, options));
}

export async function toArray(stream: Readable, options?: Options): Promise<Chunk[]> {
  const signal = signalOf(options);
  const chunks: Chunk[] = [];
  for await (const chunk of stream) {
    checkAborted(signal);
    chunks.push(chunk);
  }
  return chunks;
}

export async function reduce(
  stream: Readable,
  reducer: Function,
  ...rest: [initial?: unknown, options?: Options]
): Promise<unknown> {
  validateFunction(reducer, "reducer");
  const signal = signalOf(rest[1]) ?? new AbortController().signal;
  let result = rest.length > 0 ? rest[0] : NOTHING;
  for await (const chunk of slice(stream, 0, Infinity, signal)) {
    result = result === NOTHING ? chunk : await reducer(result, chunk, { signal });
  }
  if (result !== NOTHING) return result;
  throw Object.assign(missingArgs("reduce"), { message: "Reduce of an empty stream requires an initial value" });
}
