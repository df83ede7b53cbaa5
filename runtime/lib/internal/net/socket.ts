// `net.Socket`.

import { Buffer } from "ingot:buffer";
import { type Address, now } from "ingot:net";
import { callable } from "../callable.ts";
import type { Listener } from "../emitter.ts";
import { codedError, missingArgs } from "../errors.ts";
import { Duplex, type DuplexOptions } from "../streams/duplex.ts";
import type { Done } from "../streams/state.ts";
import type { WriteRequest } from "../streams/writable-state.ts";
import { errnoError } from "../system-errors.ts";
import { validateFunction, validateInt32, validateNumber } from "../validate.ts";
import { normalizeArguments } from "./addresses.ts";
import { type ConnectOptions, startConnecting } from "./connect.ts";
import { type Chunk, Descriptor, Origin, type Owner, type Pieces, type Transport } from "./transport.ts";

export interface SocketOptions extends DuplexOptions {
  fd?: number;
  /** Makes the transport of a socket that is connected already. */
  createTransport?: (owner: Owner) => Transport;
  blockList?: ConnectOptions["blockList"];
  manualStart?: boolean;
  pauseOnCreate?: boolean;
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  onread?: { buffer: Uint8Array | (() => Uint8Array); callback(count: number, buffer: Uint8Array): unknown };
}

/** Takes the bytes in place while `listener` is the socket's only one for `data`, which saves copying them. */
export interface Consumer {
  listener: Listener;
  consume(bytes: Buffer, count: number): void;
}

/** What few reads and writes touch. */
class Details {
  isReferenced = true;
  noDelay = false;
  keepAlive = false;
  keepAliveSeconds = 0;
  peer: Address | undefined = undefined;
  /** By transports that have been closed. */
  bytesWritten = 0;
  onread: SocketOptions["onread"] = undefined;
  blockList: ConnectOptions["blockList"] = undefined;
}

const MAX_DELAY = 2 ** 31 - 1;
const ECANCELED = -125;
const plainWrite = Duplex.prototype.write;

function encodingOf(name: string): string | undefined {
  return name === "buffer" ? undefined : name;
}

export class Connection extends Duplex implements Owner {
  declare connecting: boolean;
  declare bytesRead: number;
  declare timeout: number | undefined;
  declare server: unknown;
  declare _server: { _forget(): void } | null;
  declare _host: string | null;
  declare _handle: Transport | null;
  declare _consumer: Consumer | null;
  declare _isReading: boolean;
  /** The callback of the write that the transport has not finished. */
  declare _pendingWrite: Done | null;
  declare _lastActivity: number;
  /** Activity does not move the timer. When it fires, it finds out whether it is early. */
  declare _timer: Timeout | null;
  declare _timerDue: number;
  declare _details: Details;
  declare _httpMessage: unknown;
  declare parser: unknown;

  get pending(): boolean {
    return this._handle === null || this.connecting;
  }

  get _connecting(): boolean {
    return this.connecting;
  }

  get readyState(): string {
    if (this.connecting) return "opening";
    return this.readable ? (this.writable ? "open" : "readOnly") : this.writable ? "writeOnly" : "closed";
  }

  get bufferSize(): number | undefined {
    return this._handle === null ? undefined : this.writableLength;
  }

  get bytesWritten(): number | undefined {
    if (this._details === undefined) return undefined;
    const waiting = this._writableState.buffered.reduce(
      (sum, { chunk, encoding }) => sum + Buffer.byteLength(chunk, encoding),
      0,
    );
    return this._details.bytesWritten + (this._handle?.bytesWritten() ?? 0) + waiting;
  }

  get remoteAddress(): string | undefined {
    return this._getpeername()?.address;
  }

  get remoteFamily(): string | undefined {
    return this._getpeername()?.family;
  }

  get remotePort(): number | undefined {
    return this._getpeername()?.port;
  }

  get localAddress(): string | undefined {
    return this.address().address;
  }

  get localFamily(): string | undefined {
    return this.address().family;
  }

  get localPort(): number | undefined {
    return this.address().port;
  }

  _getpeername(): Address | undefined {
    return this._details && (this._details.peer ??= this.connecting ? undefined : this._handle?.address(true));
  }

  address(): Partial<Address> {
    return this._handle?.address(false) ?? {};
  }

  connect(...args: unknown[]): this {
    const [options, callback] = normalizeArguments<ConnectOptions>(args);
    if (options.port === undefined && (options.path === undefined || options.path === null))
      throw missingArgs(["options", "port", "path"]);
    if (callback !== null) this.once("connect", callback);
    if (this.destroyed) this._undestroy();
    this._details.peer = undefined;
    this.connecting = true;
    this._noteActivity();
    startConnecting(this, { blockList: this._details.blockList, ...options });
    return this;
  }

  _adopt(transport: Transport): void {
    const { isReferenced, noDelay, keepAlive, keepAliveSeconds } = this._details;
    this._handle = transport;
    this._isReading = false;
    if (!isReferenced) transport.setReferenced(false);
    if (noDelay) transport.setNoDelay(true);
    if (keepAlive) transport.setKeepAlive(true, keepAliveSeconds);
  }

  _onConnected(): void {
    this.connecting = false;
    this._noteActivity();
    if (this._readableState.reading) this._startReading();
    this.emit("connect");
    this.emit("ready");
    if (!this.isPaused()) this.read(0);
  }

  _startReading(): void {
    if (this._isReading || this._handle === null || this.connecting) return;
    this._isReading = true;
    this._handle.setReading(true);
  }

  _stopReading(): void {
    if (!this._isReading) return;
    this._isReading = this._readableState.reading = false;
    this._handle?.setReading(false);
  }

  _read(): void {
    this._startReading();
  }

  pause(): this {
    if (this._details?.onread !== undefined) this._stopReading();
    return super.pause();
  }

  _onBytes(bytes: Buffer, count: number): void {
    this.bytesRead += count;
    this._noteActivity();
    const consumer = this._consumer;
    const state = this._readableState;
    if (consumer !== null && state.flowing && state.length === 0 && this._events.data === consumer.listener) {
      consumer.consume(bytes, count);
    } else if (this._details.onread !== undefined) {
      deliverInto(this, bytes.subarray(0, count));
    } else {
      const chunk = Buffer.allocUnsafe(count);
      bytes.copy(chunk, 0, 0, count);
      if (!this.push(chunk)) this._stopReading();
    }
  }

  _onInputEnd(status: number): void {
    this._isReading = false;
    if (status < 0) return void this.destroy(errnoError(status, "read"));
    if (!this.allowHalfOpen && this.write === plainWrite) this.write = writeAfterPeerEnded;
    this.push(null);
    this.read(0);
  }

  _write(chunk: Chunk, encoding: string, done: Done): void {
    this._writePieces([chunk, encodingOf(encoding)], done);
  }

  _writev(requests: WriteRequest[], done: Done): void {
    const pieces: Pieces = [];
    for (const { chunk, encoding } of requests) pieces.push(chunk, encodingOf(encoding));
    this._writePieces(pieces, done);
  }

  _writePieces(pieces: Pieces, done: Done): void {
    if (this.connecting) return afterConnecting(this, done, () => this._writePieces(pieces, done));
    if (this._handle === null) return done(codedError(Error, "ERR_SOCKET_CLOSED", "Socket is closed"));
    this._noteActivity();
    const status = this._handle.write(pieces);
    if (status > 0) this._pendingWrite = done;
    else done(status === 0 ? null : errnoError(status, "write"));
  }

  /** Sends a small message without the stream's queue if nothing waits there. If it declines, it has done nothing. */
  _writeFramed(
    prefix: string,
    chunk: Chunk,
    encoding: string | undefined,
    suffix: string,
    done: Done | undefined,
  ): boolean {
    const state = this._writableState;
    const handle = this._handle;
    if (handle === null || state.length > 0 || state.writing || state.corked > 0 || this.connecting) return false;
    if (chunk.length >= state.highWaterMark || this.write !== plainWrite) return false;
    this._noteActivity();
    const status = handle.writeFramed(prefix, chunk, encoding, suffix);
    if (status < 0) this.destroy(errnoError(status, "write"));
    // An empty write ends when the transport has sent the rest.
    else if (status > 0) this.write("", "latin1", done);
    else if (done !== undefined) process.nextTick(done);
    return true;
  }

  _onDrained(status: number): void {
    const done = this._pendingWrite;
    this._pendingWrite = null;
    this._noteActivity();
    done?.(status === 0 ? null : errnoError(status, "write"));
  }

  _final(done: Done): void {
    if (this.connecting) afterConnecting(this, done, () => this._final(done));
    else if (this._handle === null) done();
    else this._handle.shutdown(done);
  }

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", () => this.destroy());
  }

  resetAndDestroy(): this {
    if (this.connecting) return this.once("connect", () => this.resetAndDestroy());
    if (this._handle === null) return this.destroy(codedError(Error, "ERR_SOCKET_CLOSED", "Socket is closed"));
    this._handle.resetOnClose();
    return this.destroy();
  }

  _destroy(error: Error | null, done: Done): void {
    const handle = this._handle;
    const announce = () => {
      if (this._pendingWrite !== null) this._onDrained(ECANCELED);
      this.emit("close", error !== null);
    };
    clearTimeout(this._timer);
    this._timer = this._handle = null;
    this.connecting = this._isReading = false;
    this._details.bytesWritten += handle?.bytesWritten() ?? 0;
    handle?.close(announce);
    done(error);
    if (handle === null) process.nextTick(announce);
    this._server?._forget();
    this._server = null;
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (this.destroyed) return this;
    validateNumber(milliseconds, "msecs", 0, Number.MAX_VALUE);
    if (callback !== undefined) validateFunction(callback, "callback");
    this._setIdleLimit(milliseconds);
    if (callback !== undefined) this[milliseconds === 0 ? "removeListener" : "once"]("timeout", callback);
    return this;
  }

  _setIdleLimit(milliseconds: number): void {
    this.timeout = milliseconds;
    this._noteActivity();
  }

  _noteActivity(): void {
    const { timeout } = this;
    if (!timeout) return;
    this._lastActivity = now();
    if (this._timer === null || this._timerDue > this._lastActivity + timeout + 1) startTimer(this, timeout);
  }

  _onTimeout(): void {
    this.emit("timeout");
  }

  setNoDelay(isOn: unknown = true): this {
    if (this._details.noDelay !== !!isOn) this._handle?.setNoDelay(!!isOn);
    this._details.noDelay = !!isOn;
    return this;
  }

  setKeepAlive(isOn?: unknown, initialDelay = 0): this {
    const details = this._details;
    const seconds = ~~(initialDelay / 1000);
    if (details.keepAlive !== !!isOn || details.keepAliveSeconds !== seconds)
      this._handle?.setKeepAlive(!!isOn, seconds);
    details.keepAlive = !!isOn;
    details.keepAliveSeconds = seconds;
    return this;
  }

  ref(): this {
    this._details.isReferenced = true;
    this._handle?.setReferenced(true);
    return this;
  }

  unref(): this {
    this._details.isReferenced = false;
    this._handle?.setReferenced(false);
    return this;
  }
}

/** The program has not ended the socket, so it is told who has. */
function writeAfterPeerEnded(this: Connection, ...args: Parameters<Duplex["write"]>): boolean {
  if (!this.writableEnded) return plainWrite.apply(this, args);
  const error = Object.assign(new Error("This socket has been ended by the other party"), { code: "EPIPE" });
  const done = args.slice(1).find((argument) => typeof argument === "function");
  if (done !== undefined) process.nextTick(done, error);
  this.destroy(error);
  return false;
}

function startTimer(socket: Connection, delay: number): void {
  if (socket.destroyed) return;
  clearTimeout(socket._timer);
  socket._timerDue = now() + delay;
  socket._timer = setTimeout(checkIdleness, Math.min(Math.ceil(delay), MAX_DELAY), socket).unref();
}

function checkIdleness(socket: Connection): void {
  socket._timer = null;
  if (!socket.timeout) return;
  const left = socket._lastActivity + socket.timeout - now();
  // A timer counts whole milliseconds.
  if (left > 1) startTimer(socket, left);
  else socket._onTimeout();
}

function afterConnecting(socket: Connection, done: Done, proceed: () => void): void {
  const giveUp = () =>
    done(
      codedError(Error, "ERR_SOCKET_CLOSED_BEFORE_CONNECTION", "Socket closed before the connection was established"),
    );
  socket.once("close", giveUp).once("connect", () => {
    socket.off("close", giveUp);
    proceed();
  });
}

/** The `onread` option: the program's own buffer receives the bytes. */
function deliverInto(socket: Connection, bytes: Buffer): void {
  const { buffer, callback } = socket._details.onread!;
  while (bytes.length > 0 && !socket.destroyed) {
    const target = typeof buffer === "function" ? buffer() : buffer;
    const count = bytes.copy(target);
    bytes = bytes.subarray(count);
    if (callback.call(socket, count, target) === false) socket.pause();
  }
}

export type Socket = Connection;

export const Socket = callable(Connection, function Socket(given?: SocketOptions | number) {
  if (!(this instanceof Connection)) return Reflect.construct(Socket, [given]);
  const options = typeof given === "number" ? { fd: given } : (given ?? {});
  const { fd, createTransport } = options;
  const allowHalfOpen = !!options.allowHalfOpen;
  Duplex.call(this, {
    ...options,
    allowHalfOpen,
    objectMode: false,
    encoding: undefined,
    emitClose: false,
    autoDestroy: true,
    decodeStrings: false,
  });
  this.connecting = false;
  this.bytesRead = 0;
  this.timeout = undefined;
  this.server = null;
  this._server = null;
  this._host = null;
  this._handle = null;
  this._consumer = null;
  this._isReading = false;
  this._pendingWrite = null;
  this._lastActivity = 0;
  this._timer = null;
  this._timerDue = 0;
  this._details = new Details();
  this._httpMessage = null;
  this.parser = null;
  this._details.onread = options.onread;
  this._details.blockList = options.blockList;
  this.setNoDelay(!!options.noDelay).setKeepAlive(options.keepAlive, Math.max(options.keepAliveInitialDelay ?? 0, 0));

  if (createTransport !== undefined) {
    this._adopt(createTransport(this));
  } else if (fd !== undefined) {
    validateInt32(fd, "fd", 0);
    const descriptor = new Descriptor(fd, Origin.FOREIGN, this);
    if (descriptor.status < 0) throw errnoError(descriptor.status, "open");
    this._adopt(descriptor);
  }
  if (this._handle === null || options.readable === false) return;
  if (options.pauseOnCreate) this.readableFlowing = false;
  else if (!options.manualStart) this.read(0);
});

/** A socket for a descriptor that this process has made. */
export function socketOf(fd: number, options: SocketOptions = {}): Socket {
  return new Socket({ ...options, createTransport: (owner) => new Descriptor(fd, Origin.CONNECTED, owner) });
}

/** `net.connect`. */
export function connect(...args: unknown[]): Socket {
  const normalized = normalizeArguments<ConnectOptions & SocketOptions>(args);
  const socket = new Socket(normalized[0]);
  if (normalized[0].timeout) socket.setTimeout(normalized[0].timeout);
  return socket.connect(normalized);
}
