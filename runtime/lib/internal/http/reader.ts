// Turns the bytes of a connection into messages. The server and the client each say what a head means.

import { Buffer } from "ingot:buffer";
import { createParser, endsAtClose, type Parser, parse } from "ingot:http";
import type { Consumer, Socket } from "../net/socket.ts";
import type { IncomingMessage } from "./incoming.ts";

/** The flags of a head. */
export const Head = { KEEP_ALIVE: 1, UPGRADE: 2, COMPLETE: 4, HAS_HOST: 8, HAS_EXPECT: 16, VERSION_1_1: 32 } as const;
export const Expected = { REQUEST: 0, RESPONSE: 1, BODILESS_RESPONSE: 2 } as const;

export const limits = { maxHeaderSize: 16384 };

export type ParseError = Error & { code: string; reason: string; bytesParsed?: number; rawPacket?: Buffer };

export function parseError(code: string, reason: string): ParseError {
  return Object.assign(new Error(`Parse Error: ${reason}`), { code, reason });
}

export abstract class MessageReader implements Consumer {
  /** Any duplex stream will do, though it may lack what a socket adds. */
  socket: Socket;
  parser: Parser;
  expected: number;
  /** The message whose body is being read. */
  incoming: IncomingMessage | null = null;
  /** Whether a part of a message has arrived, and its end has not. */
  isMidMessage = false;
  /** Once this is false, further input is dropped. */
  wantsInput = true;
  /** Set by `onHead` to take over the connection. It receives the bytes that follow the head. */
  takeOver: ((rest: Buffer) => void) | null = null;
  listener = (chunk: Buffer | string): void => {
    const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    this.consume(bytes, bytes.length);
  };

  constructor(socket: Socket, expected: number, maxHeaderSize: number | undefined) {
    this.socket = socket;
    this.parser = createParser(maxHeaderSize || limits.maxHeaderSize);
    this.expected = expected;
    socket.parser = socket._consumer = this;
    socket.on("data", this.listener);
  }

  /** Sets `incoming` to a message that is to receive the body. */
  abstract onHead(flags: number, methodOrStatus: number, targetOrReason: string, fields: string[]): void;
  abstract onComplete(message: IncomingMessage): void;
  abstract onFailure(error: ParseError): void;

  consume(bytes: Buffer, count: number): void {
    for (let position = 0; position < count && this.wantsInput;) {
      const step = parse(this.parser, bytes, position, count, this.expected);
      const start = position;
      position = step[1];
      this.isMidMessage = true;
      if (step[0] === 1) {
        try {
          this.onHead(step[2], step[3], step[4], step[5]);
        } finally {
          // A listener for `uncaughtException` may keep the connection alive.
          if (this.takeOver === null && (step[2] & Head.COMPLETE) !== 0) this.complete();
        }
        if (this.takeOver !== null) return this.release(Buffer.from(bytes.subarray(position, count)));
      } else if (step[0] === 2) {
        this.incoming?._addBody(bytes, start, position);
        if (step[2]) this.complete();
      } else if (step[0] === 3) {
        if (this.incoming !== null) this.incoming.rawTrailers = step[2];
        this.complete();
      } else if (step[0] === 4) {
        this.wantsInput = false;
        this.onFailure(
          Object.assign(parseError(step[2], step[3]), {
            bytesParsed: position,
            rawPacket: Buffer.from(bytes.subarray(0, count)),
          }),
        );
      }
    }
  }

  complete(): void {
    const message = this.incoming;
    this.incoming = null;
    this.isMidMessage = false;
    if (message === null) return;
    message._endBody();
    this.onComplete(message);
  }

  /** The connection has ended. Returns whether that has cut a message short. */
  finish(): boolean {
    if (this.incoming !== null && endsAtClose(this.parser)) this.complete();
    return this.isMidMessage;
  }

  detach(): void {
    this.wantsInput = false;
    this.socket.removeListener("data", this.listener);
    this.socket.parser = this.socket._consumer = null;
  }

  private release(rest: Buffer): void {
    this.detach();
    this.socket.readableFlowing = null;
    this.takeOver!(rest);
  }
}
