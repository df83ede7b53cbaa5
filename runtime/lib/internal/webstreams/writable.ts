// `WritableStream`, its writer and its controller.

import { transfer } from "../cloning.ts";
import { invalidArgType, invalidArgValue } from "../errors.ts";
import { defineHidden, exposeInterface } from "../objects.ts";
import type { Chunk } from "../streams/state.ts";
import { webStatus } from "../streams/status.ts";
import { validateObject } from "../validate.ts";
import { attempt, checkPermit, permit, showAs, slots, slotsOf, stateError } from "./common.ts";
import type { QueuingStrategy } from "./common.ts";
import { WritableSlots, WriterSlots } from "./sink.ts";

export interface UnderlyingSink {
  type?: undefined;
  start?(controller: WritableStreamDefaultController): unknown;
  write?(chunk: Chunk, controller: WritableStreamDefaultController): unknown;
  close?(): unknown;
  abort?(reason: unknown): unknown;
}

const streamOf = (object: unknown) => slotsOf(object, WritableSlots, "WritableStream");
const writerOf = (object: unknown) => slotsOf(object, WriterSlots, "WritableStreamDefaultWriter");

function unlocked(object: unknown): WritableSlots {
  const stream = streamOf(object);
  if (stream.writer) throw stateError("WritableStream is locked");
  return stream;
}

function attached(object: unknown): WritableSlots {
  const { stream } = writerOf(object);
  if (!stream) throw stateError("Writer is not bound to a WritableStream");
  return stream;
}

export class WritableStream {
  declare readonly [slots]: WritableSlots;

  constructor(underlying: UnderlyingSink = {}, strategy: QueuingStrategy | undefined = undefined) {
    validateObject(underlying, "sink");
    if (underlying.type !== undefined) throw invalidArgValue("type", underlying.type, undefined, RangeError);
    const stream = (this[slots] = new WritableSlots(underlying, strategy));
    stream.start(underlying, new WritableStreamDefaultController(permit, stream));
  }

  [transfer](): WritableStream {
    if (this.locked) throw new DOMException("Cannot transfer a locked WritableStream", "DataCloneError");
    const writer = this.getWriter();
    return new WritableStream({
      write: (chunk) => writer.write(structuredClone(chunk)),
      close: () => writer.close(),
      abort: (reason) => writer.abort(reason),
    });
  }

  get locked(): boolean {
    return streamOf(this).writer !== undefined;
  }

  abort(reason: unknown = undefined): Promise<void> {
    return attempt(() => unlocked(this).abort(reason));
  }

  close(): Promise<void> {
    return attempt(() => unlocked(this).close());
  }

  getWriter(): WritableStreamDefaultWriter {
    return new WritableStreamDefaultWriter(this);
  }
}

export class WritableStreamDefaultWriter {
  declare readonly [slots]: WriterSlots;

  constructor(stream: WritableStream) {
    if (!(stream instanceof WritableStream)) throw invalidArgType("stream", "WritableStream", stream);
    this[slots] = new WriterSlots(stream[slots]);
  }

  get closed(): Promise<void> {
    return attempt(() => writerOf(this).closed.promise);
  }

  get desiredSize(): number | null {
    const { state, queue } = attached(this);
    return state === "writable" ? queue.room : state === "closed" ? 0 : null;
  }

  get ready(): Promise<void> {
    return attempt(() => writerOf(this).ready.promise);
  }

  abort(reason: unknown = undefined): Promise<void> {
    return attempt(() => attached(this).abort(reason));
  }

  close(): Promise<void> {
    return attempt(() => attached(this).close());
  }

  releaseLock(): void {
    writerOf(this).release();
  }

  write(chunk: Chunk = undefined): Promise<void> {
    return attempt(() => attached(this).write(chunk));
  }
}

export class WritableStreamDefaultController {
  readonly #stream: WritableSlots;

  constructor(given: symbol, stream: WritableSlots) {
    checkPermit(given);
    this.#stream = stream;
  }

  get signal(): AbortSignal {
    return this.#stream.signal;
  }

  error(reason: unknown = undefined): void {
    this.#stream.fail(reason);
  }
}

for (const Class of [WritableStream, WritableStreamDefaultWriter, WritableStreamDefaultController])
  exposeInterface(Class);
defineHidden(WritableStream.prototype, {
  get [webStatus]() {
    return this[slots];
  },
});
showAs(WritableStream, ({ locked, [slots]: { state } }) => ({ locked, state }));
showAs(WritableStreamDefaultWriter, ({ closed, ready }) => ({ close: closed, ready }));
