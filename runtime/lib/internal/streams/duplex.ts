// `Duplex`.

import type { CallableClass } from "../emitter.ts";
import { defineHidden, inherit } from "../objects.ts";
import { initialize, webAdapters } from "./common.ts";
import { construct } from "./destroy.ts";
import { ReadableState } from "./readable-state.ts";
import { Readable } from "./readable.ts";
import type { ReadableOptions } from "./readable.ts";
import { readMoreSoon } from "./reading.ts";
import { addWritableSide, startWriting, writableAccessors, writableMethods } from "./writable.ts";
import type { Writable, WritableOptions } from "./writable.ts";

export interface DuplexOptions<This = Duplex> extends ReadableOptions<This>, WritableOptions<This> {
  allowHalfOpen?: boolean;
  readable?: boolean;
  writable?: boolean;
}

type BothSides = Readable & Writable;
export interface Duplex extends BothSides {
  allowHalfOpen: boolean;
}

type DuplexClass = CallableClass<Duplex, [options?: DuplexOptions]>;

export const Duplex = function Duplex(this: Duplex, options?: DuplexOptions) {
  if (!(this instanceof Duplex)) return new (Duplex as unknown as DuplexClass)(options);
  const stream = this as Duplex;
  const reading = (stream._readableState = new ReadableState(options, stream, true));
  addWritableSide(stream, options, true);
  stream.allowHalfOpen = options?.allowHalfOpen !== false;
  if (typeof options?.read === "function") stream._read = options.read;
  if (options?.readable === false) {
    reading.readable = false;
    reading.ended = reading.endEmitted = true;
  }
  if (options?.writable === false) {
    const writing = stream._writableState;
    writing.writable = false;
    writing.ending = writing.ended = writing.finished = true;
  }
  initialize(stream, options);
  if (typeof stream._construct !== "function") return;
  construct(stream, () => {
    if (reading.needReadable) readMoreSoon(stream, reading);
    startWriting(stream);
  });
} as unknown as DuplexClass;
inherit(Duplex, Readable);

Object.assign(Duplex.prototype, writableMethods);
defineHidden(Duplex.prototype, writableAccessors);
defineHidden(Duplex.prototype, {
  get destroyed(): boolean {
    return !!(this._readableState?.destroyed && this._writableState?.destroyed);
  },
  set destroyed(value: boolean) {
    if (this._readableState && this._writableState)
      this._readableState.destroyed = this._writableState.destroyed = value;
  },
});

Object.assign(Duplex, {
  from: (body: unknown) =>
    require<typeof import("./compose.ts")>("./compose.ts", ["Duplex", "Transform", "PassThrough"]).toDuplex(
      body,
      "body",
    ),
  fromWeb: (pair: never, options?: never) => webAdapters().duplexFromWeb(pair, options),
  toWeb: (stream: Duplex) => webAdapters().duplexToWeb(stream),
});
