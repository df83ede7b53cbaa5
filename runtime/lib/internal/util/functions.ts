// The functions of `node:util` that wrap other functions.

import { formatWithOptions } from "ingot:inspect";
import { codedError, invalidArgType } from "../errors.ts";
import { validateFunction, validateString } from "../validate.ts";

const custom = Symbol.for("nodejs.util.promisify.custom");

function markPromisified(promising: Function): Function {
  return Object.defineProperty(promising, custom, { value: promising, configurable: true });
}

export function promisify(original: Function & { [custom]?: unknown }): Function {
  validateFunction(original, "original");
  // The timers are globals that are written in Rust, and have no such property.
  const timer = original === setTimeout ? "setTimeout" : original === setImmediate ? "setImmediate" : undefined;
  const own =
    original[custom] ||
    (timer && require<typeof import("../../timers/promises.ts")>("../../timers/promises.ts").default[timer]);
  if (own) {
    validateFunction(own, "util.promisify.custom");
    return markPromisified(own);
  }
  function promising(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value)));
    });
  }
  Object.setPrototypeOf(promising, Object.getPrototypeOf(original));
  return Object.defineProperties(markPromisified(promising), Object.getOwnPropertyDescriptors(original));
}
promisify.custom = custom;

export function callbackify(original: Function): Function {
  validateFunction(original, "original");
  function calling(this: unknown, ...args: unknown[]): void {
    const callback = args.pop();
    validateFunction(callback, "last argument");
    const report = (...outcome: unknown[]) => process.nextTick(() => callback.apply(this, outcome));
    const falsy = (reason: unknown) =>
      Object.assign(codedError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), {
        reason,
      });
    original.apply(this, args).then(
      (value: unknown) => report(null, value),
      (reason: unknown) => report(reason || falsy(reason)),
    );
  }
  Object.defineProperties(calling, Object.getOwnPropertyDescriptors(original));
  return Object.defineProperties(calling, {
    length: { value: original.length + 1 },
    name: { value: `${original.name}Callbackified` },
  });
}

export function inherits(Child: Function, Parent: Function): void {
  if (Child === undefined || Child === null) throw invalidArgType("ctor", "Function", Child);
  if (Parent === undefined || Parent === null) throw invalidArgType("superCtor", "Function", Parent);
  if (Parent.prototype === undefined) throw invalidArgType("superCtor.prototype", "Object", Parent.prototype);
  Object.defineProperty(Child, "super_", { value: Parent, writable: true, configurable: true });
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
}

const warnedCodes: Record<string, true> = Object.create(null);

export function deprecate(
  original: Function,
  message: string,
  code?: string,
  { modifyPrototype = true } = {},
): Function {
  if (code !== undefined) validateString(code, "code");
  let hasWarned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!hasWarned && !process.noDeprecation && !(code && warnedCodes[code])) {
      hasWarned = true;
      if (code) warnedCodes[code] = true;
      process.emitWarning(message, "DeprecationWarning", code);
    }
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (!modifyPrototype) return deprecated;
  Object.setPrototypeOf(deprecated, original);
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.defineProperty(deprecated, "length", { value: original.length });
}

function isDebugged(section: string): boolean {
  const patterns = process.env.NODE_DEBUG?.split(",") ?? [];
  return patterns.some((pattern) =>
    new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`, "i").test(section),
  );
}

export function debuglog(section: string, onFirstUse?: (log: Function) => void): Function {
  const enabled = isDebugged(section);
  function write(...args: unknown[]): void {
    if (enabled) console.error(`${section.toUpperCase()} ${process.pid}: ${formatWithOptions({}, ...args)}`);
  }
  function log(...args: unknown[]): void {
    if (typeof onFirstUse === "function") onFirstUse(Object.assign(write, { enabled }));
    onFirstUse = undefined;
    write(...args);
  }
  return Object.assign(log, { enabled });
}
