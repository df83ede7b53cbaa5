// What the kinds of web stream share. They follow the WHATWG Streams Standard, whose order of promise jobs programs can see.
//
// Each public object keeps its state in a plain object under the key `slots`, and the logic is in that object's class.

import { inspect } from "ingot:inspect";
import type { InspectOptions } from "ingot:inspect";
import { markAsHandled } from "ingot:types";
import { codedError, illegalConstructor, invalidArgValue, invalidState, invalidThis } from "../errors.ts";
import type { Chunk } from "../streams/state.ts";
import { validateFunction, validateObject } from "../validate.ts";

export const slots = Symbol("kState");
/** The first argument by which this library calls constructors that programs may not. */
export const permit = Symbol("permit");

export type Deferred<T = void> = PromiseWithResolvers<T>;

export interface QueuingStrategy {
  highWaterMark?: number;
  size?(chunk: Chunk): number;
}

export function checkPermit(given: unknown): void {
  if (given !== permit) throw illegalConstructor();
}

export function stateError(message: string): Error {
  return invalidState(message, TypeError);
}

/** The state of `object`, which must be of the class that `name` stands for. */
export function slotsOf<T>(object: unknown, State: abstract new (...args: never[]) => T, name: string): T {
  const state = (object as { [slots]?: unknown } | null | undefined)?.[slots];
  if (!(state instanceof State)) throw invalidThis(name);
  return state;
}

/** What `action` returns, or a promise that is rejected with what it throws. Unlike an async function, it adds no jobs. */
export function attempt<T>(action: () => T | Promise<T>): Promise<T> {
  try {
    return Promise.resolve(action());
  } catch (error) {
    return Promise.reject(error);
  }
}

/** The method `name` of a source, a sink or a transformer, as a function that returns a promise. */
export function algorithm(owner: object, name: string, label: string): (...args: unknown[]) => Promise<void> {
  const method = (owner as Record<string, unknown>)[name];
  if (method === undefined) return () => Promise.resolve();
  validateFunction(method, `${label}.${name}`);
  if (name === "close") return async () => method.call(owner);
  if (name === "write" || name === "transform") return async (chunk, controller) => method.call(owner, chunk, controller);
  return async (argument) => method.call(owner, argument);
}

/** Runs the `start` method, and calls back when its result has settled. */
export function start(
  owner: { start?: unknown },
  controller: object,
  label: string,
  onStarted: () => void,
  onFailed: (error: unknown) => void,
): void {
  const method = owner.start;
  if (method !== undefined) validateFunction(method, `${label}.start`);
  const result = method?.call(owner, controller);
  new Promise((resolve) => resolve(result)).then(onStarted, onFailed);
}

export function resolved(): Deferred {
  const deferred = Promise.withResolvers<void>();
  deferred.resolve();
  return deferred;
}

/** Rejects a promise that nobody need look at. */
export function rejectQuietly(deferred: Deferred, reason: unknown): Deferred {
  deferred.reject(reason);
  markAsHandled(deferred.promise);
  return deferred;
}

export function rejected(reason: unknown): Deferred {
  return rejectQuietly(Promise.withResolvers(), reason);
}

export function highWaterMarkOf(strategy: QueuingStrategy | null | undefined, fallback: number): number {
  if (strategy !== undefined && strategy !== null) validateObject(strategy, "strategy");
  const limit = strategy?.highWaterMark === undefined ? fallback : +strategy.highWaterMark;
  if (!(limit >= 0)) throw invalidArgValue("strategy.highWaterMark", limit, undefined, RangeError);
  return limit;
}

/** Chunks with their sizes. */
export class SizedQueue {
  readonly chunks: Chunk[] = [];
  /** What it can take before it is full. */
  room: number;
  /** Kept only where a function gives them. */
  private readonly sizes: number[] = [];
  private total = 0;
  private readonly limit: number;
  private readonly size: ((chunk: Chunk) => number) | undefined;

  constructor(strategy: QueuingStrategy | null | undefined, defaultLimit: number) {
    this.size = strategy?.size ?? undefined;
    if (this.size !== undefined) validateFunction(this.size, "strategy.size");
    this.room = this.limit = highWaterMarkOf(strategy, defaultLimit);
  }

  sizeOf(chunk: Chunk): number {
    const { size } = this;
    return size === undefined ? 1 : size(chunk);
  }

  push(chunk: Chunk, givenSize: number): void {
    const size = +givenSize;
    if (!(size >= 0 && size < Infinity)) throw invalidArgValue("size", size, undefined, RangeError);
    this.chunks.push(chunk);
    if (this.size !== undefined) this.sizes.push(size);
    this.total += size;
    this.room = this.limit - this.total;
  }

  shift(): Chunk {
    const total = this.total - (this.size === undefined ? 1 : this.sizes.shift()!);
    this.total = total < 0 ? 0 : total;
    this.room = this.limit - this.total;
    return this.chunks.shift();
  }

  clear(): void {
    this.chunks.length = this.sizes.length = this.total = 0;
    this.room = this.limit;
  }
}

/** Has `inspect` show the name of the class and these fields. */
export function showAs<T extends object>(Class: { prototype: T; name: string }, fields: (object: T) => object): void {
  function show(this: T, depth: number, options: InspectOptions): unknown {
    return depth < 0 ? this : `${Class.name} ${inspect(fields(this), { ...options, depth: depth - 1 })}`;
  }
  Object.defineProperty(Class.prototype, inspect.custom, { value: show, writable: true, configurable: true });
}

export function missingOption(name: string): Error {
  return codedError(TypeError, "ERR_MISSING_OPTION", `${name} is required`);
}
