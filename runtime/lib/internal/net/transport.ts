// What carries the bytes of a socket: a descriptor here, and a TLS session in `internal/tls`.

import { Buffer } from "ingot:buffer";
import native from "ingot:net";
import { type Address, write } from "ingot:net";

export type Chunk = string | Uint8Array;
/** Chunks, each followed by its encoding. */
export type Pieces = (Chunk | undefined)[];

/** The socket, as its transport sees it. A status below zero is a negated error number. */
export interface Owner {
  /** The bytes last only until this returns. */
  _onBytes(bytes: Buffer, count: number): void;
  _onInputEnd(status: number): void;
  _onDrained(status: number): void;
}

export interface Transport {
  readonly fd: number;
  setReading(isReading: boolean): void;
  /** Returns 0 if all has been sent, 1 if `_onDrained` will follow, or an error. */
  write(pieces: Pieces): number;
  /** Likewise, for a chunk between two texts in Latin-1. */
  writeFramed(prefix: string, chunk: Chunk, encoding: string | undefined, suffix: string): number;
  bytesWritten(): number;
  shutdown(done: () => void): void;
  close(done?: () => void): void;
  resetOnClose(): void;
  setReferenced(isReferenced: boolean): void;
  setNoDelay(isOn: boolean): void;
  setKeepAlive(isOn: boolean, seconds: number): void;
  address(ofPeer: boolean): Address | undefined;
}

export const Origin = { CONNECTED: 0, CONNECTING: 1, FOREIGN: 2 } as const;

const READ = 0;
const DRAINED = 1;

const readBuffer = Buffer.allocUnsafeSlow(65536);
native.setReadBuffer(readBuffer);

export class Descriptor implements Transport {
  fd: number;
  /** Zero, or why the descriptor cannot be used. */
  status: number;

  constructor(fd: number, origin: number, owner: Owner, onConnected?: (status: number) => void) {
    const dispatch = (event: number, status: number) => {
      if (event === READ && status > 0) owner._onBytes(readBuffer, status);
      else if (event === READ) owner._onInputEnd(status);
      else if (event === DRAINED) owner._onDrained(status);
      else onConnected!(status);
    };
    this.fd = fd;
    this.status = native.watch(fd, dispatch, origin);
  }

  setReading(isReading: boolean): void {
    native.setReading(this.fd, isReading);
  }

  write(pieces: Pieces): number {
    return native.writeAll(this.fd, pieces);
  }

  writeFramed(prefix: string, chunk: Chunk, encoding: string | undefined, suffix: string): number {
    return write(this.fd, prefix, "latin1", chunk, encoding, suffix, "latin1");
  }

  bytesWritten(): number {
    return native.bytesWritten(this.fd);
  }

  shutdown(done: () => void): void {
    // It fails only if the peer has gone, which a read will tell, or if this is no socket.
    native.shutdown(this.fd);
    setImmediate(done);
  }

  close(done?: () => void): void {
    native.close(this.fd, done);
    this.fd = -1;
  }

  resetOnClose(): void {
    native.resetOnClose(this.fd);
  }

  setReferenced(isReferenced: boolean): void {
    native.setReferenced(this.fd, isReferenced);
  }

  setNoDelay(isOn: boolean): void {
    native.setNoDelay(this.fd, isOn);
  }

  setKeepAlive(isOn: boolean, seconds: number): void {
    native.setKeepAlive(this.fd, isOn, seconds);
  }

  address(ofPeer: boolean): Address | undefined {
    return native.addressOf(this.fd, ofPeer);
  }
}
