// The arguments that the functions of `node:fs` share.

import "ingot:buffer";
import { constants, type Path } from "ingot:fs";
import { codedError, invalidArgType, invalidArgValue } from "../errors.ts";
import { validateAbortSignal, validateInt32, validateUint32 } from "../validate.ts";

/** The options of all operations. Each reads and checks the ones that it has. */
export interface Options {
  encoding?: string | null;
  flag?: string | number;
  mode?: string | number;
  flush?: boolean;
  signal?: AbortSignal;
  recursive?: boolean;
  force?: boolean;
  withFileTypes?: boolean;
  bigint?: boolean;
  throwIfNoEntry?: boolean;
  persistent?: boolean;
  interval?: number;
}

interface FileUrl {
  href: string;
  protocol: string;
  hostname: string;
  pathname: string;
}

const NO_OPTIONS: Options = {};

function pathOfUrl(url: FileUrl): string {
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (url.hostname !== "") {
    throw codedError(
      TypeError,
      "ERR_INVALID_FILE_URL_HOST",
      `File URL host must be "localhost" or empty on ${process.platform}`,
    );
  }
  if (url.pathname.toLowerCase().includes("%2f")) {
    throw codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
  }
  return decodeURIComponent(url.pathname);
}

export function toPath(value: unknown, name = "path"): Path {
  let path: Path;
  if (typeof value === "string" || value instanceof Uint8Array) path = value;
  else if ((value as FileUrl | null)?.href && (value as FileUrl).protocol) path = pathOfUrl(value as FileUrl);
  else throw invalidArgType(name, ["string", "Buffer", "URL"], value);
  if (typeof path === "string" ? path.includes("\0") : path.includes(0)) {
    throw invalidArgValue(name, path, "must be a string, Uint8Array, or URL without null bytes");
  }
  return path;
}

export function toPathText(value: unknown, name?: string): string {
  const path = toPath(value, name);
  return typeof path === "string" ? path : Buffer.from(path).toString();
}

export function toDescriptor(value: unknown): number {
  validateInt32(value, "fd", 0);
  return value;
}

/** A path, or the descriptor of a file that is open. */
export function toTarget(value: unknown): Path | number {
  return typeof value === "number" && value >>> 0 === value ? value : toPath(value);
}

/** A string stands for its encoding. */
export function toOptions(value: unknown): Options {
  if (value === undefined || value === null || typeof value === "function") return NO_OPTIONS;
  if (typeof value !== "string" && typeof value !== "object")
    throw invalidArgType("options", ["string", "Object"], value);
  const options: Options = typeof value === "string" ? { encoding: value } : value;
  const { encoding } = options;
  if (encoding && encoding !== "utf8" && encoding !== "buffer" && !Buffer.isEncoding(encoding)) {
    throw invalidArgValue("encoding", encoding, "is invalid encoding");
  }
  validateAbortSignal(options.signal, "options.signal");
  return options;
}

/** The encoding of a result that is a `Buffer` by default. */
export function contentEncoding({ encoding }: Options): string | undefined {
  return encoding && encoding !== "buffer" ? encoding : undefined;
}

/** The encoding of a result that is a string by default. */
export function nameEncoding({ encoding }: Options): string | undefined {
  return encoding === "buffer" ? undefined : encoding || "utf8";
}

export function toMode(value: unknown, fallback?: number): number {
  value ??= fallback;
  if (typeof value === "string") {
    const isOctal = value !== "" && [...value].every((digit) => digit >= "0" && digit <= "7");
    if (!isOctal) throw invalidArgValue("mode", value, "must be a 32-bit unsigned integer or an octal string");
    value = parseInt(value, 8);
  }
  validateUint32(value, "mode");
  return value;
}

let flagsByName: Record<string, number | undefined> | undefined;

function listFlags(): Record<string, number> {
  const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND, O_EXCL, O_SYNC } = constants;
  const table: Record<string, number> = Object.create(null);
  const add = (names: string[], flags: number, direction: number) => {
    for (const name of names) [table[name], table[`${name}+`]] = [flags | direction, flags | O_RDWR];
  };
  add(["r"], 0, O_RDONLY);
  add(["rs", "sr"], O_SYNC, O_RDONLY);
  add(["w"], O_CREAT | O_TRUNC, O_WRONLY);
  add(["wx", "xw"], O_CREAT | O_TRUNC | O_EXCL, O_WRONLY);
  add(["a"], O_CREAT | O_APPEND, O_WRONLY);
  add(["ax", "xa"], O_CREAT | O_APPEND | O_EXCL, O_WRONLY);
  add(["as", "sa"], O_CREAT | O_APPEND | O_SYNC, O_WRONLY);
  return table;
}

export function toFlags(value: unknown): number {
  if (value === undefined || value === null) return constants.O_RDONLY;
  if (typeof value === "number") {
    validateInt32(value, "flags");
    return value;
  }
  const flags = (flagsByName ??= listFlags())[String(value)];
  if (flags === undefined) throw invalidArgValue("flags", value);
  return flags;
}

export function toSeconds(time: unknown, name = "time"): number {
  if (typeof time === "string" && !Number.isNaN(+time)) return +time;
  if (Number.isFinite(time)) return (time as number) < 0 ? Date.now() / 1000 : (time as number);
  if (time instanceof Date) return time.getTime() / 1000;
  throw invalidArgType(name, ["Date", "Time in seconds"], time);
}

/** One of the errors that Node's `cp` and `rm` raise themselves. */
export function refusal(
  code: string,
  summary: string,
  info: { code: string; message: string; path: string; syscall: string; errno: number },
): Error {
  const error = codedError(
    Error,
    code,
    `${summary}: ${info.syscall} returned ${info.code} (${info.message}) ${info.path}`,
  );
  Object.defineProperty(error, "name", { value: "SystemError", writable: true, configurable: true });
  return Object.assign(error, { info, errno: info.errno, syscall: info.syscall, path: info.path });
}
