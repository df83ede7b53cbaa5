// How chunks get from `write` to `_write`, and from `end` to `finish`.

import { Buffer } from "ingot:buffer";
import { bufferOver } from "../bytes.ts";
import { invalidArgType, unknownEncoding } from "../errors.ts";
import { noop } from "../objects.ts";
import { errorOrDestroy, recordError } from "./destroy.ts";
import { alreadyFinished, multipleCallback, nullValues, streamDestroyed, writeAfterEnd } from "./errors.ts";
import type { Chunk, Done, Failure } from "./state.ts";
import type { WritableState, WriteRequest } from "./writable-state.ts";
import type { Writable } from "./writable.ts";

export function write(this: Writable, chunk: Chunk, encoding?: BufferEncoding | Done | null, callback?: Done): boolean {
  if (typeof encoding === "function") return submit(this, chunk, undefined, encoding) === true;
  return submit(this, chunk, encoding ?? undefined, typeof callback === "function" ? callback : noop) === true;
}

/** Whether there is room for more, or the error that the write has failed with. */
function submit(stream: Writable, chunk: Chunk, encoding: BufferEncoding | undefined, callback: Done): boolean | Error {
  const state = stream._writableState;
  if (chunk === null) throw nullValues();
  if (!state.objectMode) {
    if (!encoding) encoding = state.defaultEncoding;
    else if (encoding !== "buffer" && !Buffer.isEncoding(encoding)) throw unknownEncoding(encoding);
    if (typeof chunk !== "string") {
      if (!ArrayBuffer.isView(chunk))
        throw invalidArgType("chunk", ["string", "Buffer", "TypedArray", "DataView"], chunk);
      chunk = bufferOver(chunk);
      encoding = "buffer";
    } else if (state.decodeStrings) {
      chunk = Buffer.from(chunk, encoding);
      encoding = "buffer";
    }
  }
  if (state.ending || state.destroyed) {
    const error = state.ending ? writeAfterEnd() : streamDestroyed("write");
    process.nextTick(callback, error);
    errorOrDestroy(stream, error, true);
    return error;
  }

  const length = state.objectMode ? 1 : chunk.length;
  state.pendingcb++;
  state.length += length;
  if (state.writing || state.corked > 0 || state.errored || !state.constructed) {
    state.buffered.push({ chunk, encoding: encoding!, callback });
  } else {
    begin(state, length, callback);
    stream._write(chunk, encoding!, state.onwrite);
    state.sync = false;
  }
  const hasRoom = state.length < state.highWaterMark || state.length === 0;
  if (!hasRoom) state.needDrain = true;
  return hasRoom && !state.errored && !state.destroyed;
}

function begin(state: WritableState, length: number, callback: Done): void {
  state.writelen = length;
  state.writecb = callback;
  state.writing = state.sync = true;
}

export function onWritten(stream: Writable, error: Failure): void {
  const state = stream._writableState;
  const { sync, writecb: callback } = state;
  if (callback === null) return errorOrDestroy(stream, multipleCallback());
  state.writing = false;
  state.writecb = null;
  state.length -= state.writelen;
  state.writelen = 0;
  if (error) {
    recordError(stream, error);
    if (sync) process.nextTick(failWrite, stream, error, callback);
    else failWrite(stream, error, callback);
    return;
  }

  if (state.buffered.length > 0) writeBuffered(stream, state);
  if (!sync) return afterWrites(stream, 1, callback);
  const due = state.afterWriteTickInfo;
  if (due !== null && due.callback === callback) {
    due.count++;
  } else if (callback !== noop || state.destroyed || (state.needDrain && state.length === 0)) {
    process.nextTick(afterSyncWrites, stream, (state.afterWriteTickInfo = { count: 1, callback }));
  } else {
    // Nothing could tell that a tick has been saved.
    state.pendingcb--;
    if (state.ending) finishIfDone(stream, state, true);
  }
}

function failWrite(stream: Writable, error: Error, callback: Done): void {
  stream._writableState.pendingcb--;
  callback(error);
  failBuffered(stream._writableState);
  errorOrDestroy(stream, error);
}

function afterSyncWrites(stream: Writable, due: { count: number; callback: Done }): void {
  stream._writableState.afterWriteTickInfo = null;
  afterWrites(stream, due.count, due.callback);
}

function afterWrites(stream: Writable, count: number, callback: Done): void {
  const state = stream._writableState;
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  for (; count > 0; count--) {
    state.pendingcb--;
    callback(null);
  }
  if (state.destroyed) failBuffered(state);
  if (state.ending) finishIfDone(stream, state, true);
}

/** Tells the callbacks of what will never be written. */
export function failBuffered(state: WritableState): void {
  if (state.writing) return;
  for (const { chunk, callback } of state.buffered.splice(0)) {
    state.length -= state.objectMode ? 1 : chunk.length;
    callback(state.errored ?? streamDestroyed("write"));
  }
  settleEnd(state, () => state.errored ?? streamDestroyed("end"));
}

function settleEnd(state: WritableState, outcome: () => Error | null): void {
  const callbacks = state.onFinished;
  state.onFinished = null;
  if (callbacks) for (const callback of callbacks) callback(outcome());
}

export function writeBuffered(stream: Writable, state: WritableState): void {
  if (state.corked > 0 || state.bufferProcessing || state.destroyed || !state.constructed) return;
  state.bufferProcessing = true;
  if (state.buffered.length > 1 && stream._writev) {
    const requests: WriteRequest[] & { allBuffers?: boolean } = state.buffered;
    const callbacks = requests.map((request) => request.callback).filter((callback) => callback !== noop);
    state.buffered = [];
    state.pendingcb -= requests.length - 1;
    requests.allBuffers = requests.every((request) => request.encoding === "buffer");
    begin(
      state,
      state.length,
      callbacks.length === 0 ? noop : (error) => callbacks.forEach((callback) => callback(error)),
    );
    stream._writev(requests, state.onwrite);
    state.sync = false;
  } else {
    while (state.buffered.length > 0 && !state.writing) {
      const { chunk, encoding, callback } = state.buffered.shift()!;
      begin(state, state.objectMode ? 1 : chunk.length, callback);
      if (state.destroyed) state.onwrite(streamDestroyed("write"));
      else stream._write(chunk, encoding, state.onwrite);
      state.sync = false;
    }
  }
  state.bufferProcessing = false;
}

export function end(this: Writable, chunk?: Chunk, encoding?: BufferEncoding | Done | null, callback?: Done): Writable {
  const state = this._writableState;
  if (typeof chunk === "function") {
    callback = chunk;
    chunk = encoding = undefined;
  } else if (typeof encoding === "function") {
    callback = encoding;
    encoding = undefined;
  }
  const result = chunk === null || chunk === undefined ? true : submit(this, chunk, encoding ?? undefined, noop);
  let error = typeof result === "boolean" ? null : result;
  if (state.corked > 0) {
    state.corked = 1;
    this.uncork();
  }
  if (!error && !state.errored && !state.ending) {
    state.ending = true;
    finishIfDone(this, state, true);
    state.ended = true;
  } else if (!error && typeof callback === "function") {
    error = state.finished ? alreadyFinished("end") : state.destroyed ? streamDestroyed("end") : null;
  }
  if (typeof callback !== "function") return this;
  if (error || state.errored || state.finished) process.nextTick(callback, error ?? state.errored);
  else (state.onFinished ??= []).push(callback);
  return this;
}

function isDone(state: WritableState): boolean {
  const isBroken = state.destroyed || state.errored !== null || state.errorEmitted || state.closeEmitted;
  const isIdle = state.constructed && state.length === 0 && state.buffered.length === 0 && !state.writing;
  return state.ending && isIdle && !state.finished && !isBroken;
}

export function finishIfDone(stream: Writable, state: WritableState, isDeferred: boolean): void {
  if (!isDone(state)) return;
  if (!state.prefinished && !state.finalCalled) {
    state.finalCalled = true;
    if (typeof stream._final === "function") runFinal(stream, state);
    else prefinish(stream, state);
  }
  if (state.pendingcb > 0) return;
  if (isDeferred) {
    state.pendingcb++;
    process.nextTick(finishIfStillDone, stream, state);
  } else if (isDone(state)) {
    state.pendingcb++;
    finish(stream, state);
  }
}

function finishIfStillDone(stream: Writable, state: WritableState): void {
  if (isDone(state)) finish(stream, state);
  else state.pendingcb--;
}

function prefinish(stream: Writable, state: WritableState): void {
  state.prefinished = true;
  stream.emit("prefinish");
}

function runFinal(stream: Writable, state: WritableState): void {
  let wasCalled = false;
  function onFinal(error?: Failure): void {
    if (wasCalled) return errorOrDestroy(stream, error ?? multipleCallback());
    wasCalled = true;
    state.pendingcb--;
    if (error) {
      settleEnd(state, () => error);
      errorOrDestroy(stream, error, state.sync);
    } else if (isDone(state)) {
      prefinish(stream, state);
      state.pendingcb++;
      process.nextTick(finish, stream, state);
    }
  }
  state.sync = true;
  state.pendingcb++;
  try {
    stream._final!(onFinal);
  } catch (error) {
    onFinal(error as Error);
  }
  state.sync = false;
}

function finish(stream: Writable, state: WritableState): void {
  state.pendingcb--;
  state.finished = true;
  settleEnd(state, () => null);
  stream.emit("finish");
  const reading = stream._readableState;
  if (state.autoDestroy && (!reading || (reading.autoDestroy && (reading.endEmitted || reading.readable === false))))
    stream.destroy();
}
