// `http.Server`. `https.Server` has the same members over another base.

import { now } from "ingot:net";
import { callable } from "../callable.ts";
import type { Listener } from "../emitter.ts";
import { type Callback, codedError, outOfRange } from "../errors.ts";
import { Server as NetServer, type ServerOptions as NetOptions } from "../net/server.ts";
import type { Socket } from "../net/socket.ts";
import { validateBoolean, validateInteger, validateObject } from "../validate.ts";
import { ServerConnection } from "./connection.ts";
import { IncomingMessage } from "./incoming.ts";
import { type OutgoingOptions, toUniqueHeaders } from "./outgoing.ts";
import { ServerResponse } from "./response.ts";

interface Settings {
  maxHeaderSize: number | undefined;
  requestTimeout: number;
  headersTimeout: number;
  keepAliveTimeout: number;
  keepAliveTimeoutBuffer: number;
  connectionsCheckingInterval: number;
  requireHostHeader: boolean;
  joinDuplicateHeaders: boolean | undefined;
  rejectNonStandardBodyWrites: boolean;
  shouldUpgradeCallback(request: IncomingMessage): unknown;
}

export interface ServerOptions extends NetOptions, Partial<Settings> {
  IncomingMessage?: typeof IncomingMessage;
  ServerResponse?: typeof ServerResponse;
  uniqueHeaders?: string[];
}

export interface HttpServer extends Settings {}
export class HttpServer extends NetServer {
  declare timeout: number;
  declare httpAllowHalfOpen: boolean;
  declare maxHeadersCount: number | null;
  declare maxRequestsPerSocket: number | null;
  declare _IncomingMessage: typeof IncomingMessage;
  declare _ServerResponse: typeof ServerResponse;
  declare _responseOptions: OutgoingOptions;
  declare _uniqueHeaders: Set<string> | null;
  declare _httpConnections: Set<ServerConnection>;
  declare _deadlineTimer: Timeout | null;

  close(callback?: Callback): this {
    this.closeIdleConnections();
    clearInterval(this._deadlineTimer);
    NetServer.prototype.close.call(this, callback);
    return this;
  }

  closeAllConnections(): void {
    for (const { socket } of this._httpConnections) socket.destroy();
  }

  closeIdleConnections(): void {
    for (const connection of this._httpConnections) if (connection.isIdle) connection.socket.destroy();
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    this.timeout = milliseconds;
    return callback ? this.on("timeout", callback) : this;
  }
}

function enforceDeadlines(server: HttpServer): void {
  const time = now();
  for (const connection of server._httpConnections) {
    const limits = [server.requestTimeout, connection.incoming === null ? server.headersTimeout : 0];
    if (connection.messageStart > 0 && limits.some((limit) => limit > 0 && time - connection.messageStart > limit)) {
      connection.onFailure(codedError(Error, "ERR_HTTP_REQUEST_TIMEOUT", "Request timeout"));
    }
  }
}

export function connectionListener(this: HttpServer, socket: Socket): void {
  new ServerConnection(this, socket);
}

/** Makes a server that has been constructed speak HTTP on the sockets of `event`. */
export function addHttp(
  server: HttpServer,
  options: ServerOptions,
  event: string,
  listener: Listener | undefined,
): void {
  const number = <T extends number | undefined>(name: keyof Settings, fallback: T): T => {
    if (options[name] !== undefined) validateInteger(options[name], name, 0);
    return (options[name] ?? fallback) as T;
  };
  const flag = <T extends boolean | undefined>(name: keyof Settings, fallback: T): T => {
    if (options[name] !== undefined) validateBoolean(options[name], `options.${name}`);
    return (options[name] ?? fallback) as T;
  };
  server.maxHeaderSize = number("maxHeaderSize", undefined);
  server.requestTimeout = number("requestTimeout", 300_000);
  server.headersTimeout = number("headersTimeout", Math.min(60_000, server.requestTimeout));
  if (server.requestTimeout > 0 && server.headersTimeout > server.requestTimeout)
    throw outOfRange("headersTimeout", "<= requestTimeout", server.headersTimeout);
  server.keepAliveTimeout = number("keepAliveTimeout", 5000);
  server.keepAliveTimeoutBuffer = number("keepAliveTimeoutBuffer", 1000);
  server.connectionsCheckingInterval = number("connectionsCheckingInterval", 30_000);
  server.requireHostHeader = flag("requireHostHeader", true);
  server.joinDuplicateHeaders = flag("joinDuplicateHeaders", undefined);
  server.rejectNonStandardBodyWrites = flag("rejectNonStandardBodyWrites", false);
  server.shouldUpgradeCallback = options.shouldUpgradeCallback ?? (() => server.listenerCount("upgrade") > 0);
  server.httpAllowHalfOpen = false;
  server.timeout = 0;
  server.maxHeadersCount = null;
  server.maxRequestsPerSocket = 0;
  server._IncomingMessage = options.IncomingMessage ?? IncomingMessage;
  server._ServerResponse = options.ServerResponse ?? ServerResponse;
  server._responseOptions = {
    highWaterMark: options.highWaterMark,
    rejectNonStandardBodyWrites: server.rejectNonStandardBodyWrites,
  };
  server._uniqueHeaders = toUniqueHeaders(options.uniqueHeaders);
  server._httpConnections = new Set();
  server._deadlineTimer = null;
  if (listener) server.on("request", listener);
  server.on(event, connectionListener).on("listening", () => {
    clearInterval(server._deadlineTimer);
    server._deadlineTimer = setInterval(enforceDeadlines, server.connectionsCheckingInterval, server).unref();
  });
}

export const Server = callable(
  HttpServer,
  function Server(given?: ServerOptions | Listener | null, listener?: Listener) {
    if (!(this instanceof HttpServer)) return Reflect.construct(Server, [given, listener]);
    if (typeof given === "function") [given, listener] = [null, given];
    const options = given ?? {};
    validateObject(options, "options");
    NetServer.call(this, { ...options, allowHalfOpen: true, noDelay: options.noDelay ?? true });
    addHttp(this, options, "connection", listener);
  },
);
