// `FileHandle`.

import type { Text } from "ingot:fs";
import { EventEmitter } from "../emitter.ts";
import { transfer } from "../cloning.ts";
import { abortedBy } from "../errors.ts";
import { toOptions } from "./arguments.ts";
import { type Operation, toPromise } from "./forms.ts";
import * as fs from "./operations.ts";
import type { StreamOptions } from "./streams.ts";
import { promised } from "./transfers.ts";

const streams = () =>
  require<typeof import("./streams.ts")>("./streams.ts", [
    "createReadStream",
    "createWriteStream",
    "readLines",
    "readableWebStream",
  ]);

type Chunks = Iterable<unknown> | AsyncIterable<unknown>;

export function isChunks(data: unknown): data is Chunks {
  return (
    typeof data === "object" &&
    data !== null &&
    !ArrayBuffer.isView(data) &&
    (Symbol.iterator in data || Symbol.asyncIterator in data)
  );
}

async function writeData(fd: number, data: unknown, options: unknown): Promise<void> {
  if (!isChunks(data)) return toPromise(fs.writeFile, fd, data, options);
  const { encoding, signal, flush } = toOptions(options);
  if (signal?.aborted) throw abortedBy(signal);
  for await (const chunk of data) await toPromise(fs.writeFile, fd, chunk, { encoding, signal });
  if (flush) await toPromise(fs.fsync, fd);
}

export class FileHandle extends EventEmitter {
  #fd: number;
  /** The descriptor is closed only after these, since its number could be given to another file. */
  #pending = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(fd: number) {
    super();
    this.#fd = fd;
  }

  get fd(): number {
    return this.#fd;
  }

  [transfer](): FileHandle {
    const successor = new FileHandle(this.#fd);
    this.#fd = -1;
    return successor;
  }

  async #use<T>(syscall: string, start: (fd: number) => Promise<T>): Promise<T> {
    if (this.#fd < 0) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
    const work = start(this.#fd);
    this.#pending.add(work);
    try {
      return await work;
    } finally {
      this.#pending.delete(work);
    }
  }

  #run<T>(syscall: string, operation: Operation<T>, ...args: unknown[]): Promise<T> {
    return this.#use(syscall, (fd) => toPromise(operation, fd, ...args));
  }

  #transfer(name: keyof typeof promised, args: unknown[]): Promise<object> {
    return this.#use(name, async (fd) => Object.setPrototypeOf(await promised[name](fd, ...args), null));
  }

  appendFile(data: unknown, options?: unknown): Promise<void> {
    return this.writeFile(data, options);
  }

  chmod(mode: unknown): Promise<void> {
    return this.#run("fchmod", fs.fchmod, mode);
  }

  chown(uid: unknown, gid: unknown): Promise<void> {
    return this.#run("fchown", fs.fchown, uid, gid);
  }

  datasync(): Promise<void> {
    return this.#run("fdatasync", fs.fdatasync);
  }

  sync(): Promise<void> {
    return this.#run("fsync", fs.fsync);
  }

  read(...args: unknown[]): Promise<object> {
    return this.#transfer("read", args);
  }

  readv(...args: unknown[]): Promise<object> {
    return this.#transfer("readv", args);
  }

  readFile(options?: unknown): Promise<Text> {
    return this.#run("readFile", fs.readFile, options);
  }

  readLines(options?: StreamOptions): unknown {
    const readline = require<{ createInterface(options: object): unknown }>("node:readline", ["readLines"]);
    return readline.createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  stat(options?: unknown): Promise<unknown> {
    return this.#run("fstat", fs.fstat, options);
  }

  truncate(length?: unknown): Promise<void> {
    return this.#run("ftruncate", fs.ftruncate, length);
  }

  utimes(accessed: unknown, modified: unknown): Promise<void> {
    return this.#run("futimes", fs.futimes, accessed, modified);
  }

  write(...args: unknown[]): Promise<object> {
    return this.#transfer("write", args);
  }

  writev(...args: unknown[]): Promise<object> {
    return this.#transfer("writev", args);
  }

  writeFile(data: unknown, options?: unknown): Promise<void> {
    return this.#use("writeFile", (fd) => writeData(fd, data, options));
  }

  readableWebStream({ autoClose = false } = {}): unknown {
    return require<{ Readable: { toWeb(stream: unknown): unknown } }>("node:stream", [
      "readableWebStream",
    ]).Readable.toWeb(this.createReadStream({ autoClose }));
  }

  createReadStream(options?: StreamOptions) {
    return new (streams().ReadStream)(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: StreamOptions) {
    return new (streams().WriteStream)(undefined, { ...options, fd: this });
  }

  close = (): Promise<void> => {
    if (this.#closing !== undefined) return this.#closing;
    const fd = this.#fd;
    this.#fd = -1;
    this.#closing = Promise.allSettled(this.#pending).then(() => toPromise(fs.close, fd));
    this.emit("close");
    return this.#closing;
  };

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
