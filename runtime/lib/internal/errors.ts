// Errors with Node's class, `code` and message. A code that one module alone throws is built there with `codedError`.

import { describeReceived, inspect, newCodedError, rangeMessage, typeMessage } from "ingot:inspect";

export type CodedError = Error & { code: string };
/** A callback whose first argument is the error, if there was one. */
export type Callback<T = void> = (error?: Error | null, value?: T) => void;

type ErrorClass = new (message: string) => Error;

/** An error of class `Base` that shows its code in `stack` and in `toString()`. */
export function codedError(Base: ErrorClass, code: string, message: string): CodedError {
  return newCodedError(Base.name, code, message);
}

/** "a", "a or b", "a, b, or c". */
export function listOf(items: readonly string[], word = "or"): string {
  if (items.length < 3) return items.join(` ${word} `);
  return `${items.slice(0, -1).join(", ")}, ${word} ${items[items.length - 1]}`;
}

const TYPE_NAMES = ["string", "function", "number", "object", "Function", "Object", "boolean", "bigint", "symbol"];

function describeExpected(expected: readonly string[]): string {
  let types: string[] = [];
  const classes: string[] = [];
  const others: string[] = [];
  for (const name of expected) {
    if (TYPE_NAMES.includes(name)) types.push(name.toLowerCase());
    else if (isCapital(name[0]) && !name.includes(" ")) classes.push(name);
    else others.push(name);
  }
  if (classes.length > 0 && types.includes("object")) {
    types = types.filter((name) => name !== "object");
    classes.push("Object");
  }
  const parts: string[] = [];
  if (types.length > 0) parts.push(`${types.length > 1 ? "one of type" : "of type"} ${listOf(types)}`);
  if (classes.length > 0) parts.push(`an instance of ${listOf(classes)}`);
  if (others.length > 1) parts.push(`one of ${listOf(others)}`);
  else if (others.length === 1) parts.push(others[0].toLowerCase() === others[0] ? others[0] : `an ${others[0]}`);
  return parts.join(" or ");
}

function isCapital(letter: string): boolean {
  return letter >= "A" && letter <= "Z";
}

export function invalidArgType(name: string, expected: string | readonly string[], actual: unknown): CodedError {
  const wanted = describeExpected(typeof expected === "string" ? [expected] : expected);
  return codedError(TypeError, "ERR_INVALID_ARG_TYPE", typeMessage(name, wanted, actual));
}

export function invalidArgValue(
  name: string,
  value: unknown,
  reason = "is invalid",
  Base: ErrorClass = TypeError,
): CodedError {
  const text = inspect(value);
  const shown = text.length > 128 ? `${text.slice(0, 128)}...` : text;
  const role = name.includes(".") ? "property" : "argument";
  return codedError(Base, "ERR_INVALID_ARG_VALUE", `The ${role} '${name}' ${reason}. Received ${shown}`);
}

export function outOfRange(name: string, range: string, value: unknown): CodedError {
  return codedError(RangeError, "ERR_OUT_OF_RANGE", rangeMessage(name, range, value));
}

/** Each item is a name, or a list of names of which one is needed. */
export function missingArgs(...names: (string | string[])[]): CodedError {
  const quoted = names.map((name) =>
    [name]
      .flat()
      .map((one) => `"${one}"`)
      .join(" or "),
  );
  const message = `The ${listOf(quoted, "and")} argument${names.length > 1 ? "s" : ""} must be specified`;
  return codedError(TypeError, "ERR_MISSING_ARGS", message);
}

export function invalidReturnValue(expected: string, name: string, value: unknown): CodedError {
  const message = `Expected ${expected} to be returned from the "${name}" function but got ${describeReceived(value)}.`;
  return codedError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
}

export function invalidThis(type: string): CodedError {
  return codedError(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${type}`);
}

export function invalidState(message: string, Base: ErrorClass = Error): CodedError {
  return codedError(Base, "ERR_INVALID_STATE", `Invalid state: ${message}`);
}

export function illegalConstructor(): CodedError {
  return codedError(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
}

export function methodNotImplemented(name: string): CodedError {
  return codedError(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${name} method is not implemented`);
}

export function unknownEncoding(encoding: unknown): CodedError {
  const shown = typeof encoding === "string" ? encoding : inspect(encoding);
  return codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${shown}`);
}

/** For a feature that Node has and ingot lacks. */
export function notImplemented(feature: string): CodedError {
  return codedError(Error, "ERR_NOT_IMPLEMENTED", `${feature} is not implemented in ingot`);
}

/** A function that throws `notImplemented`, for an export that exists only so that it can be imported. */
export function unavailable(feature: string): (...args: unknown[]) => never {
  return function () {
    throw notImplemented(feature);
  };
}

export class AbortError extends Error {
  declare code: string;

  constructor(message = "The operation was aborted", options?: ErrorOptions) {
    super(message, options);
    this.code = "ABORT_ERR";
    this.name = "AbortError";
  }
}

/** The error of an operation that `signal` has ended. */
export function abortedBy(signal: AbortSignal): AbortError {
  return new AbortError(undefined, { cause: signal.reason });
}

/** One error for a failure and for a second one that happened while handling it. Either may be missing. */
export function combineErrors<T extends Error | null | undefined>(inner: T, outer: T): T {
  if (!inner || !outer || inner === outer) return inner || outer;
  if (outer instanceof AggregateError) {
    outer.errors.push(inner);
    return outer;
  }
  const combined = new AggregateError([outer, inner], outer.message);
  return Object.assign(combined, { code: (outer as Partial<CodedError>).code }) as Error as T;
}
