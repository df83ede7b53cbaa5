// The controller of a readable stream of bytes, which can fill the buffers that a reader brings.

import { invalidArgValue } from "../errors.ts";
import { highWaterMarkOf, stateError } from "./common.ts";
import type { QueuingStrategy } from "./common.ts";
import { Source } from "./source.ts";
import type { ReadRequest, ReadableSlots } from "./source.ts";

type ViewClass = {
  new (buffer: ArrayBuffer, offset: number, length: number): ArrayBufferView;
  BYTES_PER_ELEMENT?: number;
};

/** A buffer that waits to be filled. */
interface Target {
  bytes: Uint8Array<ArrayBuffer>;
  filled: number;
  /** So many bytes must be there before the read completes. */
  minimum: number;
  View: ViewClass;
  /** Its reader is gone, and what it gets goes to the queue. */
  isOrphan: boolean;
}

/** Takes the memory of a view away from the program. */
function take(view: ArrayBufferView): Uint8Array<ArrayBuffer> {
  const { byteOffset, byteLength } = view;
  return new Uint8Array((view.buffer as ArrayBuffer).transferToFixedLength(), byteOffset, byteLength);
}

function elementSize(target: Target): number {
  return target.View.BYTES_PER_ELEMENT ?? 1;
}

export class ByteSource extends Source {
  /** What the program has been asked to fill. It is dropped when it has been answered. */
  request: { view: Uint8Array | null } | null = null;
  private readonly chunks: Uint8Array<ArrayBuffer>[] = [];
  private queued = 0;
  private readonly targets: Target[] = [];
  private readonly limit: number;
  private readonly chunkSize: number | undefined;

  constructor(
    stream: ReadableSlots,
    underlying: { autoAllocateChunkSize?: number },
    strategy: QueuingStrategy | undefined,
  ) {
    super(stream, underlying);
    if (strategy?.size !== undefined) throw invalidArgValue("strategy.size", strategy.size, undefined, RangeError);
    this.limit = highWaterMarkOf(strategy, 0);
    this.chunkSize = underlying.autoAllocateChunkSize;
    if (this.chunkSize === 0) throw invalidArgValue("source.autoAllocateChunkSize", 0);
  }

  room(): number {
    return this.limit - this.queued;
  }

  /** The part of the first target that is still empty. */
  get openView(): Uint8Array | undefined {
    return this.targets[0]?.bytes.subarray(this.targets[0].filled);
  }

  read(request: ReadRequest): void {
    if (this.queued > 0) return this.readQueued(request);
    if (this.chunkSize !== undefined) {
      this.targets.push({
        bytes: new Uint8Array(this.chunkSize),
        filled: 0,
        minimum: 1,
        View: Uint8Array,
        isOrphan: false,
      });
    }
    this.stream.requests().push(request);
    this.pullIfNeeded();
  }

  readInto(view: ArrayBufferView, minimum: number, request: ReadRequest): void {
    const View: ViewClass =
      view instanceof DataView ? DataView : view instanceof Uint8Array ? Uint8Array : (view.constructor as ViewClass);
    const target = {
      bytes: take(view),
      filled: 0,
      minimum: minimum * (View.BYTES_PER_ELEMENT ?? 1),
      View,
      isOrphan: false,
    };
    if (this.targets.length === 0) {
      if (this.stream.state === "closed") return request.onClose(this.result(target));
      if (this.queued > 0 && this.fill(target)) {
        this.refill(this.queued === 0);
        return request.onChunk(this.result(target));
      }
      if (this.isClosing) {
        this.stream.fail(stateError("ReadableStream closed"));
        return request.onError(this.stream.error);
      }
    }
    this.targets.push(target);
    this.stream.requests().push(request);
    this.pullIfNeeded();
  }

  enqueue(view: ArrayBufferView): void {
    if (!this.isOpen()) return;
    const bytes = take(view);
    const first = this.targets[0];
    if (first) {
      this.dropRequest();
      first.bytes = take(first.bytes);
      if (first.isOrphan) this.adoptOrphan();
    }
    const [{ reader }, requests] = [this.stream, this.stream.requests()];
    if (!reader?.isByob) this.serveReaders();
    if (!reader?.isByob && requests.length > 0) {
      this.targets.shift();
      requests.shift()!.onChunk(bytes);
    } else {
      this.store(bytes);
      if (reader?.isByob) this.serveTargets([]);
    }
    this.pullIfNeeded();
  }

  /** The program has written `count` bytes of the open view, whose memory `view` has if it is given. */
  respond(count: number, view?: ArrayBufferView): void {
    const first = this.targets[0];
    const isClosed = this.stream.state === "closed";
    if (isClosed !== (count === 0)) throw invalidArgValue("bytesWritten", count);
    if (first.filled + count > first.bytes.length) throw invalidArgValue("bytesWritten", count, undefined, RangeError);
    const { byteOffset, length } = first.bytes;
    if (view && view.byteOffset !== byteOffset + first.filled)
      throw invalidArgValue("view", view, undefined, RangeError);
    first.bytes = new Uint8Array(take(view ?? first.bytes).buffer, byteOffset, length);
    first.filled += count;
    this.dropRequest();

    if (isClosed) {
      if (first.isOrphan) this.targets.shift();
      for (const request of this.stream.requests().splice(0)) request.onClose(this.result(this.targets.shift()!));
    } else if (first.isOrphan) {
      this.adoptOrphan();
      this.serveTargets([]);
    } else if (first.filled >= first.minimum) {
      this.targets.shift();
      const whole = first.filled - (first.filled % elementSize(first));
      if (whole < first.filled) this.store(first.bytes.slice(whole, first.filled));
      first.filled = whole;
      this.serveTargets([first]);
    }
    this.pullIfNeeded();
  }

  close(): void {
    if (!this.isOpen()) return;
    this.isClosing = true;
    if (this.queued > 0) return;
    const first = this.targets[0];
    if (first && first.filled % elementSize(first) !== 0) {
      this.stream.fail(stateError("Partial read"));
      throw this.stream.error;
    }
    this.stream.close();
  }

  clear(): void {
    this.dropRequest();
    this.targets.length = this.chunks.length = this.queued = 0;
  }

  override onRelease(): void {
    if (this.targets.length === 0) return;
    this.targets.length = 1;
    this.targets[0].isOrphan = true;
  }

  private dropRequest(): void {
    if (this.request) this.request.view = null;
    this.request = null;
  }

  private store(bytes: Uint8Array<ArrayBuffer>): void {
    this.chunks.push(bytes);
    this.queued += bytes.length;
  }

  private adoptOrphan(): void {
    const { bytes, filled } = this.targets.shift()!;
    if (filled > 0) this.store(bytes.slice(0, filled));
  }

  private readQueued(request: ReadRequest): void {
    const bytes = this.chunks.shift()!;
    this.queued -= bytes.length;
    this.refill(this.queued === 0);
    request.onChunk(bytes);
  }

  private serveReaders(): void {
    const requests = this.stream.requests();
    while (requests.length > 0 && this.queued > 0) this.readQueued(requests.shift()!);
  }

  /** Fills targets from the queue, and completes their reads after those of `full`. */
  private serveTargets(full: Target[]): void {
    while (this.targets.length > 0 && this.queued > 0 && this.fill(this.targets[0])) full.push(this.targets.shift()!);
    for (const target of full) this.stream.requests().shift()!.onChunk(this.result(target));
  }

  /** Moves bytes from the queue, and tells whether the target has enough. */
  private fill(target: Target): boolean {
    const reachable = Math.min(target.filled + this.queued, target.bytes.length);
    const whole = reachable - (reachable % elementSize(target));
    const end = whole >= target.minimum ? whole : reachable;
    while (target.filled < end) {
      const first = this.chunks[0];
      const count = Math.min(first.length, end - target.filled);
      target.bytes.set(first.subarray(0, count), target.filled);
      if (count === first.length) this.chunks.shift();
      else this.chunks[0] = first.subarray(count);
      target.filled += count;
      this.queued -= count;
    }
    return whole >= target.minimum;
  }

  private result(target: Target): ArrayBufferView {
    const { buffer, byteOffset } = take(target.bytes);
    return new target.View(buffer, byteOffset, target.filled / elementSize(target));
  }
}
