// `AssertionError`, and the messages that show how two values differ.

import { inspect } from "ingot:inspect";
import type { InspectOptions } from "ingot:inspect";
import { edits } from "../util/diff.ts";
import { validateObject } from "../validate.ts";

export interface Details {
  message?: string;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  /** The stack leaves out this function and what it has called. */
  stackStartFn?: Function;
  diff?: "simple" | "full";
}

const HEADINGS: Record<string, string> = {
  strictEqual: "Expected values to be strictly equal:",
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  partialDeepStrictEqual: "Expected values to be partially and strictly deep-equal:",
};
const LEGEND = "\n+ actual - expected";
const CONTEXT_LINES = 5;
const MAX_LINES = 50;
/** Two values that take no more than this are shown side by side. */
const SHORT = 12;

function show(value: unknown): string {
  const plain = value instanceof Error ? withoutStack(value) : value;
  return inspect(plain, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    sorted: true,
    getters: true,
  });
}

function withoutStack(error: Error): Error {
  const copy = new Error(
    error.message,
    "cause" in error ? { cause: error.cause instanceof Error ? withoutStack(error.cause) : error.cause } : {},
  );
  delete copy.stack;
  return Object.assign(Object.setPrototypeOf(copy, Object.getPrototypeOf(error)), error);
}

function shortened(lines: string[]): string {
  return (lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES - 4), "..."] : lines).join("\n");
}

function isObject(value: unknown): boolean {
  return (typeof value === "object" && value !== null) || typeof value === "function";
}

function lineDifference(actual: string[], expected: string[], ignoresCommas: boolean): string {
  const all = edits(actual, expected, (a, b) => a === b || (ignoresCommas && (`${a},` === b || a === `${b},`)));
  const lines: string[] = [];
  let common: string[] = [];
  let hasSkipped = false;
  for (const [side, text] of all) {
    if (side === 0) {
      common.push(`  ${text}`);
      continue;
    }
    const skips = common.length > CONTEXT_LINES + 2;
    lines.push(
      ...(skips ? [...common.slice(0, CONTEXT_LINES), "...", common.at(-1)!] : common),
      `${side > 0 ? "+" : "-"} ${text}`,
    );
    hasSkipped ||= skips;
    common = [];
  }
  return `${LEGEND}${hasSkipped ? "\n... Skipped lines" : ""}\n\n${[...lines, ...common.slice(0, CONTEXT_LINES)].join("\n")}\n`;
}

function wordDifference(actual: unknown, expected: unknown, first: string, second: string): string {
  const quotes = 2 * (Number(typeof actual === "string") + Number(typeof expected === "string"));
  if (first.length + second.length - quotes <= SHORT && (actual !== 0 || expected !== 0))
    return `\n\n${first} !== ${second}\n`;
  const at =
    first.length + second.length <= 80 && quotes === 4
      ? first.split("").findIndex((unit, index) => unit !== second[index])
      : -1;
  return `${LEGEND}\n\n+ ${first}\n- ${second}\n${at > 2 ? `${" ".repeat(at + 2)}^\n` : ""}`;
}

function difference(actual: unknown, expected: unknown, operator: string, heading: string | undefined): string {
  const [first, second] = [show(actual).split("\n"), show(expected).split("\n")];
  const areObjects = isObject(actual) && isObject(expected);
  heading ||=
    areObjects && operator === "strictEqual"
      ? 'Expected "actual" to be reference-equal to "expected":'
      : HEADINGS[operator];
  if (first.length === 1 && second.length === 1 && !areObjects)
    return heading + wordDifference(actual, expected, first[0], second[0]);
  if (first.join("\n") === second.join("\n"))
    return `Values have same structure but are not reference-equal:\n\n${shortened(first)}\n`;
  return heading + lineDifference(first, second, isObject(actual));
}

function describe({ actual, expected, operator = "", message }: Details): string {
  if (operator in HEADINGS) return difference(actual, expected, operator, message);
  if (message !== undefined) return `${message}`;
  const [first, second] = [actual, expected]
    .map(show)
    .map((text) => (text.length > 1024 ? `${text.slice(0, 1021)}...` : text));
  switch (operator) {
    case "notStrictEqual":
    case "notDeepStrictEqual": {
      const wanted =
        operator === "notDeepStrictEqual"
          ? "not to be strictly deep-equal to"
          : isObject(actual)
            ? 'not to be reference-equal to "expected"'
            : "to be strictly unequal to";
      const lines = show(actual).split("\n");
      return `Expected "actual" ${wanted}:${lines.length > 1 ? `\n\n${shortened(lines)}\n` : first.length > 5 ? `\n\n${first}` : ` ${first}`}`;
    }
    case "deepEqual":
      return `Expected values to be loosely deep-equal:\n\n${first}\n\nshould loosely deep-equal\n\n${second}`;
    case "notDeepEqual":
      if (first === second) return `Expected "actual" not to be loosely deep-equal to:\n\n${first}`;
      return `Expected values not to be loosely deep-equal:\n\n${first}\n\nshould not loosely deep-equal\n\n${second}`;
    default:
      return `${first} ${operator} ${second}`;
  }
}

export class AssertionError extends Error {
  declare generatedMessage: boolean;
  declare code: string;

  constructor(details: Details) {
    validateObject(details, "options");
    const { message, actual, expected, operator, stackStartFn, diff = "simple" } = details;
    super(describe({ ...details, message: message ?? undefined }));
    Object.assign(this, { generatedMessage: !message, code: "ERR_ASSERTION", actual, expected, operator, diff });
    // The stack takes its first line from the name when it is first read.
    Object.defineProperty(this, "name", {
      value: "AssertionError [ERR_ASSERTION]",
      writable: true,
      configurable: true,
    });
    Error.captureStackTrace(this, stackStartFn);
    void this.stack;
    this.name = "AssertionError";
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message has shown the values in full. */
  [inspect.custom](_depth: number, options: InspectOptions): string {
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}
