// An operation is written once, as a function whose first argument is `done`. These give it its three forms.

import type { Done } from "ingot:fs";
import { validateFunction } from "../validate.ts";

// Each operation checks its own arguments.
export type Operation<T> = (done: Done<T>, ...args: any[]) => T;
/** An operation made of others: it yields each, and is resumed with its outcome. */
export type Steps<T> = Generator<(done: Done<unknown>) => unknown, T, unknown>;

function named<F extends Function>(name: string, form: F): F {
  return Object.defineProperty(form, "name", { value: name });
}

export function synchronous<T>(name: string, operation: Operation<T>): (...args: unknown[]) => T {
  return named(`${name}Sync`, (a?: unknown, b?: unknown, c?: unknown, d?: unknown, e?: unknown) =>
    operation(undefined, a, b, c, d, e),
  );
}

export function withCallback<T>(name: string, operation: Operation<T>): (...args: unknown[]) => void {
  return named(name, function (...args: unknown[]) {
    const at = args.findLastIndex((argument) => argument !== undefined);
    const callback = args[at];
    if (typeof callback !== "function") validateFunction(undefined, "cb");
    args.length = at;
    operation(callback as Done<T>, ...args);
  });
}

export function toPromise<T>(operation: Operation<T>, ...args: unknown[]): Promise<T> {
  return new Promise((resolve, reject) =>
    operation((error, value) => (error ? reject(error) : resolve(value)), ...args),
  );
}

export function withPromise<T>(name: string, operation: Operation<T>): (...args: unknown[]) => Promise<T> {
  return named(name, (...args: unknown[]) => toPromise(operation, ...args));
}

/** Runs `start`, and passes its result through `convert`. */
export function converted<Raw, T>(done: Done<T>, convert: (raw: Raw) => T, start: (done: Done<Raw>) => Raw): T {
  if (done === undefined) return convert(start(undefined));
  start((error, raw) => (error ? fail(done, error) : done(null, convert(raw))));
  return undefined as T;
}

export function fail<T>(done: Done<T>, error: unknown): void {
  (done as (error: unknown) => void)(error);
}

/** Completes an operation that has nothing to wait for. */
export function immediately<T>(done: Done<T>, value: T, ...more: unknown[]): T {
  if (done !== undefined) process.nextTick(done, null, value, ...more);
  return value;
}

/** One step of an operation: `const result = yield* step(operation, ...args)`. */
export function* step<T>(operation: Operation<T>, ...args: unknown[]): Steps<T> {
  return (yield (done) => operation(done, ...args)) as T;
}

export function run<T>(done: Done<T>, steps: Steps<T>): T {
  const resume = (error: unknown, value?: unknown) => (error ? steps.throw(error) : steps.next(value));
  if (done === undefined) {
    for (let next = steps.next(); ;) {
      if (next.done) return next.value;
      let error: unknown, value: unknown;
      try {
        value = next.value(undefined);
      } catch (thrown) {
        error = thrown;
      }
      next = resume(error, value);
    }
  }
  const advance = (error: unknown, value?: unknown): void => {
    let next;
    try {
      next = resume(error, value);
      if (!next.done) return void next.value(advance);
    } catch (thrown) {
      return next === undefined ? fail(done, thrown) : advance(thrown);
    }
    done(null, next.value);
  };
  process.nextTick(advance, null);
  return undefined as T;
}
