// The state of a readable web stream, and its controller for chunks of any kind.

import { noop } from "../objects.ts";
import type { Chunk } from "../streams/state.ts";
import type { WebStatus } from "../streams/status.ts";
import { SizedQueue, algorithm, rejectQuietly, rejected, resolved, start, stateError } from "./common.ts";
import type { Deferred, QueuingStrategy } from "./common.ts";

export interface ReadRequest {
  onChunk(chunk: Chunk): void;
  /** A read into a view gets the view back. */
  onClose(view?: ArrayBufferView): void;
  onError(error: unknown): void;
}

export class ReadableSlots implements WebStatus {
  state: "readable" | "closed" | "errored" = "readable";
  error: unknown;
  isDisturbed = false;
  reader: ReaderSlots | undefined;
  source!: Source;
  private done: Deferred | undefined;

  requests(): ReadRequest[] {
    return this.reader?.requests ?? [];
  }

  /** A promise with the stream's present outcome, if it has one. */
  outcome(): Deferred {
    return this.state === "readable"
      ? Promise.withResolvers()
      : this.state === "closed"
        ? resolved()
        : rejected(this.error);
  }

  whenDone(): Promise<void> {
    return (this.done ??= this.outcome()).promise;
  }

  cancel(reason: unknown): Promise<void> {
    this.isDisturbed = true;
    if (this.state !== "readable") return this.state === "closed" ? Promise.resolve() : Promise.reject(this.error);
    this.close();
    for (const request of this.requests().splice(0)) request.onClose();
    this.source.clear();
    return this.source.cancel(reason).then(noop);
  }

  close(): void {
    this.state = "closed";
    this.done?.resolve();
    this.reader?.closed.resolve();
    if (!this.reader?.isByob) for (const request of this.requests().splice(0)) request.onClose();
  }

  fail(error: unknown): void {
    if (this.state !== "readable") return;
    this.source.clear();
    this.state = "errored";
    this.error = error;
    if (this.done) rejectQuietly(this.done, error);
    if (this.reader) rejectQuietly(this.reader.closed, error);
    for (const request of this.requests().splice(0)) request.onError(error);
  }
}

export class ReaderSlots {
  stream: ReadableSlots | undefined;
  closed: Deferred;
  readonly requests: ReadRequest[] = [];
  readonly isByob: boolean;

  constructor(stream: ReadableSlots, isByob = false) {
    if (stream.reader) throw stateError("ReadableStream is locked");
    this.stream = stream;
    this.isByob = isByob;
    this.closed = stream.outcome();
    stream.reader = this;
  }

  /** The reader must be attached. */
  read(request: ReadRequest): void {
    const stream = this.stream!;
    stream.isDisturbed = true;
    if (stream.state === "readable") stream.source.read(request);
    else if (stream.state === "closed") request.onClose();
    else request.onError(stream.error);
  }

  release(): void {
    const { stream } = this;
    if (!stream) return;
    const error = stateError("Reader released");
    this.closed = stream.state === "readable" ? rejectQuietly(this.closed, error) : rejected(error);
    stream.source.onRelease();
    stream.reader = this.stream = undefined;
    for (const request of this.requests.splice(0)) request.onError(stateError("Releasing reader"));
  }
}

/** What the two kinds of controller share: when to call `pull`. */
export abstract class Source {
  readonly stream: ReadableSlots;
  readonly cancel: (reason: unknown) => Promise<void>;
  isClosing = false;
  private readonly pull: (controller: object) => Promise<void>;
  private controller!: object;
  private isStarted = false;
  private isPulling = false;
  private pullsAgain = false;
  private readonly onFailed = (error: unknown) => this.stream.fail(error);
  private readonly onPulled = () => {
    this.isPulling = false;
    if (this.pullsAgain) this.pullIfNeeded();
  };

  constructor(stream: ReadableSlots, underlying: object) {
    this.stream = stream;
    this.pull = algorithm(underlying, "pull", "source");
    this.cancel = algorithm(underlying, "cancel", "source");
    stream.source = this;
  }

  /** What the queue can take before it is full. */
  abstract room(): number;
  abstract read(request: ReadRequest): void;
  abstract enqueue(chunk: Chunk): void;
  abstract close(): void;
  abstract clear(): void;
  onRelease(): void {}

  isOpen(): boolean {
    return !this.isClosing && this.stream.state === "readable";
  }

  get desiredSize(): number | null {
    return this.stream.state === "readable" ? this.room() : this.stream.state === "closed" ? 0 : null;
  }

  wantsChunks(): boolean {
    if (this.isClosing || !this.isStarted || this.stream.state !== "readable") return false;
    const { reader } = this.stream;
    return (reader !== undefined && reader.requests.length > 0) || this.room() > 0;
  }

  /** `controller` is the object that the program's methods are given. */
  start(underlying: object, controller: object): void {
    this.controller = controller;
    const onStarted = () => {
      this.isStarted = true;
      this.pullIfNeeded();
    };
    start(underlying, controller, "source", onStarted, this.onFailed);
  }

  pullIfNeeded(): void {
    if (!this.wantsChunks()) return;
    this.pullsAgain = this.isPulling;
    if (this.isPulling) return;
    this.isPulling = true;
    this.pull(this.controller).then(this.onPulled, this.onFailed);
  }

  /** After a chunk has left the queue. */
  protected refill(isEmpty: boolean): void {
    if (this.isClosing && isEmpty) this.stream.close();
    else this.pullIfNeeded();
  }
}

export class ChunkSource extends Source {
  private readonly queue: SizedQueue;

  constructor(stream: ReadableSlots, underlying: object, strategy: QueuingStrategy | undefined) {
    super(stream, underlying);
    this.queue = new SizedQueue(strategy, 1);
  }

  room(): number {
    return this.queue.room;
  }

  read(request: ReadRequest): void {
    if (this.queue.chunks.length === 0) {
      this.stream.requests().push(request);
      return this.pullIfNeeded();
    }
    const chunk = this.queue.shift();
    this.refill(this.queue.chunks.length === 0);
    request.onChunk(chunk);
  }

  enqueue(chunk: Chunk): void {
    if (!this.isOpen()) return;
    const request = this.stream.requests().shift();
    try {
      if (request) request.onChunk(chunk);
      else this.queue.push(chunk, this.queue.sizeOf(chunk));
    } catch (error) {
      this.stream.fail(error);
      throw error;
    }
    this.pullIfNeeded();
  }

  close(): void {
    if (!this.isOpen()) return;
    this.isClosing = true;
    if (this.queue.chunks.length === 0) this.stream.close();
  }

  clear(): void {
    this.queue.clear();
  }
}
