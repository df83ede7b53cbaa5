// `TransformStream`, and the queuing strategies.

import { transfer } from "../cloning.ts";
import { invalidArgValue } from "../errors.ts";
import { exposeInterface } from "../objects.ts";
import type { Chunk } from "../streams/state.ts";
import { validateFunction, validateObject } from "../validate.ts";
import {
  algorithm,
  checkPermit,
  highWaterMarkOf,
  missingOption,
  permit,
  showAs,
  slots,
  slotsOf,
  stateError,
} from "./common.ts";
import type { Deferred, QueuingStrategy } from "./common.ts";
import { ReadableStream } from "./readable.ts";
import { WritableStream } from "./writable.ts";

export interface Transformer {
  readableType?: undefined;
  writableType?: undefined;
  start?(controller: TransformStreamDefaultController): unknown;
  transform?(chunk: Chunk, controller: TransformStreamDefaultController): unknown;
  flush?(controller: TransformStreamDefaultController): unknown;
  cancel?(reason: unknown): unknown;
}

class TransformSlots {
  readonly readable: ReadableStream;
  readonly writable: WritableStream;
  /** Set while the readable side wants nothing, and resolved when it does again. */
  blocked: Deferred | undefined = Promise.withResolvers();
  /** The outcome of `flush` or `cancel`, of which only one runs. */
  private conclusion: Promise<void> | undefined;

  constructor(transformer: Transformer, writing: QueuingStrategy | undefined, reading: QueuingStrategy | undefined) {
    const controller = new TransformStreamDefaultController(permit, this);
    const [flush, cancel] = [
      algorithm(transformer, "flush", "transformer"),
      algorithm(transformer, "cancel", "transformer"),
    ];
    const transform: (chunk: Chunk, controller: object) => unknown =
      transformer.transform === undefined
        ? (chunk) => this.forward(chunk)
        : algorithm(transformer, "transform", "transformer");
    const started = Promise.withResolvers<unknown>();
    const start = () => started.promise;

    const write = async (chunk: Chunk) => {
      if (this.blocked) await this.blocked.promise;
      if (this.writable[slots].state === "erroring") throw this.writable[slots].error;
      try {
        await transform(chunk, controller);
      } catch (error) {
        this.fail(error);
        throw error;
      }
    };
    const close = () =>
      this.conclude(
        () => flush(controller),
        this.readable,
        () => this.readable[slots].source.close(),
      );
    const abort = (reason: unknown) =>
      this.conclude(
        () => cancel(reason),
        this.readable,
        () => this.fail(reason),
      );
    this.writable = new WritableStream({ start, write, close, abort }, writing);

    const source = {
      start,
      pull: () => this.unblock(),
      cancel: (reason: unknown) =>
        this.conclude(
          () => cancel(reason),
          this.writable,
          () => this.fail(reason),
        ),
    };
    this.readable = new ReadableStream(source, { size: reading?.size, highWaterMark: highWaterMarkOf(reading, 0) });
    if (transformer.start !== undefined) validateFunction(transformer.start, "transformer.start");
    started.resolve(transformer.start?.(controller));
  }

  /** Runs the transformer's last method, and passes the end on to the `other` side. */
  private conclude(
    method: () => Promise<void>,
    other: ReadableStream | WritableStream,
    passOn: () => void,
  ): Promise<void> {
    const onDone = () => {
      if (other[slots].state === "errored") throw other[slots].error;
      passOn();
    };
    return (this.conclusion ??= method().then(onDone, (error) => {
      this.fail(error);
      throw error;
    }));
  }

  /** The identity transform. It fails a job later, as an async function would, but makes no promise otherwise. */
  private forward(chunk: Chunk): Promise<void> | void {
    try {
      this.enqueue(chunk);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  enqueue(chunk: Chunk): void {
    const { source } = this.readable[slots];
    if (!source.isOpen()) throw stateError("Unable to enqueue");
    try {
      source.enqueue(chunk);
    } catch (error) {
      this.fail(error);
      throw error;
    }
    if (!source.wantsChunks()) this.blocked ??= Promise.withResolvers();
  }

  fail(error: unknown): void {
    this.readable[slots].fail(error);
    this.stopWriting(error);
  }

  stopWriting(error: unknown): void {
    this.writable[slots].fail(error);
    this.unblock();
  }

  private unblock(): void {
    this.blocked?.resolve();
    this.blocked = undefined;
  }
}

const transformOf = (object: unknown) => slotsOf(object, TransformSlots, "TransformStream");

export class TransformStream {
  declare readonly [slots]: TransformSlots;

  constructor(
    transformer: Transformer = {},
    writing: QueuingStrategy | undefined = undefined,
    reading?: QueuingStrategy,
  ) {
    validateObject(transformer, "transformer");
    for (const key of ["readableType", "writableType"] as const) {
      if (transformer[key] !== undefined)
        throw invalidArgValue(`transformer.${key}`, transformer[key], undefined, RangeError);
    }
    this[slots] = new TransformSlots(transformer, writing, reading);
  }

  get readable(): ReadableStream {
    return transformOf(this).readable;
  }

  get writable(): WritableStream {
    return transformOf(this).writable;
  }

  [transfer](): TransformStream {
    const ends = { readable: this.readable[transfer](), writable: this.writable[transfer]() };
    const successor = new TransformStream();
    Object.assign(successor[slots], ends);
    return successor;
  }
}

export class TransformStreamDefaultController {
  readonly #stream: TransformSlots;

  constructor(given: symbol, stream: TransformSlots) {
    checkPermit(given);
    this.#stream = stream;
  }

  get desiredSize(): number | null {
    return this.#stream.readable[slots].source.desiredSize;
  }

  enqueue(chunk: Chunk = undefined): void {
    this.#stream.enqueue(chunk);
  }

  error(reason: unknown = undefined): void {
    this.#stream.fail(reason);
  }

  terminate(): void {
    this.#stream.readable[slots].source.close();
    this.#stream.stopWriting(stateError("TransformStream has been terminated"));
  }
}

function defineStrategy(name: string, size: (chunk: Chunk) => number): new (init: QueuingStrategy) => QueuingStrategy {
  class Strategy {
    readonly #limit: number;

    constructor(init: QueuingStrategy) {
      validateObject(init, "init");
      if (init.highWaterMark === undefined) throw missingOption("init.highWaterMark");
      this.#limit = +init.highWaterMark;
    }

    get highWaterMark(): number {
      return this.#limit;
    }

    get size(): typeof size {
      return size;
    }
  }
  exposeInterface(Object.defineProperty(Strategy, "name", { value: name }));
  showAs(Strategy, ({ highWaterMark }) => ({ highWaterMark }));
  return Strategy;
}

export const ByteLengthQueuingStrategy = defineStrategy("ByteLengthQueuingStrategy", (chunk) => chunk.byteLength);
export const CountQueuingStrategy = defineStrategy("CountQueuingStrategy", () => 1);

for (const Class of [TransformStream, TransformStreamDefaultController]) exposeInterface(Class);
showAs(TransformStream, ({ readable, writable, [slots]: { blocked } }) => ({
  readable,
  writable,
  backpressure: !!blocked,
}));
