// `http.IncomingMessage`.

import { Buffer } from "ingot:buffer";
import { foldFields } from "ingot:http";
import { callable } from "../callable.ts";
import type { Listener } from "../emitter.ts";
import type { Socket } from "../net/socket.ts";
import { ReadableState } from "../streams/readable-state.ts";
import { Readable } from "../streams/readable.ts";
import type { Done } from "../streams/state.ts";
import type { OutgoingMessage } from "./outgoing.ts";
import { Head } from "./reader.ts";

type Folded = Record<string, string | string[] | undefined>;
type Distinct = Record<string, string[]>;

const NO_FIELDS: string[] = [];
/** So many fields of a message are kept, unless `maxHeadersCount` says otherwise. */
const DEFAULT_MAX_FIELDS = 1000;

function distinct(raw: string[]): Distinct {
  const fields: Distinct = Object.create(null);
  for (let index = 0; index < raw.length; index += 2) (fields[raw[index].toLowerCase()] ??= []).push(raw[index + 1]);
  return fields;
}

export interface Incoming extends Readable {}
/**
 * A plain class that lists all of its fields, those of its bases too, so that each message is made in one step and in
 * a shape that the compiler knows. `IncomingMessage` is the function that programs see.
 */
export class Incoming {
  _events: Readable["_events"] = Object.create(null);
  _eventsCount = 0;
  _maxListeners: number | undefined = undefined;
  _readableState = new ReadableState(undefined, undefined, false);
  socket: Socket;
  client: Socket;
  httpVersionMajor: number | null = null;
  httpVersionMinor: number | null = null;
  httpVersion: string | null = null;
  complete = false;
  rawHeaders: string[] = [];
  rawTrailers: string[] = [];
  joinDuplicateHeaders = false;
  aborted = false;
  upgrade: boolean | null = null;
  url = "";
  method: string | null = null;
  statusCode: number | null = null;
  statusMessage: string | null = null;
  _consuming = false;
  _dumped = false;
  _folded: Folded | undefined = undefined;
  /** The request that a client's response answers. */
  declare req: OutgoingMessage | undefined;
  declare _foldedTrailers: Folded | undefined;
  declare _distinct: Distinct | undefined;
  declare _abortController: AbortController | undefined;

  constructor(socket: Socket) {
    this.socket = socket;
    this.client = socket;
    const limit = socket?._readableState?.highWaterMark;
    if (limit !== undefined) this._readableState.highWaterMark = limit;
  }

  get connection(): Socket {
    return this.socket;
  }

  set connection(socket: Socket) {
    this.socket = socket;
  }

  get headers(): Folded {
    return (this._folded ??= foldFields(this.rawHeaders ?? NO_FIELDS, this.joinDuplicateHeaders));
  }

  set headers(fields: Folded) {
    this._folded = fields;
  }

  get headersDistinct(): Distinct {
    return (this._distinct ??= distinct(this.rawHeaders));
  }

  set headersDistinct(fields: Distinct) {
    this._distinct = fields;
  }

  get trailers(): Folded {
    return this._foldedTrailers ?? foldFields(this.rawTrailers ?? NO_FIELDS, this.joinDuplicateHeaders);
  }

  set trailers(fields: Folded) {
    this._foldedTrailers = fields;
  }

  get trailersDistinct(): Distinct {
    return distinct(this.rawTrailers);
  }

  /** Aborted when the message is cut short, or its connection closes before the exchange is over. */
  get signal(): AbortSignal {
    this._abortController ??= new AbortController();
    if (this.aborted) this._abortController.abort();
    return this._abortController.signal;
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (callback) this.on("timeout", callback);
    this.socket.setTimeout(milliseconds);
    return this;
  }

  _read(): void {
    this._consuming = true;
    if (!this.complete) resumeSocket(this.socket);
  }

  _destroy(error: Error | null, done: Done): void {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this._abortController?.abort();
      this.emit("aborted");
    }
    // Programs that predate errors on this stream must not crash.
    const shown = this.listenerCount("error") > 0 ? error : null;
    const { socket } = this;
    if (!this.aborted || !socket || socket.destroyed) return process.nextTick(done, shown);
    socket.once("close", () => done(shown)).destroy(error);
  }

  _setHead(
    flags: number,
    fields: string[],
    maxFields: number | null | undefined,
    joinsDuplicates: boolean | undefined,
  ): void {
    const isModern = (flags & Head.VERSION_1_1) !== 0;
    const limit = 2 * (maxFields ?? DEFAULT_MAX_FIELDS);
    if (limit > 0 && fields.length > limit) fields.length = limit;
    this.httpVersionMajor = 1;
    this.httpVersionMinor = isModern ? 1 : 0;
    this.httpVersion = isModern ? "1.1" : "1.0";
    this.rawHeaders = fields;
    this.joinDuplicateHeaders = joinsDuplicates === true;
    this.upgrade = (flags & Head.UPGRADE) !== 0;
  }

  _addBody(bytes: Buffer, start: number, end: number): void {
    if (this._dumped) return;
    const chunk = Buffer.allocUnsafe(end - start);
    bytes.copy(chunk, 0, start, end);
    if (!this.push(chunk)) this.socket?.pause();
  }

  _endBody(): void {
    const state = this._readableState;
    this.complete = true;
    if (isUntouched(this)) state.ended = true;
    else this.push(null);
    resumeSocket(this.socket);
  }

  /** Discards a body that nobody has asked for. */
  _dump(): void {
    if (this._dumped) return;
    this._dumped = true;
    const state = this._readableState;
    if (state.ended && isUntouched(this)) {
      // Nobody could see the events of this end, which take three ticks.
      state.endEmitted = state.destroyed = state.closed = state.closeEmitted = true;
    } else {
      this.removeAllListeners("data");
      this.resume();
    }
  }
}
Object.setPrototypeOf(Incoming.prototype, Readable.prototype);

function isUntouched(message: Incoming): boolean {
  const state = message._readableState;
  return (
    message._eventsCount === 0 && state.flowing === null && state.length === 0 && !state.reading && !state.destroyed
  );
}

/** Reads on, unless a server has paused the connection until its responses have gone out. */
function resumeSocket(socket: Socket | null): void {
  const isHeld = (socket?.parser as { isHeld?: boolean } | null | undefined)?.isHeld;
  if (socket?._readableState?.flowing === false && !isHeld) socket.resume();
}

export type IncomingMessage = Incoming;

export const IncomingMessage = callable(Incoming, function IncomingMessage(socket: Socket) {
  Object.assign(this, new Incoming(socket));
});
