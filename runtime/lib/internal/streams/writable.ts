// `Writable`.

import { Buffer } from "ingot:buffer";
import { captureRejectionSymbol } from "../emitter.ts";
import type { CallableClass } from "../emitter.ts";
import { methodNotImplemented, unknownEncoding } from "../errors.ts";
import { defineHidden, inherit } from "../objects.ts";
import { initialize, webAdapters } from "./common.ts";
import { construct, destroy, errorOrDestroy, undestroy } from "./destroy.ts";
import type { Lifecycle } from "./destroy.ts";
import { cannotPipe } from "./errors.ts";
import { dispose } from "./finished.ts";
import { Stream } from "./legacy.ts";
import type { Chunk, Done, Failure, StreamOptions } from "./state.ts";
import { WritableState } from "./writable-state.ts";
import type { WriteRequest } from "./writable-state.ts";
import { end, failBuffered, finishIfDone, write, writeBuffered } from "./writing.ts";

export interface WritableOptions<This = Writable> extends StreamOptions<This> {
  decodeStrings?: boolean;
  write?(this: This, chunk: Chunk, encoding: BufferEncoding, done: Done): void;
  writev?(this: This, requests: WriteRequest[], done: Done): void;
  final?(this: This, done: Done): void;
}

export interface Writable extends Lifecycle {
  _writableState: WritableState;
  writable: boolean;
  readonly writableCorked: number;
  readonly writableEnded: boolean;
  readonly writableFinished: boolean;
  readonly writableHighWaterMark: number;
  readonly writableLength: number;
  readonly writableNeedDrain: boolean;
  readonly writableObjectMode: boolean;
  _write(chunk: Chunk, encoding: BufferEncoding, done: Done): void;
  _writev?(requests: WriteRequest[], done: Done): void;
  _final?(done: Done): void;
  write(chunk: Chunk, encoding?: BufferEncoding | Done | null, done?: Done): boolean;
  end(chunk?: Chunk, encoding?: BufferEncoding | Done | null, done?: Done): this;
  cork(): void;
  uncork(): void;
  setDefaultEncoding(encoding: BufferEncoding): this;
}

type WritableClass = CallableClass<Writable, [options?: WritableOptions]>;

export const Writable = function Writable(this: Writable, options?: WritableOptions) {
  // Duplex streams of packages call this, and do not inherit from it.
  if (!(this instanceof Writable) && !(this instanceof Stream))
    return new (Writable as unknown as WritableClass)(options);
  const stream = this as Writable;
  addWritableSide(stream, options, false);
  initialize(stream, options);
  if (typeof stream._construct === "function") construct(stream, () => startWriting(stream));
} as unknown as WritableClass;
inherit(Writable, Stream);

export function addWritableSide<T extends Writable>(
  stream: T,
  options: WritableOptions<T> | undefined,
  isDuplex: boolean,
): void {
  stream._writableState = new WritableState(options, stream, isDuplex);
  if (typeof options?.write === "function") stream._write = options.write;
  if (typeof options?.writev === "function") stream._writev = options.writev;
  if (typeof options?.final === "function") stream._final = options.final;
}

/** Catches up with what has happened during `_construct`. */
export function startWriting(stream: Writable): void {
  const state = stream._writableState;
  if (!state.writing) writeBuffered(stream, state);
  finishIfDone(stream, state, false);
}

export const writableMethods: ThisType<Writable> = {
  write,
  cork(): void {
    this._writableState.corked++;
  },
  uncork(): void {
    const state = this._writableState;
    if (state.corked > 0 && --state.corked === 0 && !state.writing) writeBuffered(this, state);
  },
  setDefaultEncoding(encoding: BufferEncoding): Writable {
    if (!Buffer.isEncoding(encoding)) throw unknownEncoding(encoding);
    this._writableState.defaultEncoding = encoding.toLowerCase();
    return this;
  },
  _write(chunk: Chunk, encoding: BufferEncoding, done: Done): void {
    if (!this._writev) throw methodNotImplemented("_write()");
    this._writev([{ chunk, encoding } as WriteRequest], done);
  },
  _writev: null,
  end,
  destroy(error?: Failure, done?: Done): Writable {
    const state = this._writableState;
    if (!state.destroyed && (state.buffered.length > 0 || state.onFinished)) process.nextTick(failBuffered, state);
    destroy.call(this, error, done);
    return this;
  },
};

export const writableAccessors: ThisType<Writable> = {
  get writable(): boolean {
    const state = this._writableState;
    return !!state && state.writable !== false && !state.destroyed && !state.errored && !state.ending && !state.ended;
  },
  set writable(value: boolean) {
    if (this._writableState) this._writableState.writable = !!value;
  },
  get writableFinished() {
    return this._writableState?.finished ?? false;
  },
  get writableObjectMode() {
    return this._writableState?.objectMode ?? false;
  },
  get writableBuffer() {
    return this._writableState?.getBuffer();
  },
  get writableEnded() {
    return this._writableState?.ending ?? false;
  },
  get writableNeedDrain() {
    const state = this._writableState;
    return !!state && !state.destroyed && !state.ending && state.needDrain;
  },
  get writableHighWaterMark() {
    return this._writableState?.highWaterMark;
  },
  get writableCorked() {
    return this._writableState?.corked ?? 0;
  },
  get writableLength() {
    return this._writableState?.length;
  },
  get writableAborted() {
    const state = this._writableState;
    return !!state && state.writable !== false && (state.destroyed || !!state.errored) && !state.finished;
  },
};

Object.assign(Writable.prototype, writableMethods, {
  pipe(): void {
    errorOrDestroy(this, cannotPipe());
  },
  _undestroy: undestroy,
  _destroy: (error: Error | null, done: Done) => done(error),
  [captureRejectionSymbol](error: Error): void {
    this.destroy(error);
  },
  [Symbol.asyncDispose](): Promise<void> {
    return dispose(this, this.writableFinished);
  },
} as ThisType<Writable>);

defineHidden(Writable.prototype, writableAccessors);
defineHidden(Writable.prototype, {
  get closed() {
    return this._writableState?.closed ?? false;
  },
  get destroyed(): boolean {
    return this._writableState?.destroyed ?? false;
  },
  set destroyed(value: boolean) {
    if (this._writableState) this._writableState.destroyed = value;
  },
  get errored() {
    return this._writableState?.errored ?? null;
  },
});

// A duplex stream counts as an instance, though it inherits from `Readable`.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(this: Function, value: Partial<Writable> | null | undefined): boolean {
    if (Function.prototype[Symbol.hasInstance].call(this, value)) return true;
    return this === Writable && value?._writableState instanceof WritableState;
  },
});

Object.assign(Writable, {
  WritableState,
  fromWeb: (stream: never, options?: never) => webAdapters().writableFromWeb(stream, options),
  toWeb: (stream: Writable) => webAdapters().writableToWeb(stream),
});
