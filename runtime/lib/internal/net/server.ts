// `net.Server`.

import native from "ingot:net";
import type { Address } from "ingot:net";
import { addAbortListener } from "../abort.ts";
import { callable } from "../callable.ts";
import { EventEmitter, type Listener } from "../emitter.ts";
import { type Callback, codedError, invalidArgType, invalidArgValue } from "../errors.ts";
import { getDefaultHighWaterMark } from "../streams/state.ts";
import { errnoError, listenError } from "../system-errors.ts";
import { isPath, normalizeArguments, toPort } from "./addresses.ts";
import type { BlockList } from "./block-list.ts";
import { lookup } from "./lookup.ts";
import { socketOf } from "./socket.ts";

export interface ServerOptions {
  allowHalfOpen?: boolean;
  pauseOnConnect?: boolean;
  noDelay?: boolean;
  keepAlive?: boolean;
  keepAliveInitialDelay?: number;
  highWaterMark?: number;
  blockList?: BlockList;
}

interface ListenOptions {
  port?: number | string | null;
  host?: string;
  path?: string;
  fd?: number;
  backlog?: number;
  ipv6Only?: boolean;
  reusePort?: boolean;
  signal?: AbortSignal;
}

const DEFAULT_BACKLOG = 511;
const EADDRINUSE = -98;

export interface Listening extends ServerOptions {}
export class Listening extends EventEmitter {
  declare maxConnections: number | undefined;
  declare _connections: number;
  declare _handle: { fd: number; path: string | undefined } | null;
  declare _unref: boolean;
  /** Tells a lookup whether its `listen` still stands. */
  declare _listeningId: number;

  get listening(): boolean {
    return this._handle !== null;
  }

  listen(...args: unknown[]): this {
    const [options, callback] = normalizeArguments<ListenOptions>(args);
    if (this._handle !== null)
      throw codedError(
        Error,
        "ERR_SERVER_ALREADY_LISTEN",
        "Listen method has been called more than once without closing.",
      );
    if (callback !== null) this.once("listening", callback);
    if (options.signal) this.once("close", addAbortListener(options.signal, () => this.close())[Symbol.dispose]);
    const backlog =
      options.backlog || (args.slice(1).find((argument) => typeof argument === "number") as number) || DEFAULT_BACKLOG;
    const id = ++this._listeningId;
    const bind = (address: string, port?: number) =>
      native.listen(address, port, backlog, options.ipv6Only, options.reusePort);

    if (typeof options.fd === "number" && options.fd >= 0) {
      start(this, options.fd, "", -1);
    } else if (isPath(options.path) && options.port === undefined) {
      start(this, bind(options.path), options.path, -1);
    } else if ("port" in options || typeof args[0] !== "object") {
      const port = toPort(options.port ?? 0, "options.port");
      if (options.host) {
        lookup(options.host, {}, (error, address) => {
          if (id !== this._listeningId) return;
          if (error) this.emit("error", error);
          else start(this, bind(address as string, port), address as string, port);
        });
      } else {
        const fd = bind("::", port);
        if (fd >= 0 || fd === EADDRINUSE) start(this, fd, "::", port);
        else start(this, bind("0.0.0.0", port), "0.0.0.0", port);
      }
    } else {
      throw invalidArgValue("options", options, 'must have the property "port" or "path"');
    }
    return this;
  }

  address(): Address | string | null {
    return this._handle === null ? null : (this._handle.path ?? native.addressOf(this._handle.fd, false) ?? null);
  }

  getConnections(callback: Callback<number>): this {
    process.nextTick(callback, null, this._connections);
    return this;
  }

  close(callback?: Callback): this {
    const handle = this._handle;
    this._listeningId++;
    this._handle = null;
    if (typeof callback === "function") {
      this.once(
        "close",
        handle !== null
          ? callback
          : () => callback(codedError(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")),
      );
    }
    if (handle?.path !== undefined && handle.path[0] !== "\0") native.removeSocketFile(handle.path);
    if (handle !== null) native.close(handle.fd);
    this._emitCloseIfDrained();
    return this;
  }

  _forget(): void {
    this._connections--;
    this._emitCloseIfDrained();
  }

  _emitCloseIfDrained(): void {
    if (this._handle === null && this._connections === 0) process.nextTick(() => this.emit("close"));
  }

  ref(): this {
    this._unref = false;
    if (this._handle !== null) native.setReferenced(this._handle.fd, true);
    return this;
  }

  unref(): this {
    this._unref = true;
    if (this._handle !== null) native.setReferenced(this._handle.fd, false);
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this._handle !== null) await new Promise((resolve) => this.close(resolve));
  }
}

/** The port of a Unix socket is -1. */
function start(server: Listening, fd: number, address: string, port: number): void {
  const status = fd < 0 ? fd : native.accept(fd, (connection) => accept(server, connection));
  if (status < 0) return process.nextTick(() => server.emit("error", listenError(status, address, port)));
  server._handle = { fd, path: port < 0 && address !== "" ? address : undefined };
  if (server._unref) server.unref();
  process.nextTick(() => server._handle !== null && server.emit("listening"));
}

function accept(server: Listening, fd: number): void {
  if (fd < 0) return void server.emit("error", errnoError(fd, "accept"));
  const isFull = server._connections >= (server.maxConnections ?? Infinity);
  const peer = isFull || server.blockList ? native.addressOf(fd, true) : undefined;
  if (isFull) {
    const local = native.addressOf(fd, false);
    const ends = { localAddress: local?.address, localPort: local?.port, localFamily: local?.family };
    server.emit(
      "drop",
      peer && {
        __proto__: null,
        ...ends,
        remoteAddress: peer.address,
        remotePort: peer.port,
        remoteFamily: peer.family,
      },
    );
  }
  if (isFull || (peer && server.blockList?.check(peer.address, peer.family))) return void native.close(fd);
  const { allowHalfOpen, pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark } = server;
  const socket = socketOf(fd, {
    allowHalfOpen,
    pauseOnCreate: pauseOnConnect,
    noDelay,
    keepAlive,
    keepAliveInitialDelay,
    highWaterMark,
  });
  socket.server = socket._server = server;
  server._connections++;
  server.emit("connection", socket);
}

export type Server = Listening;

export const Server = callable(
  Listening,
  function Server(given?: ServerOptions | Listener | null, listener?: Listener) {
    if (!(this instanceof Listening)) return Reflect.construct(Server, [given, listener]);
    if (typeof given === "function") [given, listener] = [null, given];
    if (given !== undefined && typeof given !== "object") throw invalidArgType("options", "Object", given);
    const options = given ?? {};
    EventEmitter.call(this);
    this._connections = 0;
    this._handle = null;
    this._unref = false;
    this._listeningId = 0;
    this.allowHalfOpen = !!options.allowHalfOpen;
    this.pauseOnConnect = !!options.pauseOnConnect;
    this.noDelay = !!options.noDelay;
    this.keepAlive = !!options.keepAlive;
    this.keepAliveInitialDelay = options.keepAliveInitialDelay ?? 0;
    this.highWaterMark = options.highWaterMark ?? getDefaultHighWaterMark();
    this.blockList = options.blockList;
    if (typeof listener === "function") this.on("connection", listener);
  },
);
