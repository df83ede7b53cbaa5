import { describeReceived, format, inspect } from "ingot:inspect";
import { firstLineOf } from "ingot:types";
import { AssertionError } from "./internal/assert/error.ts";
import { doesNotReject, doesNotThrow, rejects, throws } from "./internal/assert/throwing.ts";
import { invalidArgType, missingArgs } from "./internal/errors.ts";
import { areDeepEqual } from "./internal/util/equality.ts";
import type { Mode } from "./internal/util/equality.ts";

type Test = (actual: unknown, expected: unknown) => boolean;

/** `given` is the caller's message: an error to throw, a function that makes the text, or the arguments of `format`. */
function failure(
  caller: Function,
  operator: string,
  actual: unknown,
  expected: unknown,
  given: unknown[],
  generated?: string,
): unknown {
  const [first] = given;
  if (first instanceof Error) return first;
  const message = typeof first === "function" ? first(actual, expected) : given.length > 1 ? format(...given) : first;
  const error = new AssertionError({ actual, expected, operator, message: message ?? generated, stackStartFn: caller });
  return Object.assign(error, { generatedMessage: !message });
}

/** The call that `text` starts with, as far as its parentheses close. */
function firstCall(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/(["'`])(?:\\.|(?!\1).)*\1|[()]/g)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth === 0) return text.slice(0, index + 1);
  }
  return text;
}

function truthAssertion(): (...args: unknown[]) => void {
  return function ok(...args) {
    if (args[0]) return;
    const holder = {};
    Error.captureStackTrace(holder, ok);
    const [line, column] = firstLineOf(holder) ?? [];
    const call = line && firstCall(line.slice(line.slice(0, column).search(/[\w$.]*$/)));
    const generated =
      args.length === 0
        ? "No value argument passed to `assert.ok()`"
        : call && `The expression evaluated to a falsy value:\n\n  ${call}\n`;
    throw failure(ok, "==", args[0], true, args.slice(1), generated);
  };
}

function comparison(name: string, test: Test, operator = name): (...args: unknown[]) => void {
  function assertion(...args: unknown[]): void {
    if (args.length < 2) throw missingArgs("actual", "expected");
    if (!test(args[0], args[1])) throw failure(assertion, operator, args[0], args[1], args.slice(2));
  }
  return Object.defineProperty(assertion, "name", { value: name });
}

function matching(
  name: string,
  shouldMatch: boolean,
): (text: unknown, pattern: unknown, ...message: unknown[]) => void {
  function assertion(text: unknown, pattern: unknown, ...message: unknown[]): void {
    if (!(pattern instanceof RegExp)) throw invalidArgType("regexp", "RegExp", pattern);
    if (typeof text === "string" && pattern.test(text) === shouldMatch) return;
    const generated =
      typeof text === "string"
        ? `The input ${shouldMatch ? "did" : "was expected to"} not match the regular expression ${pattern}. Input:\n\n${inspect(text)}\n`
        : `The "string" argument must be of type string. Received ${describeReceived(text)}`;
    throw failure(assertion, name, text, pattern, message, generated);
  }
  return Object.defineProperty(assertion, "name", { value: name });
}

function fail(...message: unknown[]): never {
  throw failure(fail, "fail", undefined, undefined, message, "Failed");
}

function ifError(value: unknown): void {
  if (value === undefined || value === null) return;
  const { message } = value as Error;
  const shown = typeof message === "string" ? message || value.constructor.name : inspect(value);
  throw failure(ifError, "ifError", value, null, [`ifError got unwanted exception: ${shown}`]);
}

const isLooselyEqual: Test = (actual, expected) => actual == expected || Object.is(actual, expected);
const deeply =
  (mode: Mode): Test =>
  (actual, expected) =>
    areDeepEqual(actual, expected, mode);
const not =
  (test: Test): Test =>
  (actual, expected) =>
    !test(actual, expected);

const ok = truthAssertion();
const assertions = {
  AssertionError,
  ok,
  fail,
  equal: comparison("equal", isLooselyEqual, "=="),
  notEqual: comparison("notEqual", not(isLooselyEqual), "!="),
  deepEqual: comparison("deepEqual", deeply("loose")),
  notDeepEqual: comparison("notDeepEqual", not(deeply("loose"))),
  deepStrictEqual: comparison("deepStrictEqual", deeply("strict")),
  notDeepStrictEqual: comparison("notDeepStrictEqual", not(deeply("strict"))),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", not(Object.is)),
  partialDeepStrictEqual: comparison("partialDeepStrictEqual", deeply("partial")),
  match: matching("match", true),
  doesNotMatch: matching("doesNotMatch", false),
  throws,
  rejects,
  doesNotThrow,
  doesNotReject,
  ifError,
};

export const strict = Object.assign(truthAssertion(), assertions, {
  equal: assertions.strictEqual,
  notEqual: assertions.notStrictEqual,
  deepEqual: assertions.deepStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
});
Object.assign(strict, { strict });

export default Object.assign(ok, assertions, { strict });
