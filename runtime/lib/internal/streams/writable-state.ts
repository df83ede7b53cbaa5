// The state of a stream's writable side. Packages read its fields, so they have Node's names.

import { applyOptions } from "./state.ts";
import type { Chunk, Done, SideState, StreamOptions } from "./state.ts";
import type { Writable } from "./writable.ts";
import { onWritten } from "./writing.ts";

export interface WriteRequest {
  chunk: Chunk;
  encoding: BufferEncoding;
  callback: Done;
}

const WRITABLE_KEYS = { objectMode: "writableObjectMode", highWaterMark: "writableHighWaterMark" } as const;

export class WritableState implements SideState {
  objectMode = false;
  highWaterMark = 0;
  decodeStrings = true;
  defaultEncoding: BufferEncoding = "utf8";
  buffered: WriteRequest[] = [];
  /** What is buffered or being written, in bytes, characters or objects. */
  length = 0;
  corked = 0;
  needDrain = false;
  writing = false;
  /** Whether `_write` or `_final` is on the stack. Callbacks are then put off. */
  sync = true;
  bufferProcessing = false;
  /** The callback and the length of what is being written. */
  writecb: Done | null = null;
  writelen = 0;
  /** The callback that `_write` is given. */
  onwrite: Done;
  /** Writes that have completed at once and have the same callback. They share a tick. */
  afterWriteTickInfo: { count: number; callback: Done } | null = null;
  /** How many callbacks must run before `finish`. */
  pendingcb = 0;
  ending = false;
  ended = false;
  finalCalled = false;
  prefinished = false;
  finished = false;
  /** The callbacks of `end`. */
  onFinished: Done[] | null = null;
  /** `false` on a duplex stream that was made without this side. */
  writable: boolean | undefined = undefined;
  emitClose = true;
  autoDestroy = true;
  constructed = true;
  destroyed = false;
  closed = false;
  closeEmitted = false;
  errored: Error | null = null;
  errorEmitted = false;

  constructor(
    options: (StreamOptions<never> & { decodeStrings?: boolean }) | undefined,
    stream: Writable,
    isDuplex: boolean,
  ) {
    this.onwrite = (error) => onWritten(stream, error);
    applyOptions(this, options, isDuplex ? WRITABLE_KEYS : undefined);
    this.decodeStrings = options?.decodeStrings !== false;
  }

  get bufferedRequestCount(): number {
    return this.buffered.length;
  }

  getBuffer(): WriteRequest[] {
    return this.buffered.slice();
  }
}
