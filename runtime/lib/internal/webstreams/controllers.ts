// The controllers of readable streams, as programs see them.

import { exposeInterface } from "../objects.ts";
import type { Chunk } from "../streams/state.ts";
import { validateBuffer, validateInteger } from "../validate.ts";
import { ByteSource } from "./byte-source.ts";
import { checkPermit, permit, showAs, slots, slotsOf, stateError } from "./common.ts";
import { ChunkSource } from "./source.ts";
import type { Source } from "./source.ts";

function open<T extends Source>(source: T): T {
  if (!source.isOpen())
    throw stateError(
      source instanceof ByteSource && !source.isClosing
        ? "ReadableStream is already closed"
        : "Controller is already closed",
    );
  return source;
}

const chunkSource = (object: unknown) => slotsOf(object, ChunkSource, "ReadableStreamDefaultController");
const byteSource = (object: unknown) => slotsOf(object, ByteSource, "ReadableByteStreamController");

export class ReadableStreamDefaultController {
  declare readonly [slots]: ChunkSource;

  constructor(given: symbol, source: ChunkSource) {
    checkPermit(given);
    this[slots] = source;
  }

  get desiredSize(): number | null {
    return chunkSource(this).desiredSize;
  }

  close(): void {
    open(chunkSource(this)).close();
  }

  enqueue(chunk: Chunk = undefined): void {
    open(chunkSource(this)).enqueue(chunk);
  }

  error(error: unknown = undefined): void {
    chunkSource(this).stream.fail(error);
  }
}

export class ReadableByteStreamController {
  declare readonly [slots]: ByteSource;

  constructor(given: symbol, source: ByteSource) {
    checkPermit(given);
    this[slots] = source;
  }

  get byobRequest(): ReadableStreamBYOBRequest | null {
    const source = byteSource(this);
    const view = source.request ? undefined : source.openView;
    if (view) source.request = { view };
    return source.request && ReadableStreamBYOBRequest.of(source, source.request);
  }

  get desiredSize(): number | null {
    return byteSource(this).desiredSize;
  }

  close(): void {
    open(byteSource(this)).close();
  }

  enqueue(chunk: ArrayBufferView): void {
    const source = byteSource(this);
    validateBuffer(chunk);
    if (chunk.byteLength === 0) throw stateError("chunk ArrayBuffer is zero-length or detached");
    open(source).enqueue(chunk);
  }

  error(error: unknown = undefined): void {
    byteSource(this).stream.fail(error);
  }
}

type Request = { view: Uint8Array | null; object?: ReadableStreamBYOBRequest };

export class ReadableStreamBYOBRequest {
  readonly #source: ByteSource;
  readonly #request: Request;

  constructor(given: symbol, source: ByteSource, request: Request) {
    checkPermit(given);
    this.#source = source;
    this.#request = request;
  }

  static of(source: ByteSource, request: Request): ReadableStreamBYOBRequest {
    return (request.object ??= new ReadableStreamBYOBRequest(permit, source, request));
  }

  get view(): Uint8Array | null {
    return this.#request.view;
  }

  respond(count: number): void {
    this.#checkValid();
    if (this.view!.byteLength === 0) throw stateError("Viewed ArrayBuffer is detached");
    validateInteger(count, "bytesWritten", 0);
    this.#source.respond(count);
  }

  respondWithNewView(view: ArrayBufferView): void {
    this.#checkValid();
    validateBuffer(view, "view");
    this.#source.respond(view.byteLength, view);
  }

  #checkValid(): void {
    if (!this.view) throw stateError("This BYOB request has been invalidated");
  }
}

for (const Class of [ReadableStreamDefaultController, ReadableByteStreamController, ReadableStreamBYOBRequest])
  exposeInterface(Class);
showAs(ReadableStreamDefaultController, () => ({}));
showAs(ReadableByteStreamController, () => ({}));
showAs(ReadableStreamBYOBRequest, ({ view }) => ({ view }));
