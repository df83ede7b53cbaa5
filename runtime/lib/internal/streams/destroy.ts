// The start and the end of a stream's life: `_construct`, `destroy` and errors.

import { AbortError, combineErrors } from "../errors.ts";
import { multipleCallback } from "./errors.ts";
import type { Done, Failure } from "./state.ts";
import { isClientRequest, isDestroyed, isFinished, isServerRequest, wasDestroyed } from "./status.ts";
import type { AnyStream, LegacyStream } from "./status.ts";

export interface Lifecycle extends AnyStream {
  destroyed: boolean;
  readonly closed: boolean;
  readonly errored: Error | null;
  destroy(error?: Failure, done?: Done): this;
  _construct?(done: Done): void;
  _destroy(error: Error | null, done: Done): void;
  _undestroy(): void;
  [Symbol.asyncDispose](): Promise<void>;
}

const constructed = Symbol("kConstruct");
const readyToDestroy = Symbol("kDestroy");

/** Keeps the first error, on both sides. */
export function recordError(stream: AnyStream, error: Failure): void {
  if (!error) return;
  const { _readableState: reading, _writableState: writing } = stream;
  if (writing) writing.errored ??= error;
  if (reading) reading.errored ??= error;
}

function mark(
  stream: AnyStream,
  flag: "destroyed" | "closed" | "closeEmitted" | "errorEmitted" | "constructed",
  value = true,
): void {
  const { _readableState: reading, _writableState: writing } = stream;
  if (writing) writing[flag] = value;
  if (reading) reading[flag] = value;
}

export function destroy<T extends Lifecycle>(this: T, error?: Failure, done?: Done): T {
  const { _readableState: reading, _writableState: writing } = this;
  if (reading?.destroyed || writing?.destroyed) {
    if (typeof done === "function") done();
    return this;
  }
  recordError(this, error);
  mark(this, "destroyed");
  if ((writing ?? reading)!.constructed) tearDown(this, error, done);
  else this.once(readyToDestroy, (other: Failure) => tearDown(this, combineErrors(other, error), done));
  return this;
}

function tearDown(stream: Lifecycle, reason: Failure, done: Done | undefined): void {
  let wasCalled = false;
  function onDestroyed(error?: Failure): void {
    if (wasCalled) return;
    wasCalled = true;
    recordError(stream, error);
    mark(stream, "closed");
    if (typeof done === "function") done(error);
    process.nextTick(emitClose, stream, error);
  }
  try {
    stream._destroy(reason || null, onDestroyed);
  } catch (error) {
    onDestroyed(error as Error);
  }
}

function emitClose(stream: AnyStream, error: Failure): void {
  if (error) emitError(stream, error);
  mark(stream, "closeEmitted");
  if (stream._writableState?.emitClose || stream._readableState?.emitClose) stream.emit("close");
}

function emitError(stream: AnyStream, error: Error): void {
  if (stream._writableState?.errorEmitted || stream._readableState?.errorEmitted) return;
  mark(stream, "errorEmitted");
  stream.emit("error", error);
}

/** Makes a destroyed stream usable again, as a socket needs that connects once more. */
export function undestroy(this: AnyStream): void {
  const { _readableState: reading, _writableState: writing } = this;
  mark(this, "constructed");
  for (const flag of ["destroyed", "closed", "closeEmitted", "errorEmitted"] as const) mark(this, flag, false);
  if (reading) {
    reading.errored = null;
    reading.reading = false;
    reading.ended = reading.endEmitted = reading.readable === false;
  }
  if (writing) {
    writing.errored = null;
    writing.finalCalled = writing.prefinished = false;
    writing.ended = writing.ending = writing.finished = writing.writable === false;
  }
}

export function errorOrDestroy(stream: AnyStream, error: Failure, isDeferred = false): void {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading?.destroyed || writing?.destroyed) return;
  if (reading?.autoDestroy || writing?.autoDestroy) return void stream.destroy!(error);
  if (!error) return;
  recordError(stream, error);
  if (isDeferred) process.nextTick(emitError, stream, error);
  else emitError(stream, error);
}

/** Calls the stream's `_construct` on the next tick, and `then` once that has succeeded. */
export function construct(stream: Lifecycle, then: () => void): void {
  mark(stream, "constructed", false);
  stream.once(constructed, then);
  process.nextTick(runConstruct, stream);
}

function runConstruct(stream: Lifecycle): void {
  let wasCalled = false;
  function proceed(error: Failure): void {
    if (wasCalled) return errorOrDestroy(stream, error ?? multipleCallback());
    wasCalled = true;
    mark(stream, "constructed");
    if ((stream._writableState ?? stream._readableState)!.destroyed) stream.emit(readyToDestroy, error);
    else if (error) errorOrDestroy(stream, error, true);
    else stream.emit(constructed);
  }
  try {
    stream._construct!((error) => process.nextTick(proceed, error));
  } catch (error) {
    process.nextTick(proceed, error as Error);
  }
}

/** Ends a stream of any origin. One that has not finished gets an `AbortError` if there is no other. */
export function destroyAny(stream: LegacyStream | null | undefined, error?: Failure): void {
  if (!stream || isDestroyed(stream)) return;
  const reason = error ?? (isFinished(stream) ? error : new AbortError());
  if (isServerRequest(stream)) {
    // The connection must outlive the request, to carry the response.
    stream.socket = null;
    stream.destroy!(reason);
  } else if (isClientRequest(stream)) {
    stream.abort!();
  } else if (stream.req && isClientRequest(stream.req)) {
    stream.req.abort!();
  } else if (typeof stream.destroy === "function") {
    stream.destroy(reason);
  } else if (typeof stream.close === "function") {
    stream.close();
  } else {
    process.nextTick(() => {
      if (reason) stream.emit("error", reason);
      process.nextTick(() => stream.emit("close"));
    });
  }
  if (!stream.destroyed) stream[wasDestroyed] = true;
}
