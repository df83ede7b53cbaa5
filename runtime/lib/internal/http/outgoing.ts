// `http.OutgoingMessage`: what a server's response and a client's request share.

import { Buffer } from "ingot:buffer";
import { classifyName, isFieldValue, lowerName } from "ingot:http";
import { callable } from "../callable.ts";
import type { Listener } from "../emitter.ts";
import { codedError, invalidArgType, methodNotImplemented } from "../errors.ts";
import type { Socket } from "../net/socket.ts";
import type { Chunk } from "../net/transport.ts";
import { alreadyFinished, cannotPipe, nullValues, streamDestroyed, writeAfterEnd } from "../streams/errors.ts";
import { Stream } from "../streams/legacy.ts";
import { type Done, getDefaultHighWaterMark } from "../streams/state.ts";
import { validateString } from "../validate.ts";
import {
  Field,
  type Fields,
  type FieldValue,
  headersSent,
  invalidCharacter,
  invalidToken,
  toFieldText,
  validateHeaderName,
} from "./fields.ts";
import { forEachField, storeHead } from "./head.ts";

type Encoding = BufferEncoding | undefined;

/** A chunk between two texts in Latin-1: the head or a chunk's size, and a line end or the trailers. */
interface Output {
  prefix: string;
  data: Chunk;
  encoding: Encoding;
  suffix: string;
  callback: Done | undefined;
}

export interface OutgoingOptions {
  highWaterMark?: number;
  rejectNonStandardBodyWrites?: boolean;
}

export interface Outgoing extends Stream {}
/** A plain class that lists all of its fields, as `Incoming` does. `OutgoingMessage` is the function that programs see. */
export class Outgoing {
  _events: Stream["_events"] = Object.create(null);
  _eventsCount = 0;
  _maxListeners: number | undefined = undefined;
  socket: Socket | null = null;
  /** What was written before the message had a socket. */
  outputData: Output[] = [];
  outputSize = 0;
  writable = true;
  destroyed = false;
  finished = false;
  chunkedEncoding = false;
  shouldKeepAlive = true;
  useChunkedEncodingByDefault = true;
  sendDate = false;
  strictContentLength = false;
  maxRequestsOnConnectionReached = false;
  /** Whether the connection ends after this message. */
  _last = false;
  _header: string | null = null;
  _headerSent = false;
  _hasBody = true;
  _contentLength: number | null = null;
  _trailer = "";
  _corks = 0;
  _closed = false;
  _keepAliveTimeout = 0;
  _maxRequestsPerSocket = 0;
  /** For each field: its name in lower case, its name as given, and its value. Searching beats hashing so few. */
  _fields: (string | FieldValue)[] | null = null;
  /** A bit for each of `Field` that must not be added by default. */
  _removedFields = 0;
  _highWaterMark: number | undefined;
  _rejectsBodyWrites: boolean;

  // Few messages change the rest, so their defaults are on the prototype.
  declare agent: unknown;
  declare _uniqueHeaders: Set<string> | null;
  declare _bodyLength: number;
  declare _needDrain: boolean;
  declare _errored: Error | null;

  constructor(options: OutgoingOptions | undefined) {
    this._highWaterMark = options?.highWaterMark;
    this._rejectsBodyWrites = !!options?.rejectNonStandardBodyWrites;
  }

  get errored(): Error | null {
    return this._errored;
  }

  get closed(): boolean {
    return this._closed;
  }

  get headersSent(): boolean {
    return !!this._header;
  }

  get connection(): Socket | null {
    return this.socket;
  }

  set connection(socket: Socket | null) {
    this.socket = socket;
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get writableFinished(): boolean {
    return this.finished && this.outputSize === 0 && (!this.socket || this.socket.writableLength === 0);
  }

  get writableObjectMode(): boolean {
    return false;
  }

  get writableLength(): number {
    return this.outputSize + (this.socket?.writableLength ?? 0);
  }

  get writableHighWaterMark(): number {
    return this.socket?.writableHighWaterMark ?? this._highWaterMark ?? getDefaultHighWaterMark();
  }

  get writableCorked(): number {
    return this._corks;
  }

  get writableNeedDrain(): boolean {
    return !this.destroyed && !this.finished && this._needDrain;
  }

  setHeader(name: string, value: FieldValue): this {
    if (this._header) throw headersSent("set");
    const key = lowerName(name);
    if (key === undefined) throw invalidToken("Header name", name);
    toFieldText(name, value);
    const fields = (this._fields ??= []);
    const at = positionOf(fields, key);
    if (at < 0) {
      fields.push(key, name, value);
    } else {
      fields[at + 1] = name;
      fields[at + 2] = value;
    }
    return this;
  }

  setHeaders(headers: Iterable<[string, FieldValue]> & { keys?: unknown; get?: unknown }): this {
    if (this._header) throw headersSent("set");
    if (!headers || Array.isArray(headers) || typeof headers.keys !== "function" || typeof headers.get !== "function") {
      throw invalidArgType("headers", ["Headers", "Map"], headers);
    }
    const cookies: FieldValue[] = [];
    for (const [name, value] of headers) {
      if (name === "set-cookie") cookies.push(value);
      else this.setHeader(name, value);
    }
    return cookies.length > 0 ? this.setHeader("set-cookie", cookies.flat() as string[]) : this;
  }

  appendHeader(name: string, value: FieldValue): this {
    if (this._header) throw headersSent("append");
    validateHeaderName(name);
    toFieldText(name, value);
    const at = find(this, name);
    if (at < 0) return this.setHeader(name, value);
    this._fields![at + 2] = [this._fields![at + 2], value].flat() as string[];
    return this;
  }

  getHeader(name: string): FieldValue | undefined {
    const at = find(this, name);
    return at < 0 ? undefined : this._fields![at + 2];
  }

  hasHeader(name: string): boolean {
    return find(this, name) >= 0;
  }

  getHeaderNames(): string[] {
    return (this._fields ?? []).filter((_, index) => index % 3 === 0) as string[];
  }

  getRawHeaderNames(): string[] {
    return (this._fields ?? []).filter((_, index) => index % 3 === 1) as string[];
  }

  getHeaders(): Record<string, FieldValue> {
    const [headers, fields] = [Object.create(null), this._fields ?? []];
    for (let index = 0; index < fields.length; index += 3) headers[fields[index] as string] = fields[index + 2];
    return headers;
  }

  removeHeader(name: string): void {
    const at = find(this, name);
    if (this._header) throw headersSent("remove");
    const kind = classifyName(name);
    if (kind === Field.DATE) this.sendDate = false;
    else if (kind > 0) this._removedFields |= 1 << kind;
    if (at >= 0) this._fields!.splice(at, 3);
  }

  addTrailers(fields: Fields): void {
    this._trailer = "";
    forEachField(fields, this, (message, name, value) => {
      validateHeaderName(name, "Trailer name");
      for (const text of [value].flat().map(String)) {
        if (!isFieldValue(text)) throw invalidCharacter("trailer content", name);
        message._trailer += `${name}: ${text}\r\n`;
      }
    });
  }

  _implicitHeader(): void {
    throw methodNotImplemented("_implicitHeader()");
  }

  _storeHeader(firstLine: string, fields?: Fields): void {
    // The peer answers an expectation before it gets the body.
    if (storeHead(this, firstLine, fields)) this._send("");
  }

  _send(data: Chunk, encoding?: Encoding, callback?: Done): boolean {
    return send(this, "", data, encoding, "", callback);
  }

  _writeRaw(data: Chunk, encoding?: Encoding, callback?: Done): boolean {
    return sendRaw(this, "", data, encoding, "", callback);
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    this._send("");
  }

  write(chunk: Chunk, encoding?: Encoding | Done | null, callback?: Done): boolean {
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    validateChunk(chunk);
    if (this.finished || this.destroyed)
      return refuse(this, this.finished ? writeAfterEnd() : streamDestroyed("write"), callback);
    if (!this._header) this._implicitHeader();
    if (!acceptsBody(this)) {
      if (callback) process.nextTick(callback);
      return true;
    }
    const { socket } = this;
    if (socket && !socket.writableCorked) {
      // The writes of one tick share a system call.
      socket.cork();
      process.nextTick(uncorkSocket, socket);
    }
    const hasRoom = sendBody(
      this,
      chunk,
      encoding || undefined,
      false,
      typeof callback === "function" ? callback : undefined,
    );
    if (!hasRoom) this._needDrain = true;
    return hasRoom;
  }

  end(chunk?: Chunk | Done | null, encoding?: Encoding | Done | null, callback?: Done): this {
    if (typeof chunk === "function") {
      callback = chunk;
      chunk = encoding = undefined;
    } else if (typeof encoding === "function") {
      callback = encoding;
      encoding = undefined;
    }
    if (chunk) validateChunk(chunk);
    if (this.finished) {
      if (chunk) refuse(this, writeAfterEnd(), callback);
      else if (typeof callback === "function" && this.writableFinished) callback(alreadyFinished("end"));
      else if (typeof callback === "function") this.on("finish", callback);
      return this;
    }
    const data = chunk || "";
    if (!this._header) {
      this._contentLength = Buffer.byteLength(data, encoding || undefined);
      this._implicitHeader();
    }
    if (typeof callback === "function") this.once("finish", callback);
    sendBody(this, chunk && acceptsBody(this) ? data : "", encoding || undefined, true, () => this._onSent());
    const { socket } = this;
    if (socket) for (let corks = socket.writableCorked; corks > 0; corks--) socket.uncork();
    if (this._corks > 0) this._corks = 0;
    this.finished = true;
    if (this.outputSize === 0 && socket && socket._httpMessage === this) this._finish();
    return this;
  }

  /** All has been handed to the socket. */
  _finish(): void {
    this.emit("prefinish");
  }

  /** All has been handed to the system. */
  _onSent(): void {
    if (!this.socket?._writableState?.errored) this.emit("finish");
  }

  /** Sends what has waited for the socket. */
  _flush(): void {
    const { socket, outputData } = this;
    if (!socket?.writable) return;
    for (let corks = this._corks; corks > 0 && !this.finished; corks--) socket.cork();
    let hasRoom = true;
    if (outputData.length > 0) {
      this.outputData = [];
      this.outputSize = 0;
      socket.cork();
      for (const { prefix, data, encoding, suffix, callback } of outputData)
        hasRoom = writeFramed(socket, prefix, data, encoding, suffix, callback);
      socket.uncork();
    }
    if (this.finished) this._finish();
    else if (hasRoom) this._onDrain();
  }

  _onDrain(): void {
    if (!this.writableNeedDrain) return;
    this._needDrain = false;
    this.emit("drain");
  }

  cork(): void {
    this._corks++;
    this.socket?.cork();
  }

  uncork(): void {
    if (this._corks === 0) return;
    this._corks--;
    this.socket?.uncork();
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (callback) this.on("timeout", callback);
    if (this.socket) this.socket.setTimeout(milliseconds);
    else this.once("socket", (socket: Socket) => socket.setTimeout(milliseconds));
    return this;
  }

  destroy(error?: Error | null): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this._errored = error ?? null;
    if (this.socket) this.socket.destroy(error);
    else this.once("socket", (socket: Socket) => socket.destroy(error));
    return this;
  }

  _emitClose(): void {
    if (this._closed) return;
    this.destroyed = this._closed = true;
    this.emit("close");
  }

  pipe<T>(destination: T): T {
    this.emit("error", cannotPipe());
    return destination;
  }

  [Symbol.for("nodejs.rejection")](error: Error): void {
    this.destroy(error);
  }
}
Object.setPrototypeOf(Outgoing.prototype, Stream.prototype);
Object.assign(Outgoing.prototype, { _uniqueHeaders: null, _bodyLength: 0, _needDrain: false, _errored: null });

function positionOf(fields: unknown[], key: string | undefined): number {
  for (let index = 0; index < fields.length; index += 3) if (fields[index] === key) return index;
  return -1;
}

function find(message: Outgoing, name: string): number {
  validateString(name, "name");
  return message._fields ? positionOf(message._fields, lowerName(name)) : -1;
}

function uncorkSocket(socket: Socket): void {
  socket.uncork();
}

function validateChunk(chunk: unknown): void {
  if (typeof chunk === "string" || chunk instanceof Uint8Array) return;
  throw chunk === null ? nullValues() : invalidArgType("chunk", ["string", "Buffer", "Uint8Array"], chunk);
}

function acceptsBody(message: Outgoing): boolean {
  if (message._hasBody || !message._rejectsBodyWrites) return message._hasBody;
  throw codedError(
    Error,
    "ERR_HTTP_BODY_NOT_ALLOWED",
    "Adding content for this request method or response status is not allowed.",
  );
}

function refuse(message: Outgoing, error: Error, callback: Done | undefined): false {
  const wasDestroyed = message.destroyed;
  process.nextTick(() => {
    if (typeof callback === "function") callback(error);
    if (!wasDestroyed && !message._closed) message.emit("error", error);
  });
  return false;
}

function checkLength(message: Outgoing, length: number, isLast: boolean): void {
  const [total, promised] = [message._bodyLength + length, message._contentLength];
  if (
    promised !== null &&
    message._hasBody &&
    !message.chunkedEncoding &&
    (isLast ? total !== promised : total > promised)
  ) {
    const text = `Response body's content-length of ${total} byte(s) does not match the content-length of ${promised} byte(s) set in header`;
    throw codedError(Error, "ERR_HTTP_CONTENT_LENGTH_MISMATCH", text);
  }
  message._bodyLength = total;
}

function sendBody(
  message: Outgoing,
  chunk: Chunk,
  encoding: Encoding,
  isLast: boolean,
  callback: Done | undefined,
): boolean {
  if (message.strictContentLength) checkLength(message, Buffer.byteLength(chunk, encoding), isLast);
  if (!message.chunkedEncoding || !message._hasBody) return send(message, "", chunk, encoding, "", callback);
  // The size must be exact, and the length of malformed base64 or hex is known only once it is decoded.
  if (typeof chunk === "string" && encoding !== undefined && encoding !== "utf8") chunk = Buffer.from(chunk, encoding);
  const size = Buffer.byteLength(chunk);
  const ending = !isLast ? "" : message._trailer === "" ? "0\r\n\r\n" : `0\r\n${message._trailer}\r\n`;
  if (size === 0) return send(message, "", "", undefined, ending, callback);
  return send(message, `${size.toString(16)}\r\n`, chunk, encoding, `\r\n${ending}`, callback);
}

function send(
  message: Outgoing,
  prefix: string,
  data: Chunk,
  encoding: Encoding,
  suffix: string,
  callback: Done | undefined,
): boolean {
  if (!message._headerSent && message._header !== null) {
    message._headerSent = true;
    prefix = message._header + prefix;
  }
  return sendRaw(message, prefix, data, encoding, suffix, callback);
}

function sendRaw(
  message: Outgoing,
  prefix: string,
  data: Chunk,
  encoding: Encoding,
  suffix: string,
  callback: Done | undefined,
): boolean {
  const { socket } = message;
  if (socket && socket._httpMessage === message && socket.writable && message.outputData.length === 0) {
    return (
      socket._writeFramed?.(prefix, data, encoding, suffix, callback) ||
      writeFramed(socket, prefix, data, encoding, suffix, callback)
    );
  }
  if (socket?.destroyed) return false;
  message.outputData.push({ prefix, data, encoding, suffix, callback });
  message.outputSize += prefix.length + data.length + suffix.length;
  return message.outputSize < message.writableHighWaterMark;
}

function writeFramed(
  socket: Socket,
  prefix: string,
  data: Chunk,
  encoding: Encoding,
  suffix: string,
  callback: Done | undefined,
): boolean {
  socket.cork();
  if (prefix !== "") socket.write(prefix, "latin1");
  let hasRoom = socket.write(data, encoding, suffix === "" ? callback : undefined);
  if (suffix !== "") hasRoom = socket.write(suffix, "latin1", callback);
  socket.uncork();
  return hasRoom;
}

export function toUniqueHeaders(names: unknown): Set<string> | null {
  return Array.isArray(names) ? new Set(names.map((name) => name.toLowerCase())) : null;
}

export type OutgoingMessage = Outgoing;

export const OutgoingMessage = callable(Outgoing, function OutgoingMessage(options?: OutgoingOptions) {
  Object.assign(this, new Outgoing(options));
});
