// `Transform` and `PassThrough`.

import type { CallableClass } from "../emitter.ts";
import { methodNotImplemented } from "../errors.ts";
import { inherit } from "../objects.ts";
import { Duplex } from "./duplex.ts";
import type { DuplexOptions } from "./duplex.ts";
import type { Chunk, Done, Failure } from "./state.ts";

export type TransformDone = (error?: Failure, output?: Chunk) => void;

export interface TransformOptions extends DuplexOptions<Transform> {
  transform?(this: Transform, chunk: Chunk, encoding: BufferEncoding, done: TransformDone): void;
  flush?(this: Transform, done: TransformDone): void;
}

/** The callback of a write, held back until its output has been read. */
const heldCallback = Symbol("kCallback");

export interface Transform extends Duplex {
  [heldCallback]: Done | null;
  _transform(chunk: Chunk, encoding: BufferEncoding, done: TransformDone): void;
  _flush?(done: TransformDone): void;
}

type TransformClass = CallableClass<Transform, [options?: TransformOptions]>;

export const Transform = function Transform(this: Transform, options?: TransformOptions) {
  if (!(this instanceof Transform)) return new (Transform as unknown as TransformClass)(options);
  const stream = this as Transform;
  // With no room on the readable side, the writable side has none either unless it asks for some.
  const isUnbuffered = (options?.highWaterMark ?? options?.readableHighWaterMark) === 0;
  const limits = isUnbuffered && {
    highWaterMark: undefined,
    readableHighWaterMark: 0,
    writableHighWaterMark: options!.writableHighWaterMark || 0,
  };
  Duplex.call(stream, (limits ? { ...options, ...limits } : options) as DuplexOptions);
  stream._readableState.sync = false;
  stream[heldCallback] = null;
  if (typeof options?.transform === "function") stream._transform = options.transform;
  if (typeof options?.flush === "function") stream._flush = options.flush;
  stream.on("prefinish", flushAfterOwnFinal);
} as unknown as TransformClass;
inherit(Transform, Duplex);

function final(this: Transform, done?: Done): void {
  const conclude: TransformDone = (error, output) => {
    if (error) return done ? done(error) : void this.destroy(error);
    if (output !== undefined && output !== null) this.push(output);
    this.push(null);
    done?.();
  };
  if (typeof this._flush === "function" && !this.destroyed) this._flush(conclude);
  else conclude();
}

function flushAfterOwnFinal(this: Transform): void {
  if (this._final !== final) final.call(this);
}

Object.assign(Transform.prototype, {
  _final: final,
  _transform(): void {
    throw methodNotImplemented("_transform()");
  },
  _write(chunk: Chunk, encoding: BufferEncoding, done: Done): void {
    const reading = this._readableState;
    const before = reading.length;
    this._transform(chunk, encoding, (error, output) => {
      if (error) return done(error);
      if (output !== undefined && output !== null) this.push(output);
      if (reading.ended) process.nextTick(done);
      else if (this._writableState.ended || reading.length === before || reading.length < reading.highWaterMark) done();
      else this[heldCallback] = done;
    });
  },
  _read(): void {
    const done = this[heldCallback];
    this[heldCallback] = null;
    done?.();
  },
} as ThisType<Transform>);

export type PassThrough = Transform;

export const PassThrough = function PassThrough(this: Transform, options?: TransformOptions) {
  if (!(this instanceof PassThrough)) return new (PassThrough as unknown as TransformClass)(options);
  Transform.call(this as Transform, options);
} as unknown as TransformClass;
inherit(PassThrough, Transform);

PassThrough.prototype._transform = (chunk, _encoding, done) => done(null, chunk);
