// Duplex streams made of other things: `Duplex.from`, `compose` and `duplexPair`.

import { AbortError, invalidArgType, invalidArgValue, invalidReturnValue, missingArgs } from "../errors.ts";
import { noop } from "../objects.ts";
import { webAdapters } from "./common.ts";
import { destroyAny } from "./destroy.ts";
import { Duplex } from "./duplex.ts";
import type { DuplexOptions } from "./duplex.ts";
import { finished } from "./finished.ts";
import { pushFrom } from "./iteration.ts";
import { connect } from "./pipeline.ts";
import type { Readable } from "./readable.ts";
import type { Chunk, Done, Failure } from "./state.ts";
import * as status from "./status.ts";
import { PassThrough } from "./transform.ts";
import type { Writable } from "./writable.ts";

interface Sides {
  readable?: Readable;
  writable?: Writable;
}

const BODY_TYPES = [
  "Blob",
  "ReadableStream",
  "WritableStream",
  "Stream",
  "Iterable",
  "AsyncIterable",
  "Function",
  "{ readable, writable } pair",
  "Promise",
];

export function toDuplex(body: unknown, name: string): Duplex {
  const [isReadable, isWritable] = [status.isReadableNodeStream(body), status.isWritableNodeStream(body)];
  if (isReadable && isWritable && (body as Duplex)._readableState) return body as Duplex;
  if (status.isNodeStream(body))
    return join({
      readable: isReadable ? (body as Readable) : undefined,
      writable: isWritable ? (body as Writable) : undefined,
    });
  if (status.isWebReadable(body)) return join({ readable: webAdapters().readableFromWeb(body as never) });
  if (status.isWebWritable(body)) return join({ writable: webAdapters().writableFromWeb(body as never) });
  if (typeof body === "function") return fromFunction(body, name);
  if (status.isIterable(body)) return pushFrom(Duplex as never, body, { writable: false });
  if (status.isThenable(body)) return toDuplex(yieldResult(body), name);

  const object = body as (Sides & { arrayBuffer?(): Promise<ArrayBuffer> }) | null | undefined;
  if (typeof object?.arrayBuffer === "function") return toDuplex(object.arrayBuffer(), name);
  if (typeof object?.readable !== "object" && typeof object?.writable !== "object")
    throw invalidArgType(name, BODY_TYPES, body);
  const side = (stream: unknown) =>
    !stream || status.isNodeStream(stream) ? (stream as Duplex | undefined) : toDuplex(stream, name);
  return join({ readable: side(object.readable), writable: side(object.writable) });
}

async function* yieldResult(promise: PromiseLike<unknown>): AsyncGenerator<unknown> {
  const value = await promise;
  if (value !== undefined && value !== null) yield value;
}

/** `transform` is given what is written, and returns what is to be read or a promise. */
function fromFunction(transform: Function, name: string): Duplex {
  const input = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const controller = new AbortController();
  input.on("error", noop).on("close", () => input.readableEnded || controller.abort());
  const result: unknown = transform(input[Symbol.asyncIterator](), { signal: controller.signal });
  if (status.isNodeStream(result)) return toDuplex(result, name);
  const writing: DuplexOptions = {
    objectMode: true,
    write: (chunk, _encoding, done) => input.write(chunk, done),
    final: (done) => input.end(done),
  };

  let stream: Duplex;
  if (status.isIterable(result)) {
    stream = pushFrom(Duplex as never, result, writing);
  } else if (status.isThenable(result)) {
    const outcome = Promise.resolve(result).then((value) => {
      if (value !== undefined && value !== null) throw invalidReturnValue("nully", "body", value);
    });
    outcome.catch((error) => stream.destroy(error));
    const final = (done: Done) => {
      input.end();
      outcome.then(() => process.nextTick(done), noop);
    };
    stream = new Duplex({ ...writing, readable: false, final });
  } else {
    throw invalidReturnValue("Iterable, AsyncIterable or AsyncFunction", name, result);
  }
  // A generator that waits for input cannot be closed before the input is.
  const { _destroy } = stream;
  stream._destroy = (error, done) => {
    input.destroy(error);
    _destroy.call(stream, error, done);
  };
  return stream;
}

/** One stream that writes to one side and reads from the other. `watch` reports when all behind them is over. */
function join({ readable, writable }: Sides, watch?: (done: Done) => void): Duplex {
  const stream = new Duplex({
    readableObjectMode: !!readable?.readableObjectMode,
    writableObjectMode: !!writable?.writableObjectMode,
    readable: !!readable && status.isReadable(readable) !== false,
    writable: !!writable && status.isWritable(writable) !== false,
  });
  const report: Done = (error) => error && stream.destroy(error);
  if (watch) watch(report);

  if (writable && stream.writable) {
    if (!watch) finished(writable, { readable: false }, report);
    stream._write = (chunk, encoding, done) =>
      writable.write(chunk, encoding) ? done() : writable.once("drain", done);
    stream._final = (done) => {
      writable.end();
      finished(writable, { readable: false }, done);
    };
  }
  if (readable && stream.readable) {
    if (!watch) finished(readable, { writable: false }, report);
    readable.on("data", (chunk: Chunk) => stream.push(chunk) || readable.pause());
    readable.on("end", () => stream.push(null)).pause();
    stream._read = () => readable.resume();
  }
  stream._destroy = (error, done) => {
    const isComplete = stream._readableState.endEmitted && stream._writableState.finished;
    const reason: Failure = error ?? (isComplete ? null : new AbortError());
    if (reason) for (const side of [writable, readable]) destroyAny(side, reason);
    done(reason);
  };
  return stream;
}

export function compose(...parts: unknown[]): Duplex {
  if (parts.length === 0) throw missingArgs("streams");
  const streams = parts.map((part, index) => {
    const stream = status.isNodeStream(part) ? (part as Duplex) : toDuplex(part, `streams[${index}]`);
    if (index < parts.length - 1 && !status.isReadable(stream))
      throw invalidArgValue(`streams[${index}]`, part, "must be readable");
    if (index > 0 && !status.isWritable(stream)) throw invalidArgValue(`streams[${index}]`, part, "must be writable");
    return stream;
  });
  if (streams.length === 1) return toDuplex(streams[0], "body");
  const [head, tail] = [streams[0], streams.at(-1)!];
  const sides = {
    writable: status.isWritable(head) ? head : undefined,
    readable: status.isReadable(tail) ? tail : undefined,
  };
  const composed: Duplex = join(sides, (report) => {
    connect(streams, (error) => (error || sides.readable || sides.writable ? report(error) : composed.destroy()), {});
  });
  return composed;
}

export function duplexPair(options?: DuplexOptions): [Duplex, Duplex] {
  const pair: [Duplex, Duplex] = [new Duplex(options), new Duplex(options)];
  pair.forEach((side, index) => {
    const other = pair[1 - index];
    let waiting: Done | undefined;
    side._write = (chunk, _encoding, done) => {
      if (chunk.length === 0) return process.nextTick(done);
      other.push(chunk);
      waiting = done;
    };
    other._read = () => {
      const done = waiting;
      waiting = undefined;
      done?.();
    };
    side._final = (done) => other.on("end", done).push(null);
  });
  return pair;
}
