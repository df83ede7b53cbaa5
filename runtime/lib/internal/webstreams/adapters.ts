// Between Node's streams and web streams: `toWeb` and `fromWeb`.

import { Buffer } from "ingot:buffer";
import { AbortError, invalidArgType } from "../errors.ts";
import type { CodedError } from "../errors.ts";
import { noop } from "../objects.ts";
import { destroyAny } from "../streams/destroy.ts";
import { Duplex } from "../streams/duplex.ts";
import type { DuplexOptions } from "../streams/duplex.ts";
import { prematureClose } from "../streams/errors.ts";
import { finished } from "../streams/finished.ts";
import { Readable } from "../streams/readable.ts";
import type { ReadableOptions } from "../streams/readable.ts";
import type { Done, Failure } from "../streams/state.ts";
import { isReadable, isWritable } from "../streams/status.ts";
import { Writable } from "../streams/writable.ts";
import type { WritableOptions } from "../streams/writable.ts";
import { validateObject } from "../validate.ts";
import { slots } from "./common.ts";
import type { Deferred, QueuingStrategy } from "./common.ts";
import { ReadableStream } from "./readable.ts";
import { WritableStream } from "./writable.ts";

interface Pair {
  readable: ReadableStream;
  writable: WritableStream;
}

function webError(error: Error): Error {
  return (error as CodedError).code === "ERR_STREAM_PREMATURE_CLOSE"
    ? new AbortError(undefined, { cause: error })
    : error;
}

function strategyFor(objectMode: boolean, highWaterMark: number): QueuingStrategy {
  return objectMode ? { highWaterMark } : { highWaterMark, size: (chunk) => chunk.byteLength ?? chunk.length ?? 1 };
}

export function readableToWeb(
  stream: Readable,
  options: { strategy?: QueuingStrategy; type?: "bytes" } = {},
): ReadableStream {
  if (typeof stream?._readableState !== "object") throw invalidArgType("streamReadable", "stream.Readable", stream);
  validateObject(options, "options");
  const { readableObjectMode: objectMode, readableHighWaterMark: highWaterMark } = stream;
  const strategy = options.type ? { highWaterMark } : (options.strategy ?? strategyFor(objectMode, highWaterMark));
  const web = new ReadableStream(
    { type: options.type, pull: () => void stream.resume(), cancel: (reason) => destroyAny(stream, reason as Error) },
    strategy,
  );
  const { source } = web[slots];
  // The web stream reports errors from here on.
  stream.on("error", noop);
  finished(stream, { writable: false }, (error) => (error ? web[slots].fail(webError(error)) : source.close()));
  if (!isReadable(stream)) return web;
  stream.pause().on("data", (chunk) => {
    source.enqueue(chunk instanceof Buffer && !objectMode ? new Uint8Array(chunk) : chunk);
    if (source.room() <= 0) stream.pause();
  });
  return web;
}

export function writableToWeb(stream: Writable): WritableStream {
  if (typeof stream?.write !== "function" || typeof stream.on !== "function")
    throw invalidArgType("streamWritable", "stream.Writable", stream);
  let waiting: Deferred | undefined;
  const wait = () => (waiting = Promise.withResolvers()).promise;
  const sink = {
    write: (chunk: unknown) =>
      stream.write(chunk instanceof ArrayBuffer && !stream.writableObjectMode ? new Uint8Array(chunk) : chunk)
        ? undefined
        : wait(),
    close: () => (stream.writableEnded ? undefined : (stream.end(), wait())),
    abort: (reason: unknown) => destroyAny(stream, reason as Error),
  };
  const web = new WritableStream(sink, strategyFor(stream.writableObjectMode, stream.writableHighWaterMark));
  if (isWritable(stream) === false) {
    web.close();
    return web;
  }
  stream.on("error", noop).on("drain", () => waiting?.resolve());
  finished(stream, { readable: false }, (error) => {
    if (error) waiting?.reject(webError(error));
    else waiting?.resolve();
    if (error || !web[slots].isClosing) web[slots].fail(error ? webError(error) : new AbortError());
  });
  return web;
}

export function duplexToWeb(stream: Duplex): Pair {
  if (typeof stream?._writableState !== "object" || typeof stream._readableState !== "object")
    throw invalidArgType("duplex", "stream.Duplex", stream);
  return { writable: writableToWeb(stream), readable: readableToWeb(stream) };
}

/** Calls back outside the promise job, so that what the callback throws is no rejection. */
function report(promise: Promise<unknown>, done: Done): void {
  promise.then(
    () => process.nextTick(done),
    (error) => process.nextTick(done, error),
  );
}

/** Makes `stream` read from `web`, and returns what stops that. */
function readFrom(web: ReadableStream, stream: Readable): (reason: Failure) => Promise<void> {
  const reader = web.getReader();
  const fail = (error: Error) => destroyAny(stream, error);
  stream._read = () => void reader.read().then(({ value, done }) => stream.push(done ? null : value), fail);
  reader.closed.catch(fail);
  return (reason) => reader.cancel(reason);
}

/** Makes `stream` write to `web`, and returns what stops that. */
function writeTo(web: WritableStream, stream: Writable): (reason: Failure) => Promise<void> {
  const writer = web.getWriter();
  stream._write = (chunk, _encoding, done) =>
    report(
      writer.ready.then(() => writer.write(chunk)),
      done,
    );
  stream._final = (done) => report(writer.close(), done);
  writer.closed.then(
    () => stream.writableEnded || destroyAny(stream, prematureClose()),
    (error) => destroyAny(stream, error),
  );
  return (reason) => (reason ? writer.abort(reason) : writer.close());
}

function connect<T extends Readable | Writable>(stream: T, { readable, writable }: Partial<Pair>): T {
  const stops = [readable && readFrom(readable, stream as Readable), writable && writeTo(writable, stream as Writable)];
  stream._destroy = (error, done) => report(Promise.allSettled(stops.map((stop) => stop?.(error))), () => done(error));
  return stream;
}

function checkClass(value: unknown, Class: Function, name: string): void {
  if (!(value instanceof Class)) throw invalidArgType(name, Class.name, value);
}

export function readableFromWeb(readable: ReadableStream, options: ReadableOptions = {}): Readable {
  checkClass(readable, ReadableStream, "readableStream");
  validateObject(options, "options");
  return connect(new Readable(options), { readable });
}

export function writableFromWeb(writable: WritableStream, options: WritableOptions = {}): Writable {
  checkClass(writable, WritableStream, "writableStream");
  validateObject(options, "options");
  return connect(new Writable(options), { writable });
}

export function duplexFromWeb(pair: Pair, options: DuplexOptions = {}): Duplex {
  validateObject(pair, "pair");
  checkClass(pair.readable, ReadableStream, "pair.readable");
  checkClass(pair.writable, WritableStream, "pair.writable");
  validateObject(options, "options");
  return connect(new Duplex({ allowHalfOpen: false, ...options }), pair);
}
