// `Readable`.

import { captureRejectionSymbol } from "../emitter.ts";
import type { CallableClass, EventName, Listener } from "../emitter.ts";
import { methodNotImplemented } from "../errors.ts";
import { defineHidden, inherit } from "../objects.ts";
import { validateObject } from "../validate.ts";
import { construct, destroy, destroyAny, undestroy } from "./destroy.ts";
import type { Lifecycle } from "./destroy.ts";
import { addAbortSignal, dispose } from "./finished.ts";
import { initialize, webAdapters } from "./common.ts";
import { iterate, pushFrom, wrap } from "./iteration.ts";
import { Stream } from "./legacy.ts";
import { pipe, unpipe } from "./pipe.ts";
import { ReadableState } from "./readable-state.ts";
import { announceSoon, flow, push, read, readMoreSoon, unshift } from "./reading.ts";
import type { Chunk, Done, StreamOptions } from "./state.ts";
import type { AnyStream } from "./status.ts";

export interface ReadableOptions<This = Readable> extends StreamOptions<This> {
  encoding?: BufferEncoding;
  read?(this: This, size: number): void;
}

export interface Readable extends Lifecycle {
  _readableState: ReadableState;
  readable: boolean;
  readableFlowing: boolean | null;
  readonly readableAborted: boolean;
  readonly readableDidRead: boolean;
  readonly readableEncoding: BufferEncoding | null;
  readonly readableEnded: boolean;
  readonly readableHighWaterMark: number;
  readonly readableLength: number;
  readonly readableObjectMode: boolean;
  _read(size: number): void;
  read(size?: number): Chunk;
  push(chunk: Chunk, encoding?: BufferEncoding): boolean;
  unshift(chunk: Chunk, encoding?: BufferEncoding): boolean;
  setEncoding(encoding: BufferEncoding): this;
  isPaused(): boolean;
  pause(): this;
  resume(): this;
  pipe<T extends AnyStream>(destination: T, options?: { end?: boolean }): T;
  unpipe(destination?: AnyStream): this;
  wrap(source: AnyStream): this;
  [Symbol.asyncIterator](): AsyncGenerator<Chunk, void>;
}

export const Readable = function Readable(this: Readable, options?: ReadableOptions) {
  if (!(this instanceof Readable)) return new (Readable as unknown as ReadableClass)(options);
  const stream = this as Readable;
  const state = (stream._readableState = new ReadableState(options, stream, false));
  if (typeof options?.read === "function") stream._read = options.read;
  initialize(stream, options);
  if (typeof stream._construct === "function")
    construct(stream, () => state.needReadable && readMoreSoon(stream, state));
} as unknown as ReadableClass;
inherit(Readable, Stream);

interface ReadableClass extends CallableClass<Readable, [options?: ReadableOptions]> {
  from(source: unknown, options?: ReadableOptions): Readable;
}

function on(this: Readable, name: EventName, listener: Listener): Readable {
  Stream.prototype.on.call(this, name, listener);
  const state = this._readableState;
  if (name === "data") {
    state.readableListening ||= this.listenerCount("readable") > 0;
    if (state.flowing !== false) this.resume();
  } else if (name === "readable" && !state.endEmitted && !state.readableListening) {
    state.readableListening = state.needReadable = true;
    state.flowing = state.emittedReadable = false;
    if (state.length > 0) announceSoon(this, state);
    else if (!state.reading) process.nextTick(() => this.read(0));
  }
  return this;
}

function removeListener(this: Readable, name: EventName, listener: Listener): Readable {
  Stream.prototype.removeListener.call(this, name, listener);
  // Put off, so that a listener of `once` can add itself again without the stream starting to flow.
  if (name === "readable") process.nextTick(chooseMode, this);
  return this;
}

function chooseMode(stream: Readable): void {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.resumeScheduled && !state.paused) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

function startFlowing(stream: Readable, state: ReadableState): void {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit("resume");
  flow(stream);
  if (state.flowing && !state.reading) stream.read(0);
}

Object.assign(Readable.prototype, {
  destroy,
  _undestroy: undestroy,
  _destroy: (error: Error | null, done: Done) => done(error),
  push,
  unshift,
  isPaused(): boolean {
    return this._readableState.paused || this._readableState.flowing === false;
  },
  setEncoding(encoding: BufferEncoding): Readable {
    this._readableState.decodeAs(encoding);
    return this;
  },
  read,
  _read(): void {
    throw methodNotImplemented("_read()");
  },
  pipe,
  unpipe,
  on,
  addListener: on,
  removeListener,
  off: removeListener,
  removeAllListeners(...args: [name?: EventName]): Readable {
    Stream.prototype.removeAllListeners.apply(this, args);
    if (args[0] === "readable" || args[0] === undefined) process.nextTick(chooseMode, this);
    return this;
  },
  resume(): Readable {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (!state.flowing) {
      state.flowing = !state.readableListening;
      if (!state.resumeScheduled) process.nextTick(startFlowing, this, state);
      state.resumeScheduled = true;
    }
    state.paused = false;
    return this;
  },
  pause(): Readable {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit("pause");
    }
    state.paused = true;
    return this;
  },
  wrap,
  iterator(options: { destroyOnReturn?: boolean } = {}): AsyncGenerator<Chunk, void> {
    validateObject(options, "options");
    return iterateAny(this, options.destroyOnReturn !== false);
  },
  compose(next: unknown, options: { signal?: AbortSignal } = {}): unknown {
    validateObject(options, "options");
    const composed = require<typeof import("./compose.ts")>("./compose.ts", ["compose"]).compose(this, next);
    return options.signal ? addAbortSignal(options.signal, composed) : composed;
  },
  [captureRejectionSymbol](error: Error): void {
    this.destroy(error);
  },
  [Symbol.asyncDispose](): Promise<void> {
    return dispose(this, this.readableEnded);
  },
  [Symbol.asyncIterator](): AsyncGenerator<Chunk, void> {
    return iterateAny(this, true);
  },
} as ThisType<Readable>);

defineHidden(Readable.prototype, {
  get readable(): boolean {
    const state = this._readableState;
    return !!state && state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted;
  },
  set readable(value: boolean) {
    if (this._readableState) this._readableState.readable = !!value;
  },
  get readableDidRead() {
    return this._readableState?.dataEmitted;
  },
  get readableAborted() {
    const state = this._readableState;
    return !!state && state.readable !== false && (state.destroyed || !!state.errored) && !state.endEmitted;
  },
  get readableHighWaterMark() {
    return this._readableState?.highWaterMark;
  },
  get readableBuffer() {
    return this._readableState?.buffer;
  },
  get readableFlowing(): boolean | null {
    return this._readableState?.flowing;
  },
  set readableFlowing(value: boolean | null) {
    if (this._readableState) this._readableState.flowing = value;
  },
  get readableLength() {
    return this._readableState?.length;
  },
  get readableObjectMode() {
    return this._readableState?.objectMode ?? false;
  },
  get readableEncoding() {
    return this._readableState?.encoding ?? null;
  },
  get errored() {
    return this._readableState?.errored ?? null;
  },
  get closed() {
    return this._readableState?.closed ?? false;
  },
  get destroyed(): boolean {
    return this._readableState?.destroyed ?? false;
  },
  set destroyed(value: boolean) {
    if (this._readableState) this._readableState.destroyed = value;
  },
  get readableEnded() {
    return this._readableState?.endEmitted ?? false;
  },
});

const OPERATORS = [
  "drop",
  "filter",
  "flatMap",
  "map",
  "take",
  "every",
  "forEach",
  "reduce",
  "toArray",
  "some",
  "find",
] as const;
for (const name of OPERATORS) {
  const method = {
    [name](this: Readable, ...args: unknown[]): unknown {
      const operator: Function = require<typeof import("./operators.ts")>("./operators.ts")[name];
      const result = operator(this, ...args);
      return result instanceof Promise ? result : Readable.from(result);
    },
  };
  defineHidden(Readable.prototype, method);
}

/** A stream that has only events is wrapped first. */
export function iterateAny(stream: AnyStream, destroysOnReturn: boolean): AsyncGenerator<Chunk, void> {
  const readable = typeof stream.read === "function" ? (stream as Readable) : wrapLegacy(stream, { objectMode: true });
  return Object.assign(iterate(readable, destroysOnReturn), { stream: readable });
}

function wrapLegacy(
  source: AnyStream & { readableObjectMode?: boolean; objectMode?: boolean },
  options?: ReadableOptions,
): Readable {
  return new Readable({
    objectMode: source.readableObjectMode ?? source.objectMode ?? true,
    ...options,
    destroy(error, done) {
      destroyAny(source, error);
      done(error);
    },
  }).wrap(source);
}

Object.assign(Readable, {
  ReadableState,
  from: (source: unknown, options?: ReadableOptions) => pushFrom(Readable, source, options),
  wrap: wrapLegacy,
  fromWeb: (stream: never, options?: never) => webAdapters().readableFromWeb(stream, options),
  toWeb: (stream: Readable, options?: never) => webAdapters().readableToWeb(stream, options),
});
