// Carries a socket's bytes through a TLS session over another stream.

import { Buffer } from "ingot:buffer";
import type { Address } from "ingot:net";
import { decrypt, encrypt, type Session, stageOf } from "ingot:tls";
import type { Socket } from "../net/socket.ts";
import type { Chunk, Owner, Pieces, Transport } from "../net/transport.ts";
import { noop } from "../objects.ts";
import { connectionReset } from "../system-errors.ts";

const Stage = { HANDSHAKING: 0, GREETED: 1, OPEN: 2, ENDED: 3 };

export interface SecureOwner extends Owner {
  destroyed: boolean;
  /** A server has the client's hello. It accepts the session, and then calls `resumeHandshake`. */
  _onHello(): void;
  /** The handshake is over. Unless this destroys the socket, data flows. */
  _onHandshake(): void;
  _onFailure(error: Error): void;
}

export class SecureTransport implements Transport {
  readonly fd = -1;
  #session: Session;
  /** Any duplex stream will do, though it may lack what a socket adds. */
  #carrier: Socket;
  #owner: SecureOwner;
  #isGreeted = false;
  #isOpen = false;
  #hasEnded = false;
  /** What waits for the handshake, and for the peer's certificate to be accepted. */
  #held: (() => void)[] = [];
  #bytesWritten = 0;

  constructor(session: Session, carrier: Socket, owner: SecureOwner) {
    this.#session = session;
    this.#carrier = carrier;
    this.#owner = owner;
    const listener = (bytes: Buffer) => this.#receive(bytes);
    carrier._consumer = { listener, consume: (bytes, count) => listener(bytes.subarray(0, count)) };
    carrier
      .on("data", listener)
      .on("end", () => this.#onEnd())
      .resume();
    this.#flush();
  }

  #flush(): void {
    const output = encrypt(this.#session, [], false);
    if (output.length > 0 && this.#carrier.writable) this.#carrier.write(output);
  }

  /** Runs a step of the session, and tells the peer and the owner if it fails. */
  attempt<T>(step: () => T): T | undefined {
    let failure: Error | undefined, result: T | undefined;
    try {
      result = step();
    } catch (error) {
      failure = error as Error;
    }
    this.#flush();
    if (failure !== undefined) this.#owner._onFailure(failure);
    return result;
  }

  resumeHandshake(): void {
    this.#carrier.resume();
    this.#receive(Buffer.alloc(0));
  }

  #receive(bytes: Buffer): void {
    const owner = this.#owner;
    const plain = owner.destroyed ? undefined : this.attempt(() => decrypt(this.#session, bytes));
    const stage = stageOf(this.#session);
    if (plain === undefined || stage === Stage.HANDSHAKING) return;
    if (stage === Stage.GREETED) {
      if (this.#isGreeted) return;
      this.#isGreeted = true;
      this.#carrier.pause();
      return owner._onHello();
    }
    if (!this.#isOpen) {
      owner._onHandshake();
      if (owner.destroyed) return;
      this.#isOpen = true;
      for (const release of this.#held.splice(0)) release();
    }
    if (plain.length > 0 && !owner.destroyed) owner._onBytes(plain, plain.length);
    if (stage === Stage.ENDED) this.#onEnd();
  }

  #onEnd(): void {
    if (this.#hasEnded || this.#owner.destroyed) return;
    this.#hasEnded = true;
    if (this.#isOpen) this.#owner._onInputEnd(0);
    else
      this.#owner._onFailure(
        connectionReset("Client network socket disconnected before secure TLS connection was established"),
      );
  }

  setReading(isReading: boolean): void {
    if (this.#isOpen) this.#carrier[isReading ? "resume" : "pause"]();
  }

  write(pieces: Pieces): number {
    if (!this.#isOpen) {
      this.#held.push(() => this.write(pieces) === 0 && this.#owner._onDrained(0));
      return 1;
    }
    for (let index = 0; index < pieces.length; index += 2)
      this.#bytesWritten += Buffer.byteLength(pieces[index]!, pieces[index + 1] as BufferEncoding);
    const carrier = this.#carrier;
    carrier.write(encrypt(this.#session, pieces, false));
    if (carrier.writableLength === 0) return 0;
    // A failure reaches the owner as an event of the carrier's.
    carrier.write(Buffer.alloc(0), (error) => error || this.#owner._onDrained(0));
    return 1;
  }

  writeFramed(prefix: string, chunk: Chunk, encoding: string | undefined, suffix: string): number {
    return this.write([prefix, "latin1", chunk, encoding, suffix, "latin1"]);
  }

  bytesWritten(): number {
    return this.#bytesWritten;
  }

  shutdown(done: () => void): void {
    if (!this.#isOpen) this.#held.push(() => this.shutdown(done));
    else if (this.#carrier.writable) this.#carrier.end(encrypt(this.#session, [], true), () => done());
    else done();
  }

  close(done = noop): void {
    this.#held.length = 0;
    this.#carrier.destroy();
    setImmediate(done);
  }

  resetOnClose(): void {
    this.#carrier._handle?.resetOnClose();
  }

  setReferenced(isReferenced: boolean): void {
    this.#carrier[isReferenced ? "ref" : "unref"]?.();
  }

  setNoDelay(isOn: boolean): void {
    this.#carrier.setNoDelay?.(isOn);
  }

  setKeepAlive(isOn: boolean, seconds: number): void {
    this.#carrier.setKeepAlive?.(isOn, seconds * 1000);
  }

  address(ofPeer: boolean): Address | undefined {
    return this.#carrier._handle?.address(ofPeer);
  }
}
