// The streams of `node:zlib`, and its functions for whole buffers.
//
// The work is done on the main thread, in slices with a turn of the event loop between them.

import { Buffer } from "ingot:buffer";
import { release, run, setLevel } from "ingot:zlib";
import type { Codec } from "ingot:zlib";
import { bytesOf } from "../bytes.ts";
import { codedError, invalidArgType } from "../errors.ts";
import { defineHidden, inherit } from "../objects.ts";
import { finished } from "../streams/finished.ts";
import type { Done } from "../streams/state.ts";
import { Transform } from "../streams/transform.ts";
import { validateFunction } from "../validate.ts";
import { numberIn } from "./codecs.ts";
import type { Format, ZlibOptions } from "./codecs.ts";

/** The most input that a turn takes, and the most output that it gives. */
const SLICE = 256 * 1024;
const EMPTY = Buffer.alloc(0);

/** The settings that apply to streams and whole buffers alike. */
class Engine {
  codec: Codec;
  readonly create: () => Codec;
  readonly flushes: Format["flushes"];
  readonly chunkSize: number;
  readonly defaultFlush: number;
  readonly finishFlush: number;
  readonly maxOutputLength: number;
  consumed = 0;

  constructor({ prepare, flushes }: Format, options: ZlibOptions) {
    this.create = prepare(options);
    this.flushes = flushes;
    this.chunkSize = numberIn(options.chunkSize, "options.chunkSize", 64, Infinity, 16 * 1024);
    this.defaultFlush = numberIn(options.flush, "options.flush", 0, flushes.last, 0);
    this.finishFlush = numberIn(options.finishFlush, "options.finishFlush", 0, flushes.last, flushes.finish);
    this.maxOutputLength = numberIn(
      options.maxOutputLength,
      "options.maxOutputLength",
      1,
      Number.MAX_SAFE_INTEGER,
      Number.MAX_SAFE_INTEGER,
    );
    this.codec = this.create();
  }

  checkLength(length: number): void {
    if (length <= this.maxOutputLength) return;
    throw codedError(
      RangeError,
      "ERR_BUFFER_TOO_LARGE",
      `Cannot create a Buffer larger than ${this.maxOutputLength} bytes`,
    );
  }

  convert(input: Uint8Array, flush: number): Buffer {
    const { output, consumed } = run(this.codec, input, flush, this.maxOutputLength + 1);
    this.consumed += consumed;
    this.checkLength(output.length);
    return output;
  }

  /** `emit` takes each slice of output and the function to call for the next. `done` is told if input is left over. */
  convertInTurns(
    input: Uint8Array,
    flush: number,
    emit: (output: Buffer, next: () => void) => void,
    done: (error: Error | null, isCut?: boolean) => void,
  ): void {
    const step = () => {
      const isLast = input.length <= SLICE;
      let result;
      try {
        result = run(this.codec, input.subarray(0, SLICE), isLast ? flush : 0, SLICE);
      } catch (error) {
        return done(error as Error);
      }
      const { output, consumed, isEnded } = result;
      const isOver = output.length < SLICE && (isLast || (isEnded && consumed < SLICE));
      this.consumed += consumed;
      input = input.subarray(consumed);
      emit(output, isOver ? () => done(null, input.length > 0) : () => setImmediate(step));
    };
    setImmediate(step);
  }
}

const engine = Symbol("engine");
/** What goes on once the reader wants more. */
const resume = Symbol("resume");
/** Marks the empty chunk that stands for a flush. */
const flushKind = Symbol("kFlushFlag");

export interface ZlibStream extends Transform {
  [engine]: Engine;
  [resume]: (() => void) | undefined;
  _handle: { close(): void } | null;
  flush(kind?: number | Done, done?: Done): void;
}

function ZlibBase(): void {}
inherit(ZlibBase, Transform);

Object.assign(ZlibBase.prototype, {
  _transform(chunk: Buffer & { [flushKind]?: number }, _encoding: string, done: Done): void {
    const { defaultFlush, finishFlush, chunkSize } = this[engine];
    const isLast = this.writableEnded && this.writableLength === chunk.length;
    const emit = (output: Buffer, next: () => void) => {
      let hasRoom = true;
      for (let start = 0; start < output.length; start += chunkSize)
        hasRoom = this.push(output.subarray(start, start + chunkSize));
      if (this.destroyed) done();
      else if (hasRoom || output.length < SLICE) next();
      else this[resume] = next;
    };
    this[engine].convertInTurns(
      chunk,
      isLast ? finishFlush : (chunk[flushKind] ?? defaultFlush),
      emit,
      (error, isCut) => {
        if (error) return void this.destroy(error);
        // What follows the end of the compressed data is dropped.
        if (isCut) this.push(null);
        done();
      },
    );
  },
  _flush(done: Done): void {
    this._transform(EMPTY, "buffer", done);
  },
  // With a `_final` of its own, the writable side finishes without waiting for the flush.
  _final: (done: Done) => done(),
  _read(size: number): void {
    const next = this[resume];
    this[resume] = undefined;
    if (next) next();
    else Transform.prototype._read.call(this, size);
  },
  _destroy(error: Error | null, done: Done): void {
    this._handle = null;
    done(error);
  },
  _processChunk(chunk: Buffer, flush: number): Buffer {
    return this[engine].convert(chunk, flush);
  },
  flush(kind?: number | Done, done?: Done): void {
    const { flushes } = this[engine];
    if (typeof kind === "function") return this.flush(undefined, kind);
    const marker = Object.assign(EMPTY.subarray(), {
      [flushKind]: numberIn(kind, "kind", 0, flushes.last, flushes.full),
    });
    if (!this.writableEnded) this.write(marker, done);
    else if (done && this.writableFinished) process.nextTick(done);
    else if (done) this.once("end", done);
  },
  params(level: number, strategy: number, done?: Done): void {
    numberIn(level, "level", -1, 9, -1);
    numberIn(strategy, "strategy", 0, 4, 0);
    this.flush(2, () => {
      setLevel(this[engine].codec, level);
      done?.();
    });
  },
  reset(): void {
    this[engine].codec = this[engine].create();
  },
  close(done?: Done): void {
    if (done) finished(this, done);
    this.destroy();
  },
} as ThisType<ZlibStream>);

defineHidden(ZlibBase.prototype as ZlibStream, {
  get bytesWritten() {
    return this[engine].consumed;
  },
  get _outBuffer() {
    return Buffer.allocUnsafe(this[engine].chunkSize);
  },
});

type Window = [buffer: Buffer, start: number, length: number];

/** Node's private properties, as far as popular packages drive a codec through them. */
function addInternals(stream: ZlibStream): void {
  const { chunkSize, finishFlush } = stream[engine];
  function writeSync(
    flush: number,
    ...windows: [...input: Window, ...output: Window]
  ): [unread: number, unused: number] {
    const [input, inputStart, inputLength, target, targetStart, room] = windows;
    const { output, consumed } = run(
      stream[engine].codec,
      input.subarray(inputStart, inputStart + inputLength),
      flush,
      room,
    );
    target.set(output, targetStart);
    return [inputLength - consumed, room - output.length];
  }
  Object.assign(stream, {
    _handle: { close() {}, writeSync },
    _chunkSize: chunkSize,
    _finishFlushFlag: finishFlush,
    _outOffset: 0,
  });
}

function toInput(data: unknown): Buffer {
  const bytes = typeof data === "string" ? Buffer.from(data) : bytesOf(data);
  if (!bytes) throw invalidArgType("buffer", ["string", "Buffer", "TypedArray", "DataView", "ArrayBuffer"], data);
  return bytes;
}

/** For a name such as "Gzip": the class, `createGzip`, `gzip` and `gzipSync`. */
export function exportsFor(name: string, format: Format): Record<string, Function> {
  function Class(this: ZlibStream | undefined, options?: ZlibOptions): ZlibStream | undefined {
    if (!(this instanceof Class)) return Reflect.construct(Class, [options]);
    const stream = this as ZlibStream;
    Transform.call(stream, {
      ...options,
      flush: undefined,
      encoding: undefined,
      objectMode: false,
      writableObjectMode: false,
    });
    stream[engine] = new Engine(format, options ?? {});
    stream[resume] = undefined;
    addInternals(stream);
  }
  inherit(Object.defineProperty(Class, "name", { value: name }), ZlibBase);
  const create = (options?: ZlibOptions) => Reflect.construct(Class, [options]) as ZlibStream;

  /** A stream is made only if the caller wants to see it. */
  function begin(options: ZlibOptions | undefined): [Engine, (buffer: Buffer) => unknown] {
    const stream = options?.info ? create(options) : undefined;
    return stream
      ? [stream[engine], (buffer) => ({ buffer, engine: stream })]
      : [new Engine(format, options ?? {}), (buffer) => buffer];
  }

  function convertSync(data: unknown, options?: ZlibOptions): unknown {
    const [state, toResult] = begin(options);
    const output = state.convert(toInput(data), state.finishFlush);
    release(state.codec);
    return toResult(output);
  }

  function convert(data: unknown, options: ZlibOptions | undefined, callback: unknown): void {
    if (typeof options === "function") return convert(data, undefined, options);
    const [state, toResult] = begin(options);
    validateFunction(callback, "callback");
    const parts: Buffer[] = [];
    let length = 0;
    const collect = (output: Buffer, next: () => void) => {
      try {
        state.checkLength((length += output.length));
      } catch (error) {
        return callback(error);
      }
      parts.push(output);
      next();
    };
    state.convertInTurns(toInput(data), state.finishFlush, collect, (error) => {
      release(state.codec);
      if (error) callback(error);
      else callback(null, toResult(parts.length === 1 ? parts[0] : Buffer.concat(parts)));
    });
  }

  const verb = name[0].toLowerCase() + name.slice(1);
  return { [name]: Class, [`create${name}`]: create, [verb]: convert, [`${verb}Sync`]: convertSync };
}
