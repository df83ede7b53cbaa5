// The state of a writable web stream and of its writer.

import type { Chunk } from "../streams/state.ts";
import type { WebStatus } from "../streams/status.ts";
import { SizedQueue, algorithm, rejectQuietly, rejected, resolved, start, stateError } from "./common.ts";
import type { Deferred, QueuingStrategy } from "./common.ts";

/** Stands in the queue for the request to close. */
const CLOSE = Symbol("close");

export class WritableSlots implements WebStatus {
  /** A stream is `erroring` until the sink has finished what it is doing. */
  state: "writable" | "closed" | "erroring" | "errored" = "writable";
  error: unknown;
  writer: WriterSlots | undefined;
  isFull: boolean;
  readonly isDisturbed = false;
  readonly queue: SizedQueue;
  private aborter: AbortController | undefined;
  private readonly sink: Record<"write" | "close" | "abort", (...args: unknown[]) => Promise<void>>;
  private controller!: object;
  private isStarted = false;
  /** Whether a call of the sink's `write` or `close` is in progress. */
  private isBusy = false;
  private readonly writes: Deferred[] = [];
  private closing: Deferred | undefined;
  private aborting: { done: Deferred; reason: unknown; wasErroring: boolean } | undefined;
  private done: Deferred | undefined;

  constructor(underlying: object, strategy: QueuingStrategy | undefined) {
    this.queue = new SizedQueue(strategy, 1);
    this.isFull = this.queue.room <= 0;
    const method = (name: string) => algorithm(underlying, name, "sink");
    this.sink = { write: method("write"), close: method("close"), abort: method("abort") };
  }

  get signal(): AbortSignal {
    return (this.aborter ??= new AbortController()).signal;
  }

  get isClosing(): boolean {
    return this.closing !== undefined;
  }

  start(underlying: object, controller: object): void {
    this.controller = controller;
    const afterStart = (then: (error?: unknown) => void) => (error?: unknown) => {
      this.isStarted = true;
      then(error);
    };
    start(
      underlying,
      controller,
      "sink",
      afterStart(() => this.advance()),
      afterStart((error) => this.onRejected(error)),
    );
  }

  /** A promise with the stream's present outcome, if it has one. */
  outcome(): Deferred {
    return this.state === "closed"
      ? resolved()
      : this.state === "errored"
        ? rejected(this.error)
        : Promise.withResolvers();
  }

  whenDone(): Promise<void> {
    return (this.done ??= this.outcome()).promise;
  }

  write(chunk: Chunk): Promise<void> {
    let size = 1;
    try {
      size = this.queue.sizeOf(chunk);
    } catch (error) {
      this.fail(error);
    }
    if (this.state !== "errored" && (this.closing !== undefined || this.state === "closed"))
      return Promise.reject(stateError("WritableStream is closed"));
    if (this.state !== "writable") return Promise.reject(this.error);
    const request = Promise.withResolvers<void>();
    this.writes.push(request);
    try {
      this.queue.push(chunk, size);
    } catch (error) {
      this.fail(error);
    }
    this.updatePressure();
    this.advance();
    return request.promise;
  }

  close(): Promise<void> {
    if (this.isClosing || this.state === "closed" || this.state === "errored")
      return Promise.reject(stateError("WritableStream is closed"));
    const request = (this.closing = Promise.withResolvers());
    if (this.isFull && this.state === "writable") this.writer?.ready.resolve();
    this.queue.push(CLOSE, 0);
    this.advance();
    return request.promise;
  }

  abort(reason: unknown): Promise<void> {
    const isOver = () => this.state === "closed" || this.state === "errored";
    if (!isOver()) (this.aborter ??= new AbortController()).abort(reason);
    if (isOver()) return Promise.resolve();
    if (this.aborting) return this.aborting.done.promise;
    const done = Promise.withResolvers<void>();
    this.aborting = { done, reason, wasErroring: this.state === "erroring" };
    this.fail(reason);
    return done.promise;
  }

  fail(error: unknown): void {
    if (this.state !== "writable") return;
    this.state = "erroring";
    this.error = error;
    this.writer?.rejectReady(error);
    this.advance();
  }

  private onRejected(error: unknown): void {
    if (this.state === "writable") this.fail(error);
    else this.finishErroring();
  }

  private updatePressure(): void {
    const isFull = this.queue.room <= 0;
    if (isFull === this.isFull || this.closing !== undefined || this.state !== "writable") return;
    this.isFull = isFull;
    if (this.writer && isFull) this.writer.ready = Promise.withResolvers();
    else this.writer?.ready.resolve();
  }

  private advance(): void {
    if (!this.isStarted || this.isBusy) return;
    if (this.state === "erroring") return this.finishErroring();
    if (this.queue.chunks.length === 0) return;
    const chunk = this.queue.chunks[0];
    const request = chunk === CLOSE ? this.closing! : this.writes.shift()!;
    const onDone = () => {
      this.isBusy = false;
      request.resolve();
      this.queue.shift();
      if (chunk === CLOSE) return this.finishClosing();
      this.updatePressure();
      this.advance();
    };
    const onFailed = (error: unknown) => {
      this.isBusy = false;
      request.reject(error);
      if (chunk === CLOSE) {
        this.aborting?.done.reject(error);
        this.aborting = undefined;
      }
      this.onRejected(error);
    };
    this.isBusy = true;
    (chunk === CLOSE ? this.sink.close() : this.sink.write(chunk, this.controller)).then(onDone, onFailed);
  }

  private finishClosing(): void {
    this.aborting?.done.resolve();
    this.aborting = this.error = undefined;
    this.state = "closed";
    this.writer?.closed.resolve();
    this.done?.resolve();
  }

  private finishErroring(): void {
    const { aborting, error } = this;
    this.state = "errored";
    this.aborting = undefined;
    this.queue.clear();
    for (const request of this.writes.splice(0)) request.reject(error);
    const rejectRest = () => {
      this.closing?.reject(error);
      if (this.writer) rejectQuietly(this.writer.closed, error);
      if (this.done) rejectQuietly(this.done, error);
    };
    if (!aborting || aborting.wasErroring) {
      aborting?.done.reject(error);
      return rejectRest();
    }
    const conclude = (settle: (outcome?: never) => void) => (outcome: unknown) => {
      settle(outcome as never);
      rejectRest();
    };
    this.sink.abort(aborting.reason).then(
      conclude(() => aborting.done.resolve()),
      conclude(aborting.done.reject),
    );
  }
}

export class WriterSlots {
  stream: WritableSlots | undefined;
  ready: Deferred;
  closed: Deferred;

  constructor(stream: WritableSlots) {
    if (stream.writer) throw stateError("WritableStream is locked");
    this.stream = stream;
    stream.writer = this;
    this.closed = stream.outcome();
    if (stream.state === "erroring" || stream.state === "errored") this.ready = rejected(stream.error);
    else this.ready = stream.isFull && !stream.isClosing ? Promise.withResolvers() : resolved();
  }

  /** Those who wait are told, and later callers get a rejection even if the promise had been fulfilled. */
  rejectReady(error: unknown): void {
    rejectQuietly(this.ready, error);
    this.ready = rejected(error);
  }

  release(): void {
    if (!this.stream) return;
    const error = stateError("Writer has been released");
    this.rejectReady(error);
    rejectQuietly(this.closed, error);
    this.closed = rejected(error);
    this.stream.writer = this.stream = undefined;
  }
}
