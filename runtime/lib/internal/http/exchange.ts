// A client's use of a socket for one request and its response.

import { getContext, setContext } from "ingot:context";
import type { Listener } from "../emitter.ts";
import type { Socket } from "../net/socket.ts";
import { connectionReset } from "../system-errors.ts";
import { Incoming, type IncomingMessage } from "./incoming.ts";
import { Expected, Head, MessageReader } from "./reader.ts";
import type { ClientRequest } from "./request.ts";

export class ClientExchange extends MessageReader {
  request: ClientRequest;
  hasFailed = false;
  isSent = false;
  listeners: [string, Listener][] = [
    ["end", () => this.onEnd()],
    ["close", () => this.onClose()],
    ["error", (error) => this.onError(error)],
    ["drain", () => this.request._onDrain()],
    ["timeout", () => this.onTimeout()],
  ];

  constructor(request: ClientRequest, socket: Socket) {
    super(
      socket,
      request.method === "HEAD" || request.method === "CONNECT" ? Expected.BODILESS_RESPONSE : Expected.RESPONSE,
      request.maxHeaderSize,
    );
    this.request = request;
    for (const [name, listener] of this.listeners) socket.on(name, listener);
    request.once("finish", () => {
      this.isSent = true;
      this.releaseIfDone();
    });
  }

  /** A socket from the pool would report in the context of the request that opened it. */
  consume(bytes: Buffer, count: number): void {
    const outer = getContext();
    setContext(this.request._context);
    try {
      super.consume(bytes, count);
    } finally {
      setContext(outer);
    }
  }

  onHead(flags: number, status: number, reason: string, fields: string[]): void {
    const { request, socket } = this;
    if (request.res !== null) {
      // The server has sent more than it was asked for.
      this.wantsInput = request.shouldKeepAlive = false;
      return;
    }
    const response = new Incoming(socket);
    response._setHead(flags, fields, request.maxHeadersCount, request.joinDuplicateHeaders);
    response.statusCode = status;
    response.statusMessage = reason;
    if (response.upgrade || request.method === "CONNECT") return this.upgrade(response);
    if (status < 200 && status !== 101) {
      const { httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders } = response;
      if (status === 100) request.emit("continue");
      request.emit("information", {
        statusCode: status,
        statusMessage: reason,
        httpVersion,
        httpVersionMajor,
        httpVersionMinor,
        headers,
        rawHeaders,
      });
      return;
    }
    if (!(flags & Head.KEEP_ALIVE)) request.shouldKeepAlive = false;
    this.incoming = request.res = response;
    response.req = request;
    response.on("end", () => this.releaseIfDone());
    if (request.aborted || !request.emit("response", response)) response._dump();
  }

  upgrade(response: IncomingMessage): void {
    this.takeOver = (rest) => {
      const { request, socket } = this;
      const event = request.method === "CONNECT" ? "connect" : "upgrade";
      response.upgrade = true;
      response._endBody();
      request.res = response;
      if (request.listenerCount(event) === 0) return void socket.destroy();
      this.letGo();
      request.upgradeOrConnect = true;
      socket.emit("agentRemove");
      socket._httpMessage = null;
      request.emit(event, response, socket, rest);
      request._emitClose();
    };
  }

  onComplete(): void {}

  releaseIfDone(): void {
    const { request, socket } = this;
    if (!request.res?.readableEnded || request.destroyed) return;
    if (!request.shouldKeepAlive || this.isMidMessage) {
      if (socket.writable && typeof socket.destroySoon === "function") socket.destroySoon();
      else if (socket.writable) socket.end();
    } else if (this.isSent) {
      request.destroyed = true;
      if (request.timeout !== undefined) socket.setTimeout?.(0);
      process.nextTick(() => {
        this.letGo();
        request._emitClose();
        socket.emit("free");
      });
    }
  }

  letGo(): void {
    this.detach();
    for (const [name, listener] of this.listeners) this.socket.removeListener(name, listener);
  }

  onTimeout(): void {
    this.request.emit("timeout");
    this.request.res?.emit("timeout");
  }

  onError(error: Error): void {
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.wantsInput = false;
    this.request.emit("error", error);
  }

  onFailure(error: Error): void {
    this.socket.destroy();
    this.onError(error);
  }

  onEnd(): void {
    if (this.request.res === null) this.onError(connectionReset("socket hang up"));
    this.finish();
    this.socket.destroy();
  }

  onClose(): void {
    const { request } = this;
    const response = request.res;
    request.destroyed = true;
    if (response === null) this.onError(connectionReset("socket hang up"));
    else if (!response.complete) response.destroy(connectionReset("aborted"));
    this.wantsInput = false;
    request._emitClose();
  }
}
