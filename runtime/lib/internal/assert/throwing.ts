// The assertions about what a function throws or a promise is rejected with.

import { inspect } from "ingot:inspect";
import { codedError, invalidArgType, invalidArgValue, invalidReturnValue } from "../errors.ts";
import { areDeepEqual } from "../util/equality.ts";
import { validateFunction } from "../validate.ts";
import { AssertionError } from "./error.ts";

/** Empty if nothing was thrown. */
type Outcome = [error?: unknown];
type Bag = Record<string, unknown>;
type Expectation = [expected?: unknown, message?: string | Error];

function outcomeOf(action: unknown): Outcome {
  validateFunction(action, "fn");
  try {
    action();
    return [];
  } catch (error) {
    return [error];
  }
}

async function settled(source: unknown): Promise<Outcome> {
  const promise = typeof source === "function" ? source() : source;
  if (typeof promise?.then !== "function" || typeof promise.catch !== "function") {
    throw source === promise
      ? invalidArgType("promiseFn", ["Function", "Promise"], source)
      : invalidReturnValue("instance of Promise", "promiseFn", promise);
  }
  return promise.then(
    () => [],
    (error: unknown) => [error],
  );
}

function isErrorClass(value: Function): boolean {
  return value === Error || Object.prototype.isPrototypeOf.call(Error, value);
}

/** The properties of an error that were asked about. */
class Comparison {
  constructor(source: Bag, keys: string[]) {
    for (const key of keys) if (key in source) Reflect.set(this, key, source[key]);
  }
}

function propertyMismatch(actual: unknown, expected: Bag): string | undefined {
  const keys = expected instanceof Error ? [...Object.keys(expected), "name", "message"] : Object.keys(expected);
  const differ = (first: unknown, second: unknown) =>
    new AssertionError({ actual: first, expected: second, operator: "deepStrictEqual" }).message;
  if (typeof actual !== "object" || actual === null) return differ(actual, expected);
  if (keys.length === 0) throw invalidArgValue("error", expected, "may not be an empty object");
  const found = actual as Bag;
  const wanted = new Comparison(expected, keys) as Bag;
  for (const key of keys)
    if (typeof found[key] === "string" && wanted[key] instanceof RegExp && wanted[key].test(found[key]))
      wanted[key] = found[key];
  return keys.every((key) => key in found && areDeepEqual(found[key], wanted[key], "strict"))
    ? undefined
    : differ(new Comparison(found, keys), wanted);
}

/** Why the error is not the expected one, if it is not. */
function mismatch(actual: unknown, expected: object): string | undefined {
  if (expected instanceof RegExp) {
    return expected.test(String(actual))
      ? undefined
      : `The input did not match the regular expression ${expected}. Input:\n\n${inspect(String(actual))}\n`;
  }
  if (typeof expected !== "function") return propertyMismatch(actual, expected as Bag);
  if (expected.prototype !== undefined && actual instanceof expected) return undefined;
  if (isErrorClass(expected)) {
    const start = `The error is expected to be an instance of "${expected.name}". Received`;
    if (!(actual instanceof Error)) return `${start} "${inspect(actual, { depth: -1 })}"`;
    const name = actual.constructor?.name || actual.name;
    const received = name === expected.name ? "an error with identical name but a different prototype." : `"${name}"`;
    return `${start} ${received}${actual.message && `\n\nError message:\n\n${actual.message}`}`;
  }
  const verdict = expected.call({}, actual);
  if (verdict === true) return undefined;
  const caught = actual instanceof Error ? `\n\nCaught error:\n\n${actual}` : "";
  return `The ${expected.name && `"${expected.name}" `}validation function is expected to return "true". Received ${inspect(verdict)}${caught}`;
}

function expectError(caller: Function, noun: string, outcome: Outcome, rest: Expectation): void {
  const [actual] = outcome;
  if (typeof rest[0] === "string" && rest.length === 1) {
    const ambiguous = (what: string) =>
      codedError(
        TypeError,
        "ERR_AMBIGUOUS_ARGUMENT",
        `The "error/message" argument is ambiguous. The ${what} "${rest[0]}" is identical to the message.`,
      );
    if (actual === rest[0] || (actual as Error | undefined)?.message === rest[0])
      throw ambiguous(actual === rest[0] ? "error" : "error message");
    return expectError(caller, noun, outcome, [undefined, rest[0]]);
  }
  const [expected, message] = rest;
  if (expected !== undefined && typeof expected !== "object" && typeof expected !== "function") {
    throw invalidArgType("error", ["Object", "Error", "Function", "RegExp"], expected);
  }
  const name = (expected as Error | undefined)?.name;
  const missing = `Missing expected ${noun}${name ? ` (${name})` : ""}${message ? `: ${message}` : "."}`;
  const reason = outcome.length === 0 ? missing : expected ? mismatch(actual, expected) : undefined;
  if (reason === undefined) return;
  if (message instanceof Error) throw message;
  const error = new AssertionError({
    actual,
    expected,
    message: (outcome.length > 0 && message) || reason,
    operator: caller.name,
    stackStartFn: caller,
  });
  throw Object.assign(error, { generatedMessage: outcome.length > 0 && !message });
}

function expectNoError(caller: Function, noun: string, outcome: Outcome, rest: Expectation): void {
  if (outcome.length === 0) return;
  const [[actual], [expected, message]] = [outcome, typeof rest[0] === "string" ? [undefined, rest[0]] : rest];
  if (expected && typeof expected !== "function" && !(expected instanceof RegExp))
    throw invalidArgType("expected", ["Function", "RegExp"], expected);
  if (expected && mismatch(actual, expected) !== undefined) throw actual;
  const text = `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${(actual as Error | undefined)?.message}"`;
  throw new AssertionError({ actual, expected, message: text, operator: caller.name, stackStartFn: caller });
}

export function throws(action: unknown, ...rest: Expectation): void {
  expectError(throws, "exception", outcomeOf(action), rest);
}

export async function rejects(source: unknown, ...rest: Expectation): Promise<void> {
  expectError(rejects, "rejection", await settled(source), rest);
}

export function doesNotThrow(action: unknown, ...rest: Expectation): void {
  expectNoError(doesNotThrow, "exception", outcomeOf(action), rest);
}

export async function doesNotReject(source: unknown, ...rest: Expectation): Promise<void> {
  expectNoError(doesNotReject, "rejection", await settled(source), rest);
}
