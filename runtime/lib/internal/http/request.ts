// `http.ClientRequest`.

import { Buffer } from "ingot:buffer";
import { getContext } from "ingot:context";
import { classifyName } from "ingot:http";
import { callable } from "../callable.ts";
import type { Listener } from "../emitter.ts";
import { codedError, invalidArgType } from "../errors.ts";
import type { Socket } from "../net/socket.ts";
import { onlyOnce } from "../objects.ts";
import { addAbortSignal } from "../streams/finished.ts";
import { connectionReset } from "../system-errors.ts";
import { validateInteger, validateNumber, validateString } from "../validate.ts";
import { Agent, type Created, shared } from "./agent.ts";
import { ClientExchange } from "./exchange.ts";
import { type Fields, type FieldValue, headersSent, invalidToken } from "./fields.ts";
import type { IncomingMessage } from "./incoming.ts";
import { OutgoingMessage, toUniqueHeaders } from "./outgoing.ts";

export interface RequestOptions {
  protocol?: string;
  host?: string;
  hostname?: string;
  port?: number | string;
  defaultPort?: number;
  family?: number;
  localAddress?: string;
  socketPath?: string;
  servername?: string;
  method?: string;
  path?: string | null;
  headers?: Fields;
  auth?: string;
  agent?: Agent | false | null;
  _defaultAgent?: Agent;
  createConnection?(options: RequestOptions, callback: Created): Socket | undefined;
  timeout?: number;
  signal?: AbortSignal;
  setHost?: boolean;
  setDefaultHeaders?: boolean;
  maxHeaderSize?: number;
  joinDuplicateHeaders?: boolean;
  uniqueHeaders?: string[];
}

/** A request with one of these has a body only if its fields say so. */
const USUALLY_BODILESS = ["GET", "HEAD", "DELETE", "OPTIONS", "TRACE", "CONNECT"];

export class Call extends OutgoingMessage {
  declare agent: Agent | undefined;
  declare method: string;
  declare host: string;
  declare protocol: string;
  declare socketPath: string | undefined;
  declare res: IncomingMessage | null;
  declare aborted: boolean;
  declare reusedSocket: boolean;
  declare upgradeOrConnect: boolean;
  declare timeout: number | undefined;
  declare maxHeaderSize: number | undefined;
  declare maxHeadersCount: number | null;
  declare joinDuplicateHeaders: boolean | undefined;
  declare _path: string;
  declare _context: unknown;
  /** Kept while the request waits in its agent's queue. */
  declare _agentOptions: RequestOptions | undefined;

  get path(): string {
    return this._path;
  }

  set path(given: string) {
    const path = `${given}`;
    for (let index = 0; index < path.length; index++) {
      const code = path.charCodeAt(index);
      if (code <= 0x20 || code > 0xff)
        throw codedError(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
    }
    this._path = path;
  }

  _implicitHeader(fields?: Fields): void {
    if (this._header) throw headersSent("render");
    this._storeHeader(`${this.method} ${this.path} HTTP/1.1\r\n`, fields);
  }

  abort(): void {
    if (!this.aborted) process.nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  destroy(error?: Error | null): this {
    if (this.destroyed) return this;
    this.destroyed = true;
    this._errored = error ?? null;
    this.res?._dump();
    this.socket?.destroy(error);
    return this;
  }

  onSocket(socket: Socket | undefined, error?: Error | null): void {
    // A failure that comes before the next tick is seen there.
    const noteError = (early: Error) => (error ??= early);
    socket?.on("error", noteError);
    process.nextTick(() => {
      socket?.removeListener("error", noteError);
      if (socket && !error && !this.destroyed) return useSocket(this, socket);
      const reason = this._errored ?? error ?? (this.aborted ? null : connectionReset("socket hang up"));
      this.destroyed = true;
      socket?.on("error", noteError).destroy();
      if (reason) this.emit("error", reason);
      this._emitClose();
    });
  }

  _whenConnected(act: (socket: Socket) => void): void {
    const wait = (socket: Socket) => (socket.connecting ? socket.once("connect", () => act(socket)) : act(socket));
    if (this.socket) wait(this.socket);
    else this.once("socket", wait);
  }

  setTimeout(milliseconds: number, callback?: Listener): this {
    if (this.res?.readableEnded) return this;
    validateNumber(milliseconds, "msecs", 0);
    this.timeout = milliseconds;
    if (callback) this.once("timeout", callback);
    this._whenConnected((socket) => socket.setTimeout?.(milliseconds));
    return this;
  }

  clearTimeout(callback?: Listener): void {
    this.setTimeout(0, callback);
  }

  setNoDelay(isOn?: boolean): void {
    this._whenConnected((socket) => socket.setNoDelay?.(isOn));
  }

  setSocketKeepAlive(isOn?: boolean, initialDelay?: number): void {
    this._whenConnected((socket) => socket.setKeepAlive?.(isOn, initialDelay));
  }
}

function useSocket(request: Call, socket: Socket): void {
  request.socket = socket;
  socket._httpMessage = request;
  new ClientExchange(request, socket);
  request.emit("socket", socket);
  request._flush();
}

function optionsOfUrl(url: URL): RequestOptions {
  const { protocol, hostname, port, username, password } = url;
  return {
    ...url,
    protocol,
    hostname: hostname.startsWith("[") ? hostname.slice(1, -1) : hostname,
    path: `${url.pathname}${url.search}`,
    ...(port === "" ? {} : { port: Number(port) }),
    ...(username || password ? { auth: `${decodeURIComponent(username)}:${decodeURIComponent(password)}` } : {}),
  };
}

/** The options and the callback, from `(url, options, callback)`, of which any may be missing. */
export function normalizeRequest(args: unknown[]): [RequestOptions, Listener | undefined] {
  const first = typeof args[0] === "string" ? new URL(args[0]) : (args[0] as (URL & { path?: unknown }) | undefined);
  const isUrl = first?.href && first.protocol && !("path" in first);
  const objects = args.slice(isUrl ? 1 : 0).filter((argument) => typeof argument === "object");
  return [
    Object.assign(isUrl ? optionsOfUrl(first) : {}, ...objects),
    args.find((argument) => typeof argument === "function") as Listener,
  ];
}

function chooseAgent(options: RequestOptions, fallback: Agent): Agent | undefined {
  const { agent } = options;
  if (agent === false) return new (fallback.constructor as typeof Agent)();
  if (agent === undefined || agent === null)
    return typeof options.createConnection === "function" ? undefined : fallback;
  if (typeof agent.addRequest !== "function")
    throw invalidArgType("options.agent", ["Agent-like Object", "undefined", "false"], agent);
  return agent;
}

function addDefaultFields(request: Call, options: RequestOptions, isDefaultPort: boolean): void {
  const { host, port, auth } = options;
  for (const [name, value] of Object.entries(options.headers ?? {})) request.setHeader(name, value as FieldValue);
  if ((options.setHost ?? options.setDefaultHeaders ?? true) && !request.getHeader("host")) {
    const isBareV6 = host!.indexOf(":") !== host!.lastIndexOf(":") && host![0] !== "[";
    request.setHeader("Host", `${isBareV6 ? `[${host}]` : host}${isDefaultPort ? "" : `:${port}`}`);
  }
  if (auth && !request.getHeader("authorization"))
    request.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);
}

export type ClientRequest = Call;

export const ClientRequest = callable(Call, function ClientRequest(...args: unknown[]) {
  OutgoingMessage.call(this);
  const [{ signal, ...options }, callback] = normalizeRequest(args);
  const fallback = options._defaultAgent ?? shared.agent;
  const agent = (this.agent = chooseAgent(options, fallback));
  this.path = options.path || "/";
  this.protocol = options.protocol || fallback.protocol;
  const expected = agent?.protocol || fallback.protocol;
  if (this.protocol !== expected)
    throw codedError(
      TypeError,
      "ERR_INVALID_PROTOCOL",
      `Protocol "${this.protocol}" not supported. Expected "${expected}"`,
    );
  for (const name of ["hostname", "host"] as const) {
    if (typeof (options[name] ?? "") !== "string")
      throw invalidArgType(`options.${name}`, ["string", "undefined", "null"], options[name]);
  }
  const defaultPort = options.defaultPort || agent?.defaultPort;
  options.port ||= defaultPort || 80;
  this.host = options.host = options.hostname || options.host || "localhost";
  validateString(options.method ?? "", "options.method");
  if (options.method && classifyName(options.method) < 0) throw invalidToken("Method", options.method);
  this.method = options.method?.toUpperCase() || "GET";
  if (options.timeout !== undefined) validateNumber(options.timeout, "timeout", 0);
  if (options.maxHeaderSize !== undefined) validateInteger(options.maxHeaderSize, "maxHeaderSize", 0);

  this.socketPath = options.socketPath;
  this.timeout = options.timeout;
  this.maxHeaderSize = options.maxHeaderSize;
  this.maxHeadersCount = null;
  this.joinDuplicateHeaders = options.joinDuplicateHeaders;
  this.res = null;
  this.aborted = this.reusedSocket = this.upgradeOrConnect = false;
  this.useChunkedEncodingByDefault = !USUALLY_BODILESS.includes(this.method);
  this.shouldKeepAlive = agent !== undefined && (agent.keepAlive || Number.isFinite(agent.maxSockets));
  this._last = !this.shouldKeepAlive;
  this._uniqueHeaders = toUniqueHeaders(options.uniqueHeaders);
  this._context = getContext();
  if (options.setDefaultHeaders === false)
    for (const name of ["connection", "content-length", "transfer-encoding"]) this.removeHeader(name);
  if (callback) this.once("response", callback);
  if (Array.isArray(options.headers)) {
    this._implicitHeader(options.headers);
  } else {
    addDefaultFields(this, options, +options.port === defaultPort);
    if (this.getHeader("expect")) this._implicitHeader();
  }
  if (signal) addAbortSignal(signal, this);

  if (agent !== undefined) return void agent.addRequest(this, options);
  const created: Created = onlyOnce((error, socket) => this.onSocket(socket, error));
  try {
    const socket = options.createConnection!({ ...options, path: options.socketPath }, created);
    if (socket) created(null, socket);
  } catch (error) {
    created(error as Error);
  }
});
