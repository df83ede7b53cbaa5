// Deep comparison, for `node:assert` and `util.isDeepStrictEqual`.

import { Buffer } from "ingot:buffer";
import { areSameData, kindOf } from "ingot:types";
import { bytesOf } from "../bytes.ts";

/** `partial` asks only that what the second value has is in the first. `shape` is `strict` without prototypes. */
export type Mode = "loose" | "strict" | "shape" | "partial";

type Bag = Record<PropertyKey, unknown>;

const BOXES: Record<string, { prototype: { valueOf(): unknown } }> = { Number, String, Boolean, BigInt, Symbol };
const isEnumerable = (object: object, key: PropertyKey) => Object.prototype.propertyIsEnumerable.call(object, key);
const tagOf = (object: object) => Object.prototype.toString.call(object);
const isObject = (value: unknown): value is Bag => typeof value === "object" && value !== null;

class Comparison {
  private readonly mode: Mode;
  /** The pairs that are being compared. One that comes up again is taken to be equal. */
  private readonly actuals: object[] = [];
  private readonly expecteds: object[] = [];

  constructor(mode: Mode) {
    this.mode = mode;
  }

  values(actual: unknown, expected: unknown): boolean {
    if (Object.is(actual, expected)) return true;
    if (!isObject(actual) || !isObject(expected))
      return this.mode === "loose" && !isObject(actual) && !isObject(expected) && actual == expected;
    const [first, second] = [this.actuals.indexOf(actual), this.expecteds.indexOf(expected)];
    if (first >= 0 && second >= 0) return first === second;
    this.actuals.push(actual);
    this.expecteds.push(expected);
    const areEqual =
      this.haveSameKind(actual, expected) && this.contents(actual, expected) && this.properties(actual, expected);
    this.actuals.pop();
    this.expecteds.pop();
    return areEqual;
  }

  private haveSameKind(actual: Bag, expected: Bag): boolean {
    if (tagOf(actual) !== tagOf(expected) || Array.isArray(actual) !== Array.isArray(expected)) return false;
    const kinds = [kindOf(actual), kindOf(expected)];
    if (kinds[0] !== kinds[1] && !kinds.includes("Proxy")) return false;
    return this.mode !== "strict" || Object.getPrototypeOf(actual) === Object.getPrototypeOf(expected);
  }

  /** What objects of the same kind have besides their enumerable properties. */
  private contents(actual: Bag, expected: Bag): boolean {
    const kind = kindOf(actual)!;
    const agreeOn = (...keys: string[]) =>
      keys.every((key) => (this.mode === "partial" && !expected[key]) || this.values(actual[key], expected[key]));
    if (Array.isArray(actual)) return this.elements(actual, expected as unknown as unknown[]);
    if (kind === "ArrayBuffer" || ArrayBuffer.isView(actual)) return this.bytes(actual, expected);
    if (kind === "Error" || actual instanceof Error) {
      return (
        agreeOn("message", "name", "cause", "errors") &&
        (this.mode === "partial" || Object.hasOwn(actual, "cause") === Object.hasOwn(expected, "cause"))
      );
    }
    if (kind in BOXES)
      return Object.is(
        ...([actual, expected].map((box) => BOXES[kind].prototype.valueOf.call(box)) as [unknown, unknown]),
      );
    switch (kind) {
      case "Date":
        return Object.is(Date.prototype.getTime.call(actual), Date.prototype.getTime.call(expected));
      case "RegExp":
        return agreeOn("source", "flags", "lastIndex");
      case "URL":
        return agreeOn("href");
      case "Map":
      case "Set":
        return this.members(actual as never, expected as never, kind === "Map");
      case "WeakMap":
      case "WeakSet":
      case "Promise":
        return false;
      default:
        return tagOf(actual) !== "[object KeyObject]" || (actual.equals as Function)(expected);
    }
  }

  private elements(actual: ArrayLike<unknown>, expected: ArrayLike<unknown>): boolean {
    if (this.mode === "partial") {
      let next = 0;
      return Array.prototype.every.call(expected, (wanted) => {
        while (next < actual.length) if (this.values(actual[next++], wanted)) return true;
        return false;
      });
    }
    if (actual.length !== expected.length) return false;
    for (let index = 0; index < actual.length; index++) {
      if (!this.values(actual[index], expected[index])) return false;
      if (actual[index] === undefined && this.mode !== "loose" && index in actual !== index in expected) return false;
    }
    return true;
  }

  private bytes(actual: Bag, expected: Bag): boolean {
    const [first, second] = [bytesOf(actual)!, bytesOf(expected)!];
    if (this.mode === "partial")
      return "length" in actual ? this.elements(actual as never, expected as never) : this.elements(first, second);
    return this.mode === "loose" && tagOf(actual).includes("Float")
      ? this.elements(actual as never, expected as never)
      : Buffer.compare(first, second) === 0;
  }

  /** Pairs up the entries of two maps or two sets, in any order. */
  private members(actual: Map<unknown, unknown>, expected: Map<unknown, unknown>, hasValues: boolean): boolean {
    if (this.mode === "partial" ? actual.size < expected.size : actual.size !== expected.size) return false;
    const unmatched = new Map(actual.entries());
    const agree = (key: unknown, value: unknown) => !hasValues || this.values(unmatched.get(key), value);
    const rest = Array.from(expected.entries()).filter(
      ([key, value]) => !(unmatched.has(key) && agree(key, value) && unmatched.delete(key)),
    );
    return rest.every(([wanted, value]) => {
      if (!isObject(wanted) && this.mode !== "loose") return false;
      for (const key of unmatched.keys())
        if (this.values(key, wanted) && agree(key, value)) return unmatched.delete(key);
      return false;
    });
  }

  private keysOf(object: Bag): PropertyKey[] {
    const symbols =
      this.mode === "loose" ? [] : Object.getOwnPropertySymbols(object).filter((key) => isEnumerable(object, key));
    const names = Object.keys(object);
    // Indices come first, and have been compared as elements.
    const isList = Array.isArray(object) || ArrayBuffer.isView(object);
    return [...names.slice(isList ? names.findLastIndex((name) => `${+name >>> 0}` === name) + 1 : 0), ...symbols];
  }

  private properties(actual: Bag, expected: Bag): boolean {
    const keys = this.keysOf(expected);
    if (this.mode !== "partial" && keys.length !== this.keysOf(actual).length) return false;
    return keys.every((key) => isEnumerable(actual, key) && this.values(actual[key], expected[key]));
  }
}

export function areDeepEqual(actual: unknown, expected: unknown, mode: Mode): boolean {
  return areSameData(actual, expected) || new Comparison(mode).values(actual, expected);
}

export function isDeepStrictEqual(first: unknown, second: unknown, skipsPrototypes?: boolean): boolean {
  return areDeepEqual(first, second, skipsPrototypes ? "shape" : "strict");
}

export function isPartialDeepStrictEqual(actual: unknown, expected: unknown): boolean {
  return areDeepEqual(actual, expected, "partial");
}
