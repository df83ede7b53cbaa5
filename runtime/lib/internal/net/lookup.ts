// `dns.lookup` and `dns.lookupService`, which ask the system's resolver on the thread pool.

import native from "ingot:net";
import { invalidArgType, invalidArgValue } from "../errors.ts";
import { validateBoolean, validateFunction, validateNumber, validateOneOf, validateString } from "../validate.ts";
import { isIP, toPort } from "./addresses.ts";

export const HINTS = { ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };
const ORDERS = ["verbatim", "ipv4first", "ipv6first"];

export interface Found {
  address: string;
  family: number;
}

export interface LookupOptions {
  family?: number | string;
  hints?: number;
  all?: boolean;
  verbatim?: boolean;
  order?: string;
}

export type LookupCallback = (error: Error | null, address?: string | Found[] | null, family?: number) => void;

let defaultOrder = "verbatim";

export function getDefaultResultOrder(): string {
  return defaultOrder;
}

export function setDefaultResultOrder(order: string): void {
  validateOneOf(order, "dnsOrder", ORDERS);
  defaultOrder = order;
}

function lookupError({ errno, code }: { errno: number; code: string }, syscall: string, hostname: string): Error {
  return Object.assign(new Error(`${syscall} ${code} ${hostname}`), { errno, code, syscall, hostname });
}

export function lookup(
  hostname: string,
  given: LookupOptions | number | LookupCallback | undefined,
  callback?: LookupCallback,
): void {
  if (hostname) validateString(hostname, "hostname");
  if (typeof given === "function") [given, callback] = [undefined, given];
  validateFunction(callback, "callback");
  if (given !== undefined && typeof given !== "number" && typeof given !== "object")
    throw invalidArgType("options", ["integer", "object"], given);
  const options = typeof given === "number" ? { family: given } : (given ?? {});
  const family = options.family === "IPv4" ? 4 : options.family === "IPv6" ? 6 : (options.family ?? 0);
  const [hints, all] = [options.hints ?? 0, options.all ?? false];
  const order =
    options.order ?? (options.verbatim === undefined ? defaultOrder : options.verbatim ? "verbatim" : "ipv4first");
  validateOneOf(family, typeof given === "number" ? "family" : "options.family", [0, 4, 6]);
  validateNumber(hints, "options.hints");
  if (hints & ~(HINTS.ADDRCONFIG | HINTS.ALL | HINTS.V4MAPPED)) throw invalidArgValue("hints", hints);
  validateBoolean(all, "options.all");
  validateOneOf(order, "options.order", ORDERS);
  if (!hostname) throw invalidArgValue("hostname", hostname, "must be a non-empty string");

  const answer = (addresses: string[]) => {
    const found = addresses.map((address) => ({ address, family: isIP(address) }));
    if (order !== "verbatim") found.sort((a, b) => (order === "ipv4first" ? a.family - b.family : b.family - a.family));
    if (all) callback(null, found);
    else callback(null, found[0].address, found[0].family);
  };
  if (isIP(hostname)) return process.nextTick(answer, [hostname]);
  const done = (failure: { errno: number; code: string } | null, addresses: string[]) =>
    failure ? callback(lookupError(failure, "getaddrinfo", hostname)) : answer(addresses);
  native.lookup(done, hostname, family as number, hints);
}

export function lookupService(
  address: string,
  port: unknown,
  callback: (error: Error | null, hostname?: string, service?: string) => void,
): void {
  if (!isIP(address)) throw invalidArgValue("address", address);
  const number = toPort(port);
  validateFunction(callback, "callback");
  native.lookupService(
    (failure, names) => (failure ? callback(lookupError(failure, "getnameinfo", address)) : callback(null, ...names)),
    address,
    number,
  );
}
