// Questions about streams of any origin: these classes, their copies in packages, HTTP messages and web streams.
// An answer of `null` means that the stream does not tell.

import type { EventEmitter } from "../emitter.ts";
import type { ReadableState } from "./readable-state.ts";
import type { Chunk, Done, Failure } from "./state.ts";
import type { WritableState } from "./writable-state.ts";

/** What a stream may have. */
export interface AnyStream extends EventEmitter {
  _readableState?: ReadableState;
  _writableState?: WritableState;
  _isStdio?: boolean;
  readable?: boolean;
  writable?: boolean;
  destroyed?: boolean;
  closed?: boolean;
  readonly readableEnded?: boolean;
  readonly writableEnded?: boolean;
  readonly writableFinished?: boolean;
  readonly writableNeedDrain?: boolean;
  read?(size?: number): Chunk;
  pipe?(destination: AnyStream, options?: { end?: boolean }): unknown;
  pause?(): unknown;
  resume?(): unknown;
  write?(chunk: Chunk, encoding?: BufferEncoding, done?: Done): boolean;
  end?(): unknown;
  destroy?(error?: Failure): unknown;
}

/** What HTTP messages and the streams of old packages have besides. */
export interface LegacyStream extends AnyStream {
  req?: LegacyStream;
  socket?: unknown;
  aborted?: boolean;
  readableAborted?: boolean;
  readableDidRead?: boolean;
  _closed?: boolean;
  _consuming?: boolean;
  _dumped?: boolean;
  _sent100?: boolean;
  setHeader?: unknown;
  abort?(): void;
  close?(): void;
  [wasDestroyed]?: boolean;
}

/** The key under which a web stream has a `WebStatus`, so that this file needs none of their classes. */
export const webStatus = Symbol("webStatus");
/** Marks a stream that has no `destroyed` of its own. */
export const wasDestroyed = Symbol("kDestroyed");

export interface WebStatus {
  readonly state: string;
  readonly isDisturbed: boolean;
  /** Settles when the stream closes or fails. */
  whenDone(): Promise<void>;
  fail(error: unknown): void;
}

export function webStatusOf(value: unknown): WebStatus | undefined {
  return (value as { [webStatus]?: WebStatus } | null | undefined)?.[webStatus];
}

function hasMethod(value: unknown, key: PropertyKey): boolean {
  return typeof (value as Record<PropertyKey, unknown> | null | undefined)?.[key] === "function";
}

export function isNodeStream(value: unknown): value is LegacyStream {
  const stream = value as AnyStream | null | undefined;
  if (stream?._readableState || stream?._writableState) return true;
  return hasMethod(value, "on") && (hasMethod(value, "write") || hasMethod(value, "pipe"));
}

export function isReadableNodeStream(value: unknown, mustPause = false): boolean {
  if (!hasMethod(value, "pipe") || !hasMethod(value, "on")) return false;
  if (mustPause && !(hasMethod(value, "pause") && hasMethod(value, "resume"))) return false;
  const { _readableState: reading, _writableState: writing } = value as AnyStream;
  return !writing || (!!reading && reading.readable !== false);
}

export function isWritableNodeStream(value: unknown): boolean {
  if (!hasMethod(value, "write") || !hasMethod(value, "on")) return false;
  const { _readableState: reading, _writableState: writing } = value as AnyStream;
  return !reading || writing?.writable !== false;
}

export function isWebReadable(value: unknown): boolean {
  return hasMethod(value, "getReader") && hasMethod(value, "pipeThrough") && !isNodeStream(value);
}

export function isWebWritable(value: unknown): boolean {
  return hasMethod(value, "getWriter") && hasMethod(value, "abort") && !isNodeStream(value);
}

export function isWebTransform(value: unknown): boolean {
  const pair = value as { readable?: unknown; writable?: unknown } | null | undefined;
  return typeof pair?.readable === "object" && typeof pair.writable === "object" && !isNodeStream(value);
}

export function isAsyncIterable(value: unknown): value is AsyncIterable<Chunk> {
  return hasMethod(value, Symbol.asyncIterator);
}

export function isIterable(value: unknown): value is AsyncIterable<Chunk> | Iterable<Chunk> {
  return isAsyncIterable(value) || hasMethod(value, Symbol.iterator);
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return hasMethod(value, "then");
}

export function isClientRequest(stream: LegacyStream): boolean {
  return !!stream.setHeader && typeof stream.abort === "function";
}

export function isServerRequest(stream: LegacyStream): boolean {
  return typeof stream._consuming === "boolean" && typeof stream._dumped === "boolean" && stream.req === undefined;
}

function isOutgoingMessage(stream: LegacyStream): boolean {
  return typeof stream._closed === "boolean" && typeof stream.setHeader === "function";
}

export function isDestroyed(stream: unknown): boolean | null {
  if (!isNodeStream(stream)) return null;
  return !!(stream.destroyed || stream[wasDestroyed] || (stream._writableState ?? stream._readableState)?.destroyed);
}

function isWritableEnded(stream: AnyStream): boolean {
  const state = stream._writableState;
  return stream.writableEnded === true || (!state?.errored && state?.ended === true);
}

/** Unless `wasEmitted` is asked for, it is enough that nothing is left to write. */
export function isWritableFinished(stream: AnyStream, wasEmitted = true): boolean | null {
  if (!isWritableNodeStream(stream)) return null;
  if (stream.writableFinished === true) return true;
  const state = stream._writableState;
  if (state?.errored) return false;
  if (typeof state?.finished !== "boolean") return null;
  return state.finished || (!wasEmitted && state.ended && state.length === 0);
}

/** Unless `wasEmitted` is asked for, it is enough that nothing is left to read. */
export function isReadableFinished(stream: AnyStream, wasEmitted = true): boolean | null {
  if (!isReadableNodeStream(stream)) return null;
  const state = stream._readableState;
  if (state?.errored) return false;
  if (typeof state?.endEmitted !== "boolean") return null;
  return state.endEmitted || (!wasEmitted && state.ended && state.length === 0);
}

export function isReadable(stream: AnyStream): boolean | null {
  const web = webStatusOf(stream);
  if (web) return isWebReadable(stream) ? web.state === "readable" : null;
  if (typeof stream?.readable !== "boolean") return null;
  return !isDestroyed(stream) && isReadableNodeStream(stream) && stream.readable && !isReadableFinished(stream);
}

export function isWritable(stream: AnyStream): boolean | null {
  const web = webStatusOf(stream);
  if (web) return isWebWritable(stream) ? web.state === "writable" : null;
  if (typeof stream?.writable !== "boolean") return null;
  return !isDestroyed(stream) && isWritableNodeStream(stream) && stream.writable && !isWritableEnded(stream);
}

export function isFinished(stream: AnyStream): boolean {
  return !!isDestroyed(stream) || (!isReadable(stream) && !isWritable(stream));
}

export function errorOf(stream: AnyStream): Error | null {
  const error = stream._writableState?.errored || stream._readableState?.errored;
  // Old copies of these classes keep a boolean here.
  return typeof error === "object" ? error : null;
}

export function isClosed(stream: LegacyStream): boolean {
  if (typeof stream.closed === "boolean") return stream.closed;
  return !!(
    stream._writableState?.closed ||
    stream._readableState?.closed ||
    (isOutgoingMessage(stream) && stream._closed)
  );
}

export function willEmitClose(stream: LegacyStream): boolean {
  const state = stream._writableState ?? stream._readableState;
  if (!state) return isOutgoingMessage(stream) && typeof stream._sent100 === "boolean";
  return !!state.autoDestroy && !!state.emitClose && state.closed === false;
}

export function isDisturbed(stream: LegacyStream): boolean {
  return !!(webStatusOf(stream)?.isDisturbed ?? (stream?.readableDidRead || stream?.readableAborted));
}

export function isErrored(stream: AnyStream): boolean {
  const web = webStatusOf(stream);
  if (web) return web.state === "errored";
  const state = stream?._readableState ?? stream?._writableState;
  return !!(state?.errored || state?.errorEmitted);
}
