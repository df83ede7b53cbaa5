// The state of a stream's readable side. Packages read its fields, so they have Node's names.

import { Buffer } from "ingot:buffer";
import { StringDecoder } from "../../string_decoder.ts";
import { applyOptions } from "./state.ts";
import type { Chunk, SideState, StreamOptions } from "./state.ts";
import type { AnyStream } from "./status.ts";

const READABLE_KEYS = { objectMode: "readableObjectMode", highWaterMark: "readableHighWaterMark" } as const;

export class ReadableState implements SideState {
  objectMode = false;
  highWaterMark = 0;
  buffer: Chunk[] = [];
  /** What `buffer` holds, in bytes, characters or objects. */
  length = 0;
  pipes: AnyStream[] = [];
  /** `null` while nothing consumes the stream. */
  flowing: boolean | null = null;
  paused = false;
  ended = false;
  endEmitted = false;
  /** Whether `_read` has been called and has not pushed yet. */
  reading = false;
  /** Whether a push comes from inside `_read`, or before the first. Its events are then put off. */
  sync = true;
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  resumeScheduled = false;
  readingMore = false;
  dataEmitted = false;
  /** The destinations that have asked for a pause. */
  awaitDrainWriters: AnyStream[] | null = null;
  defaultEncoding: BufferEncoding = "utf8";
  decoder: StringDecoder | null = null;
  encoding: BufferEncoding | null = null;
  /** `false` on a duplex stream that was made without this side. */
  readable: boolean | undefined = undefined;
  emitClose = true;
  autoDestroy = true;
  constructed = true;
  destroyed = false;
  closed = false;
  closeEmitted = false;
  errored: Error | null = null;
  errorEmitted = false;

  constructor(
    options: (StreamOptions<never> & { encoding?: BufferEncoding }) | undefined,
    _stream: unknown,
    isDuplex: boolean,
  ) {
    applyOptions(this, options, isDuplex ? READABLE_KEYS : undefined);
    if (options?.encoding) this.decodeAs(options.encoding);
  }

  get pipesCount(): number {
    return this.pipes.length;
  }

  decodeAs(encoding: BufferEncoding): void {
    const decoder = (this.decoder = new StringDecoder(encoding));
    this.encoding = decoder.encoding;
    if (this.length === 0) return;
    const text = this.buffer.map((chunk) => decoder.write(chunk)).join("");
    this.buffer = text === "" ? [] : [text];
    this.length = text.length;
  }

  /** How much a read of `size` gets now. `NaN` asks for no particular amount. */
  available(size: number): number {
    if (size <= 0 || (this.length === 0 && this.ended)) return 0;
    if (this.objectMode) return 1;
    if (size !== size)
      return this.length > 0 && (this.flowing || this.decoder === null) ? this.buffer[0].length : this.length;
    return size <= this.length ? size : this.ended ? this.length : 0;
  }

  /** Removes `size` units, which are there, from the front. */
  take(size: number): Chunk {
    const { buffer } = this;
    this.length -= size;
    if (this.objectMode || buffer[0].length === size) return buffer.shift();
    const parts: Chunk[] = [];
    for (let missing = size; missing > 0; missing -= parts[parts.length - 1].length) {
      const first = buffer[0];
      parts.push(first.length <= missing ? buffer.shift() : first.slice(0, missing));
      if (first.length > missing) buffer[0] = first.slice(missing);
    }
    return parts.length === 1 ? parts[0] : this.decoder ? parts.join("") : Buffer.concat(parts, size);
  }
}
