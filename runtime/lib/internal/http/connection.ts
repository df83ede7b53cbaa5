// One connection of a server: its requests, and their responses in the same order.

import { methods } from "ingot:http";
import { now } from "ingot:net";
import type { Listener } from "../emitter.ts";
import type { Socket } from "../net/socket.ts";
import { connectionReset } from "../system-errors.ts";
import { hasToken } from "./fields.ts";
import { Incoming, IncomingMessage } from "./incoming.ts";
import { Expected, Head, MessageReader, parseError } from "./reader.ts";
import { type Exchange, Reply, ServerResponse } from "./response.ts";
import type { HttpServer } from "./server.ts";
import { STATUS_CODES } from "./status-codes.ts";

/** With so many responses outstanding, a client's further requests are left in the system's buffers. */
const MAX_PIPELINED = 1024;

const STATUS_OF_ERROR: Record<string, number | undefined> = {
  HPE_HEADER_OVERFLOW: 431,
  HPE_CHUNK_EXTENSIONS_OVERFLOW: 413,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};

function ignore(): void {}

export class ServerConnection extends MessageReader implements Exchange {
  server: HttpServer;
  /** The response that has the socket, and those that wait for it. */
  current: ServerResponse | null = null;
  waiting: ServerResponse[] = [];
  requestCount = 0;
  /** When the message that is arriving began, or zero between messages. */
  messageStart = now();
  isKeptAlive = false;
  /** Whether reading has stopped until responses have gone out. */
  isHeld = false;
  hasFailed = false;
  listeners: [string, Listener][] = [
    ["end", () => this.onEnd()],
    ["close", () => this.onClose()],
    ["error", (error) => this.onFailure(error)],
    ["drain", () => this.onDrain()],
    ["timeout", () => this.onTimeout()],
  ];

  constructor(server: HttpServer, socket: Socket) {
    super(socket, Expected.REQUEST, server.maxHeaderSize);
    this.server = server;
    socket.server = server;
    server._httpConnections.add(this);
    for (const [name, listener] of this.listeners) socket.on(name, listener);
    if (server.timeout) socket.setTimeout?.(server.timeout);
  }

  get isIdle(): boolean {
    return (
      this.messageStart === 0 &&
      !this.isMidMessage &&
      (this.current === null || (this.current.writableFinished && this.waiting.length === 0))
    );
  }

  consume(bytes: Buffer, count: number): void {
    super.consume(bytes, count);
    if (this.isMidMessage && this.messageStart === 0) this.messageStart = now();
  }

  onHead(flags: number, method: number, target: string, fields: string[]): void {
    const { server, socket } = this;
    const request =
      server._IncomingMessage === IncomingMessage ? new Incoming(socket) : new server._IncomingMessage(socket);
    request._setHead(flags, fields, server.maxHeadersCount, server.joinDuplicateHeaders);
    request.method = methods[method];
    request.url = target;
    if (this.isKeptAlive) {
      this.isKeptAlive = false;
      this.limitIdleness(server.timeout || 0);
    }
    if (request.upgrade) {
      request.upgrade = request.method === "CONNECT" || !!server.shouldUpgradeCallback(request);
      if (request.upgrade) return this.upgrade(request);
    }
    this.incoming = request;

    const options = server._responseOptions;
    const response =
      server._ServerResponse === ServerResponse
        ? new Reply(request, options)
        : new server._ServerResponse(request, options);
    response._exchange = this;
    response._keepAliveTimeout = server.keepAliveTimeout;
    response.shouldKeepAlive = (flags & Head.KEEP_ALIVE) !== 0;
    if (server._uniqueHeaders !== null) response._uniqueHeaders = server._uniqueHeaders;
    if (this.current === null) {
      this.current = socket._httpMessage = response;
      response.socket = socket;
    } else if (this.waiting.push(response) >= MAX_PIPELINED || socket.writableNeedDrain) {
      this.isHeld = true;
      socket.pause();
    }

    const isUsual = (flags & (Head.HAS_HOST | Head.HAS_EXPECT)) === Head.HAS_HOST && !server.maxRequestsPerSocket;
    if (isUsual || !(flags & Head.VERSION_1_1) || this.vet(flags, request, response))
      server.emit("request", request, response);
  }

  /** Answers what never reaches the `request` event. Returns whether the request does. */
  vet(flags: number, request: IncomingMessage, response: ServerResponse): boolean {
    const { server } = this;
    const limit = server.maxRequestsPerSocket ?? 0;
    if (limit > 0) {
      response._maxRequestsPerSocket = limit;
      response.maxRequestsOnConnectionReached = ++this.requestCount >= limit;
    }
    if (!(flags & Head.HAS_HOST) && server.requireHostHeader) {
      response.writeHead(400, ["Connection", "close"]).end();
    } else if (limit > 0 && this.requestCount > limit) {
      server.emit("dropRequest", request, this.socket);
      response.writeHead(503).end();
    } else if (!(flags & Head.HAS_EXPECT)) {
      return true;
    } else if (hasToken(`${request.headers.expect}`, "100-continue")) {
      response._expect_continue = true;
      if (server.emit("checkContinue", request, response)) return false;
      response.writeContinue();
      return true;
    } else if (!server.emit("checkExpectation", request, response)) {
      response.writeHead(417).end();
    }
    return false;
  }

  upgrade(request: IncomingMessage): void {
    this.takeOver = (rest) => {
      const { server, socket } = this;
      for (const [name, listener] of this.listeners) socket.removeListener(name, listener);
      server._httpConnections.delete(this);
      request._endBody();
      if (!server.emit(request.method === "CONNECT" ? "connect" : "upgrade", request, socket, rest)) socket.destroy();
    };
  }

  onComplete(): void {
    this.messageStart = 0;
    const latest = this.waiting.length > 0 ? this.waiting[this.waiting.length - 1] : this.current;
    // Nothing may follow a request that asked to close the connection.
    if (latest === null) this.awaitRequest();
    else if (!latest.shouldKeepAlive) this.wantsInput = false;
  }

  onResponseSent(response: ServerResponse): void {
    const { socket } = this;
    if (!response.req._consuming) response.req._dump();
    this.current = socket._httpMessage = response.socket = null;
    if (response._last) {
      this.wantsInput = false;
      if (typeof socket.destroySoon === "function") socket.destroySoon();
      else socket.end();
    } else if (this.waiting.length > 0) {
      this.current = this.waiting.shift()!;
      this.current._takeSocket(socket);
    } else if (this.incoming === null) {
      this.awaitRequest();
    }
    if (this.isHeld) this.readOn();
  }

  awaitRequest(): void {
    const { server } = this;
    if (!server.keepAliveTimeout) return;
    this.isKeptAlive = true;
    this.limitIdleness(server.keepAliveTimeout + server.keepAliveTimeoutBuffer);
  }

  limitIdleness(milliseconds: number): void {
    const { socket } = this;
    if (socket._setIdleLimit !== undefined) socket._setIdleLimit(milliseconds);
    else socket.setTimeout?.(milliseconds);
  }

  readOn(): void {
    if (this.waiting.length >= MAX_PIPELINED / 2 || this.socket.writableNeedDrain) return;
    this.isHeld = false;
    this.socket.resume();
  }

  onDrain(): void {
    if (this.isHeld) this.readOn();
    this.current?._onDrain();
  }

  onEnd(): void {
    const latest = this.waiting.at(-1) ?? this.current;
    if (this.finish() && !this.hasFailed) this.onFailure(parseError("HPE_INVALID_EOF_STATE", "Invalid EOF state"));
    else if (this.server.httpAllowHalfOpen && latest !== null) latest._last = true;
    else this.socket.end();
  }

  onClose(): void {
    const responses = this.current === null ? [] : [this.current, ...this.waiting.splice(0)];
    this.detach();
    this.server._httpConnections.delete(this);
    this.incoming?.destroy(connectionReset("aborted"));
    for (const { req } of responses) {
      req._abortController?.abort();
      req.destroy(connectionReset("aborted"));
    }
    for (const response of responses) response._emitClose();
  }

  onTimeout(): void {
    const { socket } = this;
    const listeners = [this.incoming, this.current, this.server].map((target) => target?.emit("timeout", socket));
    if (!listeners.includes(true)) socket.destroy();
  }

  onFailure(error: Error & { code?: string }): void {
    const { server, socket } = this;
    if (this.hasFailed) return;
    this.hasFailed = true;
    this.wantsInput = false;
    if (server.emit("clientError", error, socket)) return;
    if (socket.writable && !this.current?._headerSent) {
      const status = STATUS_OF_ERROR[error.code ?? ""] ?? 400;
      socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, "latin1", ignore);
    }
    socket.destroy(error);
  }
}
