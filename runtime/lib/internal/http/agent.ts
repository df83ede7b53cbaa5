// `http.Agent`: a pool of connections for each origin. Packages replace its methods and read its tables.

import { callable } from "../callable.ts";
import { EventEmitter } from "../emitter.ts";
import { isIP } from "../net/addresses.ts";
import { connect, type Socket } from "../net/socket.ts";
import { onlyOnce } from "../objects.ts";
import { validateNumber, validateOneOf } from "../validate.ts";
import type { ClientRequest, RequestOptions } from "./request.ts";

export interface AgentOptions extends RequestOptions {
  keepAlive?: boolean;
  keepAliveMsecs?: number;
  agentKeepAliveTimeoutBuffer?: number;
  maxSockets?: number;
  maxFreeSockets?: number;
  maxTotalSockets?: number;
  scheduling?: string;
  noDelay?: boolean;
}

export type Created = (error: Error | null, socket?: Socket) => void;
type Table<T> = Record<string, T[] | undefined>;

function add<T>(table: Table<T>, name: string, item: T): void {
  (table[name] ??= []).push(item);
}

function remove<T>(table: Table<T>, name: string, item: T): void {
  const list = table[name];
  const at = list?.indexOf(item) ?? -1;
  if (at >= 0) list!.splice(at, 1);
  if (list?.length === 0) delete table[name];
}

function dropIdleSocket(this: Socket): void {
  this.destroy();
  this.emit("agentRemove");
}

export class Pool extends EventEmitter {
  declare options: AgentOptions;
  declare defaultPort: number;
  declare protocol: string;
  declare requests: Table<ClientRequest>;
  declare sockets: Table<Socket>;
  declare freeSockets: Table<Socket>;
  declare keepAlive: boolean;
  declare keepAliveMsecs: number;
  declare agentKeepAliveTimeoutBuffer: number;
  declare maxSockets: number;
  declare maxFreeSockets: number;
  declare maxTotalSockets: number;
  declare totalSocketCount: number;
  declare scheduling: string;

  createConnection(options: RequestOptions, _callback?: Created): Socket | undefined {
    return connect(options);
  }

  getName({ host, port, localAddress, family, socketPath }: RequestOptions = {}): string {
    const rest = `${family === 4 || family === 6 ? `:${family}` : ""}${socketPath ? `:${socketPath}` : ""}`;
    return `${host || "localhost"}:${port || ""}:${localAddress || ""}${rest}`;
  }

  addRequest(request: ClientRequest, given: RequestOptions): void {
    const options = optionsFor(this, request, given);
    const name = this.getName(options);
    for (let idle; (idle = this.freeSockets[name]?.at(this.scheduling === "fifo" ? 0 : -1));) {
      remove(this.freeSockets, name, idle);
      if (!idle.writable) continue;
      this.reuseSocket(idle, request);
      add(this.sockets, name, idle);
      return assign(this, request, idle);
    }
    if ((this.sockets[name]?.length ?? 0) < this.maxSockets && this.totalSocketCount < this.maxTotalSockets) {
      this.createSocket(request, options, (error, socket) =>
        error ? request.onSocket(socket, error) : assign(this, request, socket!),
      );
    } else {
      request._agentOptions = options;
      add(this.requests, name, request);
    }
  }

  createSocket(request: ClientRequest, given: RequestOptions, callback: Created): void {
    const options = optionsFor(this, request, given);
    const name = this.getName(options);
    const created: Created = onlyOnce((error, socket) => {
      if (error) return callback(error);
      add(this.sockets, name, socket!);
      this.totalSocketCount++;
      supervise(this, socket!, options);
      callback(null, socket);
    });
    const probing = this.keepAlive ? { keepAlive: true, keepAliveInitialDelay: this.keepAliveMsecs } : {};
    const socket = this.createConnection({ ...options, ...probing }, created);
    if (socket) created(null, socket);
  }

  removeSocket(socket: Socket, options: RequestOptions): void {
    const name = this.getName(options);
    remove(this.sockets, name, socket);
    if (!socket.writable) remove(this.freeSockets, name, socket);
    // The room that this makes goes to a request for the same origin, or else to one whose origin has no socket.
    const waiting = this.requests[name] ? name : Object.keys(this.requests).find((other) => !this.sockets[other]);
    const request = waiting === undefined ? undefined : this.requests[waiting]![0];
    if (request === undefined) return;
    remove(this.requests, waiting!, request);
    this.createSocket(request, request._agentOptions!, (error, made) =>
      error ? request.onSocket(made, error) : assign(this, request, made!),
    );
  }

  keepSocketAlive(socket: Socket): boolean {
    socket.setKeepAlive?.(true, this.keepAliveMsecs);
    socket.unref?.();
    let timeout = this.options.timeout || 0;
    const hint = `${(socket._httpMessage as ClientRequest | null)?.res?.headers["keep-alive"]}`;
    const seconds = hint.startsWith("timeout=") ? parseInt(hint.slice("timeout=".length), 10) : NaN;
    if (seconds >= 0) {
      // A request that is sent just as the server closes would fail.
      const safe = seconds * 1000 - this.agentKeepAliveTimeoutBuffer;
      if (safe <= 0) return false;
      timeout = Math.min(timeout, safe);
    }
    if (socket.timeout !== timeout) socket.setTimeout?.(timeout);
    return true;
  }

  reuseSocket(socket: Socket, request: ClientRequest): void {
    socket.removeListener("error", dropIdleSocket).removeListener("data", dropIdleSocket);
    socket.ref?.();
    request.reusedSocket = true;
  }

  destroy(): void {
    for (const socket of [this.freeSockets, this.sockets].flatMap((table) => Object.values(table).flat()))
      socket?.destroy();
  }
}

function optionsFor(agent: Pool, request: ClientRequest, given: RequestOptions): RequestOptions {
  const options: RequestOptions = { ...given, ...agent.options };
  if (options.socketPath) options.path = options.socketPath;
  if (!options.servername && options.servername !== "") {
    const host = `${request.getHeader("host") ?? options.host}`;
    const name = host.startsWith("[") ? host.slice(1, host.indexOf("]")) : isIP(host) ? host : host.split(":")[0];
    options.servername = isIP(name) ? "" : name;
  }
  return options;
}

function assign(agent: Pool, request: ClientRequest, socket: Socket): void {
  request.onSocket(socket);
  if (request.timeout !== undefined && request.timeout !== (agent.options.timeout || 0))
    socket.setTimeout?.(request.timeout);
}

function supervise(agent: Pool, socket: Socket, options: RequestOptions): void {
  const listeners = {
    free: () => agent.emit("free", socket, options),
    timeout: () => agent.freeSockets[agent.getName(options)]?.includes(socket) && socket.destroy(),
    close: () => forget(),
    agentRemove: () => forget(),
  };
  function forget(): void {
    for (const [name, listener] of Object.entries(listeners)) socket.removeListener(name, listener);
    agent.totalSocketCount--;
    agent.removeSocket(socket, options);
  }
  for (const [name, listener] of Object.entries(listeners)) socket.on(name, listener);
}

function onFree(this: Pool, socket: Socket, options: RequestOptions): void {
  const name = this.getName(options);
  const next = this.requests[name]?.[0];
  if (socket.writable && next !== undefined) {
    remove(this.requests, name, next);
    return assign(this, next, socket);
  }
  const isWanted = this.keepAlive && socket.writable && (socket._httpMessage as ClientRequest | null)?.shouldKeepAlive;
  const blocksOthers = this.totalSocketCount >= this.maxTotalSockets && Object.keys(this.requests).length > 0;
  if (
    !isWanted ||
    blocksOthers ||
    (this.freeSockets[name]?.length ?? 0) >= this.maxFreeSockets ||
    !this.keepSocketAlive(socket)
  ) {
    return void socket.destroy();
  }
  socket._httpMessage = null;
  remove(this.sockets, name, socket);
  add(this.freeSockets, name, socket);
  socket.once("error", dropIdleSocket);
  // Bytes that nobody has asked for must not pass for the next response. The listener waits for the response's `close`,
  // at which packages take a listener for `data` to mean that the body was cut short.
  queueMicrotask(() => {
    if (this.freeSockets[name]?.includes(socket)) socket.removeListener("data", dropIdleSocket).once("data", dropIdleSocket);
  });
}

export type Agent = Pool;

export const Agent = callable(Pool, function Agent(options?: AgentOptions) {
  if (!(this instanceof Pool)) return Reflect.construct(Agent, [options]);
  EventEmitter.call(this);
  this.options = Object.assign(Object.create(null), options, { noDelay: options?.noDelay ?? true, path: null });
  this.defaultPort = options?.defaultPort || 80;
  this.protocol = options?.protocol || "http:";
  this.requests = Object.create(null);
  this.sockets = Object.create(null);
  this.freeSockets = Object.create(null);
  this.keepAliveMsecs = options?.keepAliveMsecs || 1000;
  this.keepAlive = options?.keepAlive || false;
  this.maxSockets = options?.maxSockets || (Agent as { defaultMaxSockets?: number }).defaultMaxSockets!;
  this.maxFreeSockets = options?.maxFreeSockets || 256;
  this.scheduling = options?.scheduling || "lifo";
  this.maxTotalSockets = options?.maxTotalSockets ?? Infinity;
  this.totalSocketCount = 0;
  this.agentKeepAliveTimeoutBuffer = options?.agentKeepAliveTimeoutBuffer ?? 1000;
  validateOneOf(this.scheduling, "scheduling", ["fifo", "lifo"]);
  validateNumber(this.maxTotalSockets, "maxTotalSockets", 1);
  this.on("free", onFree);
});
Object.assign(Agent, { defaultMaxSockets: Infinity });

export const GLOBAL_AGENT_OPTIONS: AgentOptions = { keepAlive: true, scheduling: "lifo", timeout: 5000 };
export const shared: { agent: Agent } = { agent: new Agent(GLOBAL_AGENT_OPTIONS) };
