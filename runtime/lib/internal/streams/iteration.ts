// Between readable streams and other sources: iterators, and streams that have only events.

import { Buffer } from "ingot:buffer";
import { combineErrors, invalidArgType } from "../errors.ts";
import { noop } from "../objects.ts";
import { destroyAny, errorOrDestroy } from "./destroy.ts";
import { nullValues } from "./errors.ts";
import { finished } from "./finished.ts";
import type { Readable, ReadableOptions } from "./readable.ts";
import type { Chunk, Failure } from "./state.ts";
import { isAsyncIterable, isIterable, isThenable } from "./status.ts";
import type { AnyStream } from "./status.ts";

export async function* iterate(stream: Readable, destroysOnReturn: boolean): AsyncGenerator<Chunk, void> {
  let wake = noop;
  /** `null` once the stream has ended well. */
  let outcome: Failure;
  const onReadable = () => wake();
  stream.on("readable", onReadable);
  const stopWatching = finished(stream, { writable: false }, (error) => {
    outcome = error ? combineErrors(outcome, error) : null;
    wake();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (outcome) throw outcome;
      else if (outcome === null) return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } catch (error) {
    throw (outcome = combineErrors(outcome, error as Error));
  } finally {
    if ((outcome || destroysOnReturn) && (outcome === undefined || stream._readableState.autoDestroy)) {
      destroyAny(stream, null);
    } else {
      stream.off("readable", onReadable);
      stopWatching();
    }
  }
}

/** A new stream of `Class` that pushes what `source` yields. */
export function pushFrom<T extends Readable>(
  Class: new (options: ReadableOptions) => T,
  source: unknown,
  options?: object,
): T {
  if (typeof source === "string" || source instanceof Buffer) {
    const read = function (this: Readable) {
      this.push(source);
      this.push(null);
    };
    return new Class({ objectMode: true, ...options, read });
  }
  if (!isIterable(source)) throw invalidArgType("iterable", ["Iterable"], source);
  const isAsync = isAsyncIterable(source);
  const iterator = isAsync ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  const stream = new Class({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  async function pull(): Promise<void> {
    try {
      for (;;) {
        const { value, done } = isAsync ? await iterator.next() : (iterator.next() as IteratorResult<Chunk>);
        if (done) return void stream.push(null);
        const chunk = !isAsync && isThenable(value) ? await value : value;
        if (chunk === null) throw nullValues();
        if (!stream.push(chunk)) break;
      }
      isPulling = false;
    } catch (error) {
      stream.destroy(error as Error);
    }
  }

  async function close(error: Error | null): Promise<void> {
    if (error !== null && typeof iterator.throw === "function") {
      const { value, done } = await iterator.throw(error);
      await value;
      if (done) return;
    }
    if (typeof iterator.return === "function") await (await iterator.return()).value;
  }

  stream._read = () => {
    if (isPulling) return;
    isPulling = true;
    pull();
  };
  stream._destroy = (error, done) => {
    close(error).then(
      () => process.nextTick(done, error),
      (other) => process.nextTick(done, other || error),
    );
  };
  return stream;
}

/** `Readable.prototype.wrap` */
export function wrap(this: Readable, source: AnyStream): Readable {
  let isPaused = false;
  source.on("data", (chunk) => {
    if (this.push(chunk) || !source.pause) return;
    isPaused = true;
    source.pause();
  });
  source.on("end", () => this.push(null));
  source.on("error", (error) => errorOrDestroy(this, error));
  source.on("close", () => this.destroy());
  source.on("destroy", () => this.destroy());
  this._read = () => {
    if (!isPaused || !source.resume) return;
    isPaused = false;
    source.resume();
  };
  for (const [key, method] of Object.entries(source)) {
    if (typeof method === "function" && Reflect.get(this, key) === undefined)
      Reflect.set(this, key, method.bind(source));
  }
  return this;
}
