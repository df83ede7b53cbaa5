// `fs.ReadStream` and `fs.WriteStream`. They work through the module object, so that packages can patch it.

import type { Path } from "ingot:fs";
import { callable } from "../callable.ts";
import { type Callback, codedError, invalidArgType, outOfRange } from "../errors.ts";
import { finished } from "../streams/finished.ts";
import { Readable } from "../streams/readable.ts";
import { Writable } from "../streams/writable.ts";
import { validateInteger } from "../validate.ts";
import { toDescriptor, toOptions, toPath } from "./arguments.ts";
import type { FileHandle } from "./handle.ts";

type Transferred = (error: Error | null, count: number) => void;

interface FileSystem {
  open(path: unknown, flags: unknown, mode: unknown, callback: (error: Error | null, fd: number) => void): void;
  close(fd: number, callback: Callback): void;
  fsync(fd: number, callback: Callback): void;
  read(
    fd: number,
    buffer: Uint8Array,
    offset: number,
    length: number,
    position: number | undefined,
    callback: Transferred,
  ): void;
  write(
    fd: number,
    buffer: Uint8Array,
    offset: number,
    length: number,
    position: number | undefined,
    callback: Transferred,
  ): void;
}

export interface StreamOptions {
  fd?: number | FileHandle | null;
  fs?: FileSystem;
  flags?: string | number;
  mode?: number;
  start?: number;
  end?: number;
  autoClose?: boolean;
  flush?: boolean;
  encoding?: string;
}

const file = Symbol("file");

/** What both streams have. */
interface Common {
  fd: number | null;
  path?: Path;
  flags?: string | number;
  mode?: number;
  start: number | undefined;
  pos: number | undefined;
  flush?: boolean;
  [file]: {
    system: FileSystem;
    handle: FileHandle | undefined;
    isBusy: boolean;
    /** A destruction that waits for the read or write under way. */
    whenIdle: (() => void) | undefined;
  };
  /** Packages such as graceful-fs add this method. It emits `open`. */
  open?(): void;
}

type FileStream = Common & (Readable | Writable);

function prepare(stream: FileStream, path: unknown, options: StreamOptions, defaultFlags: string): void {
  const { fd, start } = options;
  const handle = typeof fd === "object" && fd !== null ? fd : undefined;
  if (fd === undefined || fd === null) {
    stream.fd = null;
    stream.path = toPath(path);
    stream.flags = options.flags ?? defaultFlags;
    stream.mode = options.mode ?? 0o666;
  } else if (typeof fd === "number" || typeof handle?.close === "function") {
    stream.fd = toDescriptor(handle?.fd ?? fd);
    handle?.on("close", () => stream.destroy());
  } else {
    throw invalidArgType("options.fd", ["number", "FileHandle"], fd);
  }
  if (start !== undefined) validateInteger(start, "start", 0);
  stream.start = stream.pos = start;
  stream[file] = { system: options.fs ?? require<FileSystem>("node:fs"), handle, isBusy: false, whenIdle: undefined };
}

function open(stream: FileStream, callback: Callback): void {
  if (stream.fd !== null) return callback();
  if (typeof stream.open === "function") {
    stream.prependOnceListener("open", () => callback());
    // A failure destroys the stream, which waits for this callback.
    const destroy = stream.destroy;
    stream.destroy = function (this: FileStream, error?: Error | null) {
      stream.destroy = destroy;
      if (error && stream.fd === null) callback(error);
      else Reflect.apply(destroy, this, arguments);
      return this;
    } as never;
    return stream.open();
  }
  stream[file].system.open(stream.path, stream.flags, stream.mode, (error, fd) => {
    if (error) return callback(error);
    stream.fd = fd;
    callback();
    stream.emit("open", fd);
    stream.emit("ready");
  });
}

function close(stream: FileStream, error: Error | null, callback: Callback): void {
  const { fd, [file]: state } = stream;
  if (state.isBusy) return void (state.whenIdle = () => close(stream, error, callback));
  if (fd === null) return callback(error);
  stream.fd = null;
  const release = (earlier?: Error | null) => {
    const finish = (failure?: Error | null) => callback(failure ?? earlier ?? error);
    if (state.handle === undefined) state.system.close(fd, finish);
    else state.handle.close().then(() => finish(), finish);
  };
  if (stream.flush) state.system.fsync(fd, release);
  else release();
}

/** Keeps the file open until the returned function has been called. */
function transfer(stream: FileStream, then: Transferred): Transferred {
  const state = stream[file];
  state.isBusy = true;
  return (error, count) => {
    state.isBusy = false;
    if (!error && stream.pos !== undefined) stream.pos += count;
    state.whenIdle?.();
    then(error, count);
  };
}

interface FileReader extends Common {}
class FileReader extends Readable {
  /** The last position to read, under the name that other streams give to a method. */
  declare end: number & (() => unknown);
  declare bytesRead: number;

  get pending(): boolean {
    return this.fd === null;
  }

  get autoClose(): boolean {
    return this._readableState.autoDestroy;
  }

  set autoClose(value: boolean) {
    this._readableState.autoDestroy = value;
  }

  _construct(callback: Callback): void {
    open(this, callback);
  }

  _read(wanted: number): void {
    const length = Math.min(wanted, this.end - (this.pos ?? this.bytesRead) + 1);
    if (length <= 0) return void this.push(null);
    const buffer = Buffer.allocUnsafeSlow(length);
    const receive = transfer(this, (error, count) => {
      if (this.destroyed) return;
      if (error) return void (this.autoClose ? this.destroy(error) : this.emit("error", error));
      this.bytesRead += count;
      this.push(count === 0 ? null : count === length ? buffer : Buffer.from(buffer.subarray(0, count)));
    });
    this[file].system.read(this.fd!, buffer, 0, length, this.pos, receive);
  }

  _destroy(error: Error | null, callback: Callback): void {
    close(this, error, callback);
  }

  close(callback?: Callback): void {
    if (typeof callback === "function") finished(this, callback);
    this.destroy();
  }
}

export const ReadStream = callable(FileReader, function ReadStream(path: unknown, given?: StreamOptions | string) {
  if (!(this instanceof FileReader)) return Reflect.construct(ReadStream, [path, given]);
  const options = toOptions(given) as StreamOptions;
  prepare(this, path, options, "r");
  const { start = 0, end = Infinity } = options;
  if (end !== Infinity) validateInteger(end, "end", 0);
  if (start > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
  this.end = end as FileReader["end"];
  this.bytesRead = 0;
  Readable.call(this, { highWaterMark: 65536, ...options, autoDestroy: options.autoClose ?? true });
});

interface FileWriter extends Common {}
class FileWriter extends Writable {
  declare bytesWritten: number;

  get pending(): boolean {
    return this.fd === null;
  }

  get autoClose(): boolean {
    return this._writableState.autoDestroy;
  }

  set autoClose(value: boolean) {
    this._writableState.autoDestroy = value;
  }

  _construct(callback: Callback): void {
    open(this, callback);
  }

  _write(chunk: Uint8Array, encoding: string, callback: Callback): void {
    const sent = transfer(this, (error, count) => {
      if (error) return callback(error);
      if (this.destroyed)
        return callback(codedError(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed"));
      this.bytesWritten += count;
      if (count < chunk.length) FileWriter.prototype._write.call(this, chunk.subarray(count), encoding, callback);
      else callback();
    });
    this[file].system.write(this.fd!, chunk, 0, chunk.length, this.pos, sent);
  }

  _writev(entries: { chunk: Uint8Array }[], callback: Callback): void {
    FileWriter.prototype._write.call(this, Buffer.concat(entries.map((entry) => entry.chunk)), "buffer", callback);
  }

  _destroy(error: Error | null, callback: Callback): void {
    close(this, error, callback);
  }

  close(callback?: Callback): void {
    if (callback && this.closed) return process.nextTick(callback);
    if (callback) this.once("close", callback);
    if (!this.autoClose) this.once("finish", () => this.destroy());
    this.end();
  }

  destroySoon(): void {
    this.end();
  }
}

export const WriteStream = callable(FileWriter, function WriteStream(path: unknown, given?: StreamOptions | string) {
  if (!(this instanceof FileWriter)) return Reflect.construct(WriteStream, [path, given]);
  const options = toOptions(given) as StreamOptions;
  prepare(this, path, options, "w");
  this.flush = options.flush ?? false;
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true, autoDestroy: options.autoClose ?? true });
  if (options.encoding) this.setDefaultEncoding(options.encoding);
});

export { ReadStream as FileReadStream, WriteStream as FileWriteStream };
