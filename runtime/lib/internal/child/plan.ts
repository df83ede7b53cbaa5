// From the arguments of `spawn` to what the native needs.

import { type Plan, signals } from "ingot:spawn";
import { codedError, invalidArgType, invalidArgValue } from "../errors.ts";
import { toPath } from "../fs/arguments.ts";
import { validateBoolean, validateInt32, validateInteger, validateObject, validateString } from "../validate.ts";

export const PIPE = -1;
const IGNORE = -2;

export interface SpawnOptions {
  cwd?: unknown;
  env?: Record<string, unknown> | null;
  argv0?: string | null;
  stdio?: unknown;
  detached?: boolean | null;
  uid?: number | null;
  gid?: number | null;
  shell?: boolean | string | null;
  signal?: AbortSignal;
  timeout?: number | null;
  killSignal?: string | number | null;
  serialization?: string;
  input?: unknown;
  maxBuffer?: number | null;
  encoding?: string | null;
}

export function signalNumber(signal: unknown): number {
  const number =
    typeof signal === "string"
      ? signals[signal.toUpperCase()]
      : Object.values(signals).find((known) => known === signal);
  if (number === undefined) throw codedError(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  return number;
}

export function signalName(number: number | null): string | null {
  return number === null ? null : (Object.keys(signals).find((name) => signals[name] === number) ?? null);
}

function withoutNull(text: string, name: string): string {
  if (text.includes("\0")) throw invalidArgValue(name, text, "must be a string without null bytes");
  return text;
}

function toText(value: unknown, name: string): string {
  validateString(value, name);
  return withoutNull(value, name);
}

/** One entry for each descriptor of the child, and at least three. */
export function listStdio(stdio: unknown = "pipe"): unknown[] {
  if (stdio === "pipe" || stdio === "ignore" || stdio === "inherit" || stdio === "overlapped")
    return [stdio, stdio, stdio];
  if (!Array.isArray(stdio)) throw invalidArgValue("stdio", stdio);
  return Array.from({ length: Math.max(stdio.length, 3) }, (_, index) => stdio[index]);
}

function toSource(entry: unknown, index: number): number {
  entry ??= index < 3 ? "pipe" : "ignore";
  if (entry === "pipe" || entry === "overlapped" || entry === "ipc") return PIPE;
  if (entry === "ignore") return IGNORE;
  if (entry === "inherit") return index;
  const stream = entry as { fd?: unknown; _handle?: { fd: number } | null };
  const fd = typeof entry === "number" ? entry : (stream.fd ?? stream._handle?.fd);
  if (typeof fd !== "number") throw invalidArgValue("stdio", entry);
  return fd < 0 ? PIPE : fd;
}

/** The arguments may be left out, with the options in their place. */
export function splitArguments(args: unknown, options: unknown): [args: unknown[], options: SpawnOptions] {
  if (args !== undefined && typeof args !== "object") throw invalidArgType("args", "object", args);
  if (!Array.isArray(args)) [args, options] = [[], args ?? options];
  if (options !== undefined) validateObject(options, "options");
  return [args as unknown[], { ...options }];
}

export function toPlan(command: unknown, given: unknown[], options: SpawnOptions): Plan {
  let file = toText(command, "file");
  if (file === "") throw invalidArgValue("file", file, "cannot be empty");
  let args = given.map((argument, index) => withoutNull(`${argument}`, `args[${index}]`));
  const { shell, uid, gid, detached, timeout } = options;
  for (const name of ["uid", "gid"] as const) validateInt32(options[name] ?? 0, `options.${name}`);
  validateBoolean(detached ?? false, "options.detached");
  validateInteger(timeout ?? 0, "timeout", 0);
  if (typeof (shell ?? false) !== "boolean" && typeof shell !== "string")
    throw invalidArgType("options.shell", ["boolean", "string"], shell);
  if (shell)
    [file, args] = [shell === true ? "/bin/sh" : toText(shell, "options.shell"), ["-c", [file, ...args].join(" ")]];

  const env: string[] = [];
  const variables = options.env || process.env;
  for (const name in variables) {
    const label = `options.env['${name}']`;
    if (variables[name] !== undefined) env.push(withoutNull(name, label), withoutNull(`${variables[name]}`, label));
  }
  return {
    file,
    args: [toText(options.argv0 ?? file, "options.argv0"), ...args],
    env,
    cwd: options.cwd ? toPath(options.cwd, "options.cwd") : undefined,
    uid: uid ?? undefined,
    gid: gid ?? undefined,
    detached: !!detached,
    stdio: listStdio(options.stdio ?? undefined).map(toSource),
  };
}
