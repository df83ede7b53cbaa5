// IP addresses and ports, and the arguments of `connect` and `listen`.

import { inspect } from "ingot:inspect";
import { parseAddress } from "ingot:net";
import type { Listener } from "../emitter.ts";
import { codedError } from "../errors.ts";

/** 4, 6, or 0 for what is no address. */
export function isIP(text: unknown): number {
  const length = parseAddress(text)?.bytes.length;
  return length === undefined ? 0 : length === 4 ? 4 : 6;
}

export function toPort(port: unknown, name = "Port"): number {
  const isNumeric = typeof port === "number" || (typeof port === "string" && port.trim() !== "");
  if (isNumeric && +port === +port >>> 0 && +port <= 0xffff) return +port;
  const received = port === undefined || port === null ? port : `type ${typeof port} (${inspect(port)})`;
  throw codedError(RangeError, "ERR_SOCKET_BAD_PORT", `${name} should be >= 0 and < 65536. Received ${received}.`);
}

export function isPath(value: unknown): value is string {
  return typeof value === "string" && !(Number(value) >= 0);
}

/** The options and the callback, from `(options)`, `(path)` or `(port, host)`. */
export function normalizeArguments<Options>(args: unknown[]): [options: Options, callback: Listener | null] {
  const [first, second] = args;
  if (Array.isArray(first)) return first as [Options, Listener | null];
  const last = args[args.length - 1];
  let options: object;
  if (typeof first === "object" && first !== null) options = first;
  else if (args.length === 0 || typeof first === "function") options = {};
  else if (isPath(first)) options = { path: first };
  else options = typeof second === "string" ? { port: first, host: second } : { port: first };
  return [options as Options, typeof last === "function" ? (last as Listener) : null];
}
