// `ReadableStream` and its readers.

import { markAsHandled } from "ingot:types";
import { transfer } from "../cloning.ts";
import { codedError, invalidArgType, invalidArgValue, outOfRange } from "../errors.ts";
import { defineHidden, exposeInterface } from "../objects.ts";
import type { Chunk } from "../streams/state.ts";
import { isAsyncIterable, isIterable, webStatus } from "../streams/status.ts";
import { validateAbortSignal, validateBuffer, validateInteger, validateObject } from "../validate.ts";
import { ByteSource } from "./byte-source.ts";
import { attempt, permit, showAs, slots, slotsOf, stateError } from "./common.ts";
import type { QueuingStrategy } from "./common.ts";
import { ReadableByteStreamController, ReadableStreamDefaultController } from "./controllers.ts";
import type { PipeOptions } from "./pipe.ts";
import { ChunkSource, ReadableSlots, ReaderSlots } from "./source.ts";
import type { ReadRequest } from "./source.ts";
import type { WritableStream } from "./writable.ts";

export interface UnderlyingSource {
  type?: "bytes";
  autoAllocateChunkSize?: number;
  start?(controller: ReadableStreamDefaultController): unknown;
  pull?(controller: ReadableStreamDefaultController): unknown;
  cancel?(reason: unknown): unknown;
}

export type ReadResult = { value: Chunk; done: boolean };

const streamOf = (object: unknown) => slotsOf(object, ReadableSlots, "ReadableStream");
const readerOf = (object: unknown) => slotsOf(object, ReaderSlots, "ReadableStreamDefaultReader");

function argumentStream(stream: unknown, name: string): ReadableSlots {
  if (!(stream instanceof ReadableStream)) throw invalidArgType(name, "ReadableStream", stream);
  return stream[slots];
}

export class ReadableStream {
  declare readonly [slots]: ReadableSlots;
  declare [Symbol.asyncIterator]: () => AsyncIterableIterator<Chunk>;

  constructor(underlying: UnderlyingSource = {}, strategy: QueuingStrategy | undefined = undefined) {
    validateObject(underlying, "source");
    const stream = (this[slots] = new ReadableSlots());
    if (underlying.type === undefined) {
      const source = new ChunkSource(stream, underlying, strategy);
      source.start(underlying, new ReadableStreamDefaultController(permit, source));
    } else if (`${underlying.type}` === "bytes") {
      const source = new ByteSource(stream, underlying, strategy);
      source.start(underlying, new ReadableByteStreamController(permit, source));
    } else {
      throw invalidArgValue("source.type", underlying.type);
    }
  }

  static from(iterable: AsyncIterable<Chunk> | Iterable<Chunk>): ReadableStream {
    if (!isIterable(iterable))
      throw codedError(TypeError, "ERR_ARG_NOT_ITERABLE", `${String(iterable)} must be iterable`);
    const iterator = isAsyncIterable(iterable) ? iterable[Symbol.asyncIterator]() : iterable[Symbol.iterator]();
    const source: UnderlyingSource = {
      async pull(controller) {
        const { value, done } = await iterator.next();
        if (done) controller[slots].close();
        else controller[slots].enqueue(await value);
      },
      cancel: (reason) => iterator.return?.(reason),
    };
    return new ReadableStream(source, { highWaterMark: 0 });
  }

  get locked(): boolean {
    return streamOf(this).reader !== undefined;
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return attempt(() => {
      if (this.locked) throw stateError("ReadableStream is locked");
      return this[slots].cancel(reason);
    });
  }

  getReader(options?: { mode?: undefined }): ReadableStreamDefaultReader;
  getReader(options: { mode?: string } | null = {}): ReadableStreamDefaultReader | ReadableStreamBYOBReader {
    streamOf(this);
    if (options !== null) validateObject(options, "options");
    if (options?.mode === undefined) return new ReadableStreamDefaultReader(this);
    if (`${options.mode}` !== "byob") throw invalidArgValue("options.mode", options.mode);
    return new ReadableStreamBYOBReader(this);
  }

  pipeThrough(pair: { readable: ReadableStream; writable: WritableStream }, options: PipeOptions = {}): ReadableStream {
    const readable = pair?.readable;
    argumentStream(readable, "transform.readable");
    markAsHandled(startPipe(streamOf(this), pair.writable, options));
    return readable;
  }

  pipeTo(destination: WritableStream, options: PipeOptions = {}): Promise<void> {
    return attempt(() => startPipe(streamOf(this), destination, options));
  }

  [transfer](): ReadableStream {
    if (this.locked) throw new DOMException("Cannot transfer a locked ReadableStream", "DataCloneError");
    const reader = this.getReader();
    const source: UnderlyingSource = {
      async pull(controller) {
        const { value, done } = await reader.read();
        if (done) controller.close();
        else controller.enqueue(structuredClone(value));
      },
      cancel: (reason) => reader.cancel(reason),
    };
    return new ReadableStream(source, { highWaterMark: 0 });
  }

  tee(): [ReadableStream, ReadableStream] {
    return tee(streamOf(this));
  }

  values(options: { preventCancel?: boolean } | null = {}): AsyncIterableIterator<Chunk> {
    if (options !== null) validateObject(options, "options");
    return iterate(new ReaderSlots(streamOf(this)), !!options?.preventCancel);
  }
}

function startPipe(source: ReadableSlots, destination: WritableStream, options: PipeOptions | null): Promise<void> {
  if (options !== null) validateObject(options, "options");
  validateAbortSignal(options?.signal, "options.signal");
  return require<typeof import("./pipe.ts")>("./pipe.ts", ["pipeTo", "pipeThrough", "textStream"]).pipe(
    source,
    destination,
    options ?? {},
  );
}

function requestFor({ resolve, reject }: PromiseWithResolvers<ReadResult>): ReadRequest {
  return {
    onChunk: (value) => resolve({ value, done: false }),
    onClose: (value) => resolve({ value, done: true }),
    onError: reject,
  };
}

function attached(reader: ReaderSlots): ReadableSlots {
  if (!reader.stream) throw stateError("The reader is not attached to a stream");
  return reader.stream;
}

export class ReadableStreamDefaultReader {
  declare readonly [slots]: ReaderSlots;

  constructor(stream: ReadableStream) {
    this[slots] = new ReaderSlots(argumentStream(stream, "stream"));
  }

  read(): Promise<ReadResult> {
    return attempt(() => {
      const result = Promise.withResolvers<ReadResult>();
      attached(readerOf(this));
      this[slots].read(requestFor(result));
      return result.promise;
    });
  }

  releaseLock(): void {
    readerOf(this).release();
  }

  get closed(): Promise<void> {
    return attempt(() => readerOf(this).closed.promise);
  }

  cancel(reason: unknown = undefined): Promise<void> {
    return attempt(() => attached(readerOf(this)).cancel(reason));
  }
}

export class ReadableStreamBYOBReader {
  declare readonly [slots]: ReaderSlots;

  constructor(stream: ReadableStream) {
    const state = argumentStream(stream, "stream");
    if (!state.reader && !(state.source instanceof ByteSource))
      throw invalidArgValue("stream", stream, "must be a byte stream");
    this[slots] = new ReaderSlots(state, true);
  }

  read(view: ArrayBufferView & { length?: number }, { min = 1 }: { min?: number } = {}): Promise<ReadResult> {
    return attempt(() => {
      validateBuffer(view, "view");
      if (view.byteLength === 0) throw stateError("View or Viewed ArrayBuffer is zero-length or detached");
      validateInteger(min, "options.min");
      if (min <= 0) throw invalidArgValue("options.min", min, "must be greater than 0");
      if (min > (view.length ?? view.byteLength)) throw outOfRange("options.min", "<= view.length", min);
      const [stream, result] = [attached(readerOf(this)), Promise.withResolvers<ReadResult>()];
      stream.isDisturbed = true;
      if (stream.state === "errored") throw stream.error;
      (stream.source as ByteSource).readInto(view, min, requestFor(result));
      return result.promise;
    });
  }
}

for (const key of ["releaseLock", "closed", "cancel"]) {
  Object.defineProperty(
    ReadableStreamBYOBReader.prototype,
    key,
    Object.getOwnPropertyDescriptor(ReadableStreamDefaultReader.prototype, key)!,
  );
}

const ASYNC_ITERATOR_PROTOTYPE = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype));

function iterate(reader: ReaderSlots, preventsCancel: boolean): AsyncIterableIterator<Chunk> {
  let latest: Promise<unknown> | undefined;
  /** The steps that have been asked for and have not given a chunk. */
  let open = 0;
  let current: PromiseWithResolvers<ReadResult>;
  const request: ReadRequest = {
    onChunk(value) {
      open--;
      current.resolve({ value, done: false });
    },
    onClose() {
      reader.release();
      current.resolve({ done: true, value: undefined });
    },
    onError(error) {
      reader.release();
      current.reject(error);
    },
  };
  /** Each step waits for the one before it. */
  function inTurn(step: () => Promise<ReadResult>): Promise<ReadResult> {
    const result = open++ > 0 && latest ? latest.then(step, step) : step();
    latest = result;
    return result;
  }
  function next(): Promise<ReadResult> {
    if (!reader.stream) return Promise.resolve({ done: true, value: undefined });
    const { promise } = (current = Promise.withResolvers());
    reader.read(request);
    return promise;
  }
  async function stop(value: unknown): Promise<ReadResult> {
    const cancelled = preventsCancel ? undefined : reader.stream?.cancel(value);
    reader.release();
    await cancelled;
    return { done: true, value };
  }
  const iterator = { next: () => inTurn(next), return: (value: unknown) => inTurn(() => stop(value)) };
  return Object.setPrototypeOf(iterator, ASYNC_ITERATOR_PROTOTYPE);
}

/** Each branch of a byte stream gets bytes of its own, since reading detaches them. */
function tee(stream: ReadableSlots): [ReadableStream, ReadableStream] {
  const reader = new ReaderSlots(stream);
  const type = stream.source instanceof ByteSource ? "bytes" : undefined;
  const cancelled = Promise.withResolvers<void>();
  const reasons: unknown[] = [];
  let [isReading, readsAgain] = [false, false];
  const sources = () => branches.map((branch) => branch[slots].source);

  const request: ReadRequest = {
    // An error of the stream, which takes a job to arrive, must not be overtaken.
    onChunk: (chunk) =>
      queueMicrotask(() => {
        readsAgain = false;
        const copy = type ? chunk.slice() : chunk;
        sources().forEach((source, index) => source.enqueue(index === 0 ? chunk : copy));
        isReading = false;
        if (readsAgain) pull();
      }),
    onClose() {
      isReading = false;
      for (const source of sources()) {
        source.close();
        if (source instanceof ByteSource && source.openView && source.stream.state === "closed") source.respond(0);
      }
      if (!(0 in reasons && 1 in reasons)) cancelled.resolve();
    },
    onError: () => (isReading = false),
  };
  function pull(): void {
    readsAgain = isReading;
    if (isReading) return;
    isReading = true;
    reader.read(request);
  }
  function branch(index: number): ReadableStream {
    const cancel = (reason: unknown) => {
      reasons[index] = reason;
      if (0 in reasons && 1 in reasons) cancelled.resolve(stream.cancel(reasons));
      return cancelled.promise;
    };
    return new ReadableStream({ type, pull, cancel });
  }

  const branches: [ReadableStream, ReadableStream] = [branch(0), branch(1)];
  reader.closed.promise.catch((error) => {
    for (const source of sources()) source.stream.fail(error);
    cancelled.resolve();
  });
  return branches;
}

for (const Class of [ReadableStream, ReadableStreamDefaultReader, ReadableStreamBYOBReader]) exposeInterface(Class);
defineHidden(ReadableStream.prototype, {
  [Symbol.asyncIterator]: ReadableStream.prototype.values,
  get [webStatus]() {
    return this[slots];
  },
});
showAs(ReadableStream, ({ locked, [slots]: { state, source } }) => ({
  locked,
  state,
  supportsBYOB: source instanceof ByteSource,
}));
showAs(ReadableStreamDefaultReader, ({ closed, [slots]: { requests } }) => ({
  readRequests: requests.length,
  close: closed,
}));
