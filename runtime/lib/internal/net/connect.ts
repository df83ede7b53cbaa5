// Connecting a socket: looking its host up, and trying the addresses in turn.

import native from "ingot:net";
import { codedError, invalidArgType } from "../errors.ts";
import { addressError, type SystemError } from "../system-errors.ts";
import { validateFunction, validateNumber, validateString } from "../validate.ts";
import { isIP, toPort } from "./addresses.ts";
import type { BlockList } from "./block-list.ts";
import { type Found, HINTS, lookup, type LookupCallback, type LookupOptions } from "./lookup.ts";
import type { Socket } from "./socket.ts";
import { Descriptor, Origin } from "./transport.ts";

const ETIMEDOUT = -110;

export interface ConnectOptions {
  path?: string | null;
  port?: number | string;
  host?: string;
  family?: number;
  hints?: number;
  localAddress?: string;
  localPort?: number;
  lookup?: (host: string, options: LookupOptions, callback: LookupCallback) => void;
  autoSelectFamily?: boolean;
  autoSelectFamilyAttemptTimeout?: number;
  timeout?: number;
  blockList?: BlockList;
}

export const defaults = { autoSelectFamily: true, attemptTimeout: 500 };

function invalidAddress(address: unknown): Error {
  return codedError(TypeError, "ERR_INVALID_IP_ADDRESS", `Invalid IP address: ${address}`);
}

/** Alternates the families, starting with that of the first address. */
function interleave(found: Found[]): Found[] {
  const unique = [...new Map(found.map((one) => [one.address, one])).values()];
  const [first, other] = [true, false].map((isSame) =>
    unique.filter((one) => (one.family === found[0].family) === isSame),
  );
  return unique.flatMap((_, index) => [first[index], other[index]]).filter(Boolean);
}

export function startConnecting(socket: Socket, options: ConnectOptions): void {
  const { path, localAddress, localPort } = options;
  if (path) {
    validateString(path, "options.path");
    return attempt(socket, path, undefined, options, (status) => fail(socket, addressError(status, "connect", path)));
  }
  if (localAddress && !isIP(localAddress)) throw invalidAddress(localAddress);
  if (localPort) validateNumber(localPort, "options.localPort");
  if (options.port !== undefined && typeof options.port !== "number" && typeof options.port !== "string") {
    throw invalidArgType("options.port", ["number", "string"], options.port);
  }
  const port = toPort(options.port ?? 0);
  const host = options.host || "localhost";
  validateString(host, "options.host");
  if (isIP(host))
    return process.nextTick(tryInTurn, socket, [{ address: host, family: isIP(host) }], port, options, []);

  const find = options.lookup ?? lookup;
  validateFunction(find, "options.lookup");
  const { family } = options;
  const all = (options.autoSelectFamily ?? defaults.autoSelectFamily) && family !== 4 && family !== 6 && !localAddress;
  const hints = options.hints || (family ? 0 : HINTS.ADDRCONFIG);
  socket._host = host;
  find(host, all ? { family, hints, all } : { family, hints }, (error, address, foundFamily) => {
    const found = Array.isArray(address) ? address : [{ address: address!, family: foundFamily! }];
    for (const one of found) socket.emit("lookup", error, one.address, one.family, host);
    const usable = found.filter((one) => isIP(one.address));
    if (error || usable.length === 0) process.nextTick(fail, socket, error ?? invalidAddress(found[0]?.address));
    else tryInTurn(socket, interleave(usable), port, options, []);
  });
}

function fail(socket: Socket, error: Error): void {
  if (socket.connecting) socket.destroy(error);
}

function tryInTurn(
  socket: Socket,
  [{ address, family }, ...rest]: Found[],
  port: number,
  options: ConnectOptions,
  errors: SystemError[],
): void {
  if (!socket.connecting) return;
  const moveOn = (status: number, error = addressError(status, "connect", address, port)) => {
    if (!socket.connecting) return;
    errors.push(error);
    if (status !== ETIMEDOUT) socket.emit("connectionAttemptFailed", address, port, family, error);
    else socket.emit("connectionAttemptTimeout", address, port, family);
    if (rest.length === 0)
      return fail(
        socket,
        errors.length === 1 ? error : Object.assign(new AggregateError(errors), { code: errors[0].code }),
      );
    socket._handle?.close();
    socket._handle = null;
    tryInTurn(socket, rest, port, options, errors);
  };
  if (options.blockList?.check(address, `ipv${family}`)) {
    return moveOn(0, codedError(Error, "ERR_IP_BLOCKED", `IP(${address}) is blocked by net.BlockList`));
  }
  socket.emit("connectionAttempt", address, port, family);
  attempt(
    socket,
    address,
    port,
    options,
    moveOn,
    rest.length > 0 ? (options.autoSelectFamilyAttemptTimeout ?? defaults.attemptTimeout) : 0,
  );
}

function attempt(
  socket: Socket,
  address: string,
  port: number | undefined,
  options: ConnectOptions,
  onFailure: (status: number) => void,
  patience = 0,
): void {
  if (!socket.connecting) return;
  const { localAddress, localPort } = options;
  const local =
    port !== undefined && (localAddress || localPort)
      ? localAddress || (isIP(address) === 4 ? "0.0.0.0" : "::")
      : undefined;
  const fd = native.connect(address, port, local, localPort ?? 0);
  if (fd < 0) return process.nextTick(onFailure, fd);
  const timer = patience > 0 ? setTimeout(onFailure, patience, ETIMEDOUT).unref() : null;
  const conclude = (status: number) => {
    clearTimeout(timer);
    if (status < 0) onFailure(status);
    else socket._onConnected();
  };
  const descriptor = new Descriptor(fd, Origin.CONNECTING, socket, conclude);
  socket._adopt(descriptor);
  if (descriptor.status < 0) process.nextTick(conclude, descriptor.status);
}
