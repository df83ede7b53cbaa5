// `Headers`.

import { lowerName } from "ingot:http";
import { inspect, type InspectOptions } from "ingot:inspect";
import { refuseCloning } from "../cloning.ts";
import { exposeInterface } from "../objects.ts";

export type HeadersInit = Iterable<Iterable<unknown>> | Record<string, unknown>;

/** For each field: its name in lower case, its name as given, and its value. Only `set-cookie` occurs twice. */
type Fields = string[];

export let fieldsOf: (headers: Headers) => Fields;
export let freeze: (headers: Headers) => Headers;

export function toByteString(value: unknown): string {
  const text = `${value}`;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 255)
      throw new TypeError(
        `Cannot convert argument to a ByteString because the character at index ${index} has a value of ${code} which is greater than 255.`,
      );
  }
  return text;
}

function toKey(name: string, method: string): string {
  const key = lowerName(name);
  if (key === undefined) throw new TypeError(`Headers.${method}: "${toByteString(name)}" is an invalid header name.`);
  return key;
}

function isSpace(code: number): boolean {
  return code === 0x20 || code === 0x09 || code === 0x0a || code === 0x0d;
}

function toValue(given: unknown, method: string): string {
  const text = `${given}`;
  let start = 0;
  let end = text.length;
  while (start < end && isSpace(text.charCodeAt(start))) start++;
  while (start < end && isSpace(text.charCodeAt(end - 1))) end--;
  for (let index = start; index < end; index++) {
    const code = text.charCodeAt(index);
    if (code === 0 || code === 0x0a || code === 0x0d || code > 255) {
      throw new TypeError(`Headers.${method}: "${toByteString(text).slice(start, end)}" is an invalid header value.`);
    }
  }
  return end - start === text.length ? text : text.slice(start, end);
}

function positionOf(fields: Fields, key: string): number {
  for (let index = 0; index < fields.length; index += 3) if (fields[index] === key) return index;
  return -1;
}

export function requireArguments(count: number, needed: number, method: string): void {
  if (count < needed)
    throw new TypeError(
      `${method}: ${needed} argument${needed > 1 ? "s" : ""} required, but${count > 0 ? " only" : ""} ${count} found.`,
    );
}

export class Headers {
  #fields: Fields = [];
  #isFrozen = false;
  /** What iteration sees, until the next change. */
  #sorted: [string, string][] | null = null;

  constructor(init: HeadersInit | undefined = undefined) {
    if (init === undefined) return;
    if (Object(init) !== init) {
      throw new TypeError(
        "Headers constructor: init must be one of: sequence<sequence<ByteString>>, record<ByteString, ByteString>.",
      );
    }
    if (#fields in init && init[Symbol.iterator] === Headers.prototype.entries) {
      this.#fields = init.#fields.slice();
    } else if (Symbol.iterator in init) {
      for (const item of init as Iterable<Iterable<unknown>>) {
        const pair = Array.isArray(item) ? item : typeof item === "object" ? [...item] : [];
        if (pair.length !== 2)
          throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
        this.#append(`${pair[0]}`, pair[1]);
      }
    } else {
      for (const name of Object.keys(init)) this.#append(name, init[name]);
    }
  }

  #changing(): Fields {
    if (this.#isFrozen) throw new TypeError("immutable");
    this.#sorted = null;
    return this.#fields;
  }

  #append(name: string, given: unknown): void {
    const key = toKey(name, "append");
    const value = toValue(given, "append");
    const fields = this.#changing();
    const at = key === "set-cookie" ? -1 : positionOf(fields, key);
    if (at < 0) fields.push(key, name, value);
    else fields[at + 2] += `${key === "cookie" ? ";" : ","} ${value}`;
  }

  #remove(key: string): void {
    const fields = this.#changing();
    for (let at; (at = positionOf(fields, key)) >= 0;) fields.splice(at, 3);
  }

  #pairs(): [string, string][] {
    if (this.#sorted !== null) return this.#sorted;
    const fields = this.#fields;
    const pairs: [string, string][] = [];
    for (let index = 0; index < fields.length; index += 3) pairs.push([fields[index], fields[index + 2]]);
    return (this.#sorted = pairs.length < 2 ? pairs : pairs.sort((a, b) => (a[0] < b[0] ? -1 : a[0] > b[0] ? 1 : 0)));
  }

  append(name: unknown, value: unknown): void {
    requireArguments(arguments.length, 2, "Headers.append");
    this.#append(`${name}`, value);
  }

  delete(name: unknown): void {
    this.#remove(toKey(`${name}`, "delete"));
  }

  get(name: unknown): string | null {
    const key = toKey(`${name}`, "get");
    const at = positionOf(this.#fields, key);
    return at < 0 ? null : key === "set-cookie" ? this.getSetCookie().join(", ") : this.#fields[at + 2];
  }

  has(name: unknown): boolean {
    return positionOf(this.#fields, toKey(`${name}`, "has")) >= 0;
  }

  set(given: unknown, content: unknown): void {
    requireArguments(arguments.length, 2, "Headers.set");
    const name = `${given}`;
    const key = toKey(name, "set");
    const value = toValue(content, "set");
    if (key === "set-cookie") this.#remove(key);
    const fields = this.#changing();
    const at = positionOf(fields, key);
    if (at < 0) fields.push(key, name, value);
    else fields.splice(at, 3, key, name, value);
  }

  getSetCookie(): string[] {
    return this.#fields.filter((_, index, fields) => index % 3 === 2 && fields[index - 2] === "set-cookie");
  }

  keys(): PairIterator<string> {
    return new PairIterator(() => this.#pairs(), 0);
  }

  values(): PairIterator<string> {
    return new PairIterator(() => this.#pairs(), 1);
  }

  entries(): PairIterator<[string, string]> {
    return new PairIterator(() => this.#pairs(), 2);
  }

  forEach(callback: (value: string, name: string, headers: this) => void, thisArg: unknown = globalThis): void {
    for (let index = 0, pair; (pair = this.#pairs()[index]); index++) callback.call(thisArg, pair[1], pair[0], this);
  }

  declare [Symbol.iterator]: () => PairIterator<[string, string]>;

  [inspect.custom](_depth: number, options: InspectOptions): string {
    const names = this.#fields.filter((_, index) => index % 3 === 1);
    return `Headers ${inspect(Object.fromEntries(names.map((name) => [name, this.get(name)])), options)}`;
  }

  static {
    fieldsOf = (headers) => headers.#fields;
    freeze = (headers) => {
      headers.#isFrozen = true;
      return headers;
    };
  }
}
exposeInterface(Headers);
refuseCloning(Headers);
Object.defineProperty(Headers.prototype, Symbol.iterator, {
  value: Headers.prototype.entries,
  writable: true,
  configurable: true,
});

/** Iterates over a list that may change meanwhile. `part` is 0 for names, 1 for values and 2 for both. */
export class PairIterator<T> {
  #pairs: () => [string, unknown][];
  #part: number;
  #index = 0;

  constructor(pairs: () => [string, unknown][], part: number) {
    this.#pairs = pairs;
    this.#part = part;
  }

  next(): IteratorResult<T, undefined> {
    const pairs = this.#pairs();
    if (this.#index >= pairs.length) return { value: undefined, done: true };
    const pair = pairs[this.#index++];
    return { value: (this.#part === 2 ? [pair[0], pair[1]] : pair[this.#part]) as T, done: false };
  }

  declare [Symbol.iterator]: () => this;
}
Object.setPrototypeOf(PairIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())));
