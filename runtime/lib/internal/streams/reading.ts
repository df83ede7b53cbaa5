// How chunks get into a readable stream's buffer and out again, and the events on the way.

import { Buffer } from "ingot:buffer";
import { bufferOver } from "../bytes.ts";
import { codedError, invalidArgType, outOfRange } from "../errors.ts";
import { errorOrDestroy } from "./destroy.ts";
import type { ReadableState } from "./readable-state.ts";
import type { Readable } from "./readable.ts";
import type { Chunk } from "./state.ts";
import type { AnyStream } from "./status.ts";

const MAX_HIGH_WATER_MARK = 2 ** 30;

export function push(this: Readable, chunk: Chunk, encoding?: BufferEncoding): boolean {
  const state = this._readableState;
  if (chunk === null) return pushEnd(this, state);
  if (!state.objectMode) {
    if (typeof chunk === "string") {
      encoding ||= state.defaultEncoding;
      if (encoding !== state.encoding) {
        chunk = Buffer.from(chunk, encoding);
        encoding = undefined;
      }
    } else if (ArrayBuffer.isView(chunk)) {
      chunk = bufferOver(chunk);
      encoding = undefined;
    } else if (chunk !== undefined) {
      return refuseChunk(this, chunk);
    }
    if (chunk === undefined || chunk.length === 0) {
      state.reading = false;
      readMoreSoon(this, state);
      return wantsMore(state);
    }
  }
  if (state.ended) {
    errorOrDestroy(this, codedError(Error, "ERR_STREAM_PUSH_AFTER_EOF", "stream.push() after EOF"));
    return false;
  }
  if (state.destroyed || state.errored) return false;
  state.reading = false;
  if (state.decoder !== null && !encoding) chunk = state.decoder.write(chunk);
  if (state.objectMode || chunk.length > 0) accept(this, state, chunk, false);
  else readMoreSoon(this, state);
  return wantsMore(state);
}

export function unshift(this: Readable, chunk: Chunk, encoding?: BufferEncoding): boolean {
  const state = this._readableState;
  if (chunk === null) return pushEnd(this, state);
  if (!state.objectMode) {
    if (typeof chunk === "string") {
      encoding ||= state.defaultEncoding;
      if (encoding !== state.encoding) chunk = Buffer.from(chunk, encoding);
      if (encoding !== state.encoding && state.encoding) chunk = chunk.toString(state.encoding);
    } else if (ArrayBuffer.isView(chunk)) {
      chunk = bufferOver(chunk);
    } else if (chunk !== undefined) {
      return refuseChunk(this, chunk);
    }
    if (chunk === undefined || chunk.length === 0) return wantsMore(state);
  }
  if (state.endEmitted) {
    errorOrDestroy(this, codedError(Error, "ERR_STREAM_UNSHIFT_AFTER_END_EVENT", "stream.unshift() after end event"));
  } else if (state.destroyed || state.errored) {
    return false;
  } else {
    accept(this, state, chunk, true);
  }
  return wantsMore(state);
}

function refuseChunk(stream: Readable, chunk: unknown): false {
  errorOrDestroy(stream, invalidArgType("chunk", ["string", "Buffer", "TypedArray", "DataView"], chunk));
  return false;
}

function wantsMore(state: ReadableState): boolean {
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

function accept(stream: Readable, state: ReadableState, chunk: Chunk, isFirst: boolean): void {
  if (state.flowing && state.length === 0 && !state.sync && stream.listenerCount("data") > 0) {
    state.awaitDrainWriters = null;
    state.dataEmitted = true;
    stream.emit("data", chunk);
  } else {
    state.length += state.objectMode ? 1 : chunk.length;
    if (isFirst) state.buffer.unshift(chunk);
    else state.buffer.push(chunk);
    if (state.needReadable) announceSoon(stream, state);
  }
  readMoreSoon(stream, state);
}

function pushEnd(stream: Readable, state: ReadableState): false {
  state.reading = false;
  if (state.ended) return false;
  const rest = state.decoder?.end();
  if (rest) {
    state.buffer.push(rest);
    state.length += state.objectMode ? 1 : rest.length;
  }
  state.ended = true;
  if (state.sync) {
    announceSoon(stream, state);
  } else {
    state.needReadable = false;
    state.emittedReadable = true;
    announce(stream, state);
  }
  return false;
}

/** Schedules a `readable` event, unless one is on its way. */
export function announceSoon(stream: Readable, state: ReadableState): void {
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  process.nextTick(announce, stream, state);
}

function announce(stream: Readable, state: ReadableState): void {
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit("readable");
    state.emittedReadable = false;
  }
  state.needReadable ||= !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream);
}

export function flow(stream: Readable): void {
  const state = stream._readableState;
  while (state.flowing && stream.read() !== null);
}

/** Schedules reads that fill the buffer up to its limit. */
export function readMoreSoon(stream: Readable, state: ReadableState): void {
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  process.nextTick(readMore, stream, state);
}

function readMore(stream: Readable, state: ReadableState): void {
  while (
    !state.ended &&
    !state.reading &&
    (state.length < state.highWaterMark || (state.flowing && state.length === 0))
  ) {
    const before = state.length;
    stream.read(0);
    if (state.length === before) break;
  }
  state.readingMore = false;
}

export function read(this: Readable, size?: number): Chunk {
  const state = this._readableState;
  const wanted = size === undefined ? NaN : Number.isInteger(size) ? size : Number.parseInt(`${size}`, 10);
  if (wanted > state.highWaterMark) {
    if (wanted > MAX_HIGH_WATER_MARK) throw outOfRange("size", "<= 1GiB", wanted);
    state.highWaterMark = 2 ** (32 - Math.clz32(wanted - 1));
  }
  if (wanted !== 0) {
    state.emittedReadable = false;
  } else if (state.needReadable && (state.ended || (state.length > 0 && state.length >= state.highWaterMark))) {
    if (state.length === 0) endSoon(this, state);
    else announceSoon(this, state);
    return null;
  }

  let count = state.available(wanted);
  if (count === 0 && state.ended) {
    if (state.length === 0) endSoon(this, state);
    return null;
  }
  const isLow = state.needReadable || state.length === 0 || state.length - count < state.highWaterMark;
  if (isLow && !state.ended && !state.reading && !state.destroyed && !state.errored && state.constructed) {
    request(this, state);
    if (!state.reading) count = state.available(wanted);
  }

  const chunk = count > 0 && state.length > 0 ? state.take(count) : null;
  if (chunk === null) {
    state.needReadable ||= state.length <= state.highWaterMark;
    count = 0;
  } else {
    state.awaitDrainWriters = null;
  }
  if (state.length === 0) {
    if (!state.ended) state.needReadable = true;
    else if (wanted !== count) endSoon(this, state);
  }
  if (chunk !== null && !state.errorEmitted && !state.closeEmitted) {
    state.dataEmitted = true;
    this.emit("data", chunk);
  }
  return chunk;
}

function request(stream: Readable, state: ReadableState): void {
  state.reading = state.sync = true;
  if (state.length === 0) state.needReadable = true;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    errorOrDestroy(stream, error as Error);
  }
  state.sync = false;
}

function endSoon(stream: Readable, state: ReadableState): void {
  if (state.endEmitted) return;
  state.ended = true;
  process.nextTick(emitEnd, stream, state);
}

function emitEnd(stream: Readable & { allowHalfOpen?: boolean }, state: ReadableState): void {
  // A chunk may have been put back since.
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit("end");
  const writing = stream._writableState;
  if (stream.writable && stream.allowHalfOpen === false) process.nextTick(endWritableSide, stream);
  else if (state.autoDestroy && (!writing || (writing.autoDestroy && (writing.finished || writing.writable === false))))
    stream.destroy();
}

function endWritableSide(stream: AnyStream): void {
  if (stream.writable && !stream.writableEnded && !stream.destroyed) stream.end!();
}
