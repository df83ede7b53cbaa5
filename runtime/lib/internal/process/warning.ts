// `process.emitWarning`.

import { invalidArgType } from "../errors.ts";
import { validateString } from "../validate.ts";
import type { Warning } from "./emitter.ts";

interface WarningOptions {
  type?: string;
  code?: string;
  detail?: string;
}

export function emitWarning(
  warning: string | Warning,
  type?: string | WarningOptions | Function,
  code?: string | Function,
): void {
  let options: WarningOptions;
  if (typeof type === "object" && type !== null) options = type;
  else options = typeof type === "function" ? {} : { type, code: typeof code === "function" ? undefined : code };
  if (options.type !== undefined) validateString(options.type, "type");
  if (options.code !== undefined) validateString(options.code, "code");
  if (typeof warning === "string") {
    warning = new Error(warning);
    warning.name = options.type || "Warning";
    if (options.code !== undefined) warning.code = options.code;
    if (typeof options.detail === "string") warning.detail = options.detail;
  } else if (!(warning instanceof Error)) {
    throw invalidArgType("warning", ["Error", "string"], warning);
  }
  const isDeprecation = warning.name === "DeprecationWarning";
  if (isDeprecation && process.noDeprecation) return;
  process.nextTick(() => {
    if (isDeprecation && process.throwDeprecation) throw warning;
    process.emit("warning", warning);
  });
}
