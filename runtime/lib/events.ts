// `node:events`. The class is in `internal/emitter.ts`; this adds the functions around it.

import { listenersOf } from "ingot:event-target";
import { EventEmitter, defaults, maxListenersOf } from "./internal/emitter.ts";
import type { EventName, Listener } from "./internal/emitter.ts";
import { abortedBy, invalidArgType } from "./internal/errors.ts";
import { addAbortListener } from "./internal/abort.ts";
import { defineLazy } from "./internal/objects.ts";
import {
  validateAbortSignal,
  validateBoolean,
  validateInteger,
  validateNumber,
  validateObject,
} from "./internal/validate.ts";

export { EventEmitter };
export type { EventName, Listener };

type Source = EventEmitter & Partial<EventTarget> & { pause?(): void; resume?(): void };

interface OnOptions {
  signal?: AbortSignal;
  close?: EventName[];
  highWaterMark?: number;
  lowWaterMark?: number;
  /** Yields the first argument of each event instead of all. */
  [firstArgumentOnly]?: boolean;
}

export const firstArgumentOnly = Symbol("kFirstEventParam");
const targetLimits = new WeakMap<object, number>();

function isEventTarget(value: unknown): value is EventTarget {
  return typeof (value as EventTarget | undefined)?.addEventListener === "function";
}

function listen(source: Source, name: EventName, listener: Listener, once = false): void {
  if (typeof source.on === "function") once ? source.once(name, listener) : source.on(name, listener);
  else if (isEventTarget(source)) source.addEventListener(name as string, listener, { once });
  else throw invalidArgType("emitter", "EventEmitter", source);
}

function unlisten(source: Source, name: EventName, listener: Listener): void {
  if (typeof source.removeListener === "function") source.removeListener(name, listener);
  else source.removeEventListener?.(name as string, listener);
}

export async function once(
  source: Source,
  name: EventName,
  options: { signal?: AbortSignal } = {},
): Promise<unknown[]> {
  validateObject(options, "options");
  const { signal } = options;
  validateAbortSignal(signal, "options.signal");
  if (signal?.aborted) throw abortedBy(signal);
  return new Promise((resolve, reject) => {
    const watchesErrors = name !== "error" && typeof source.once === "function";
    const fail = (error: unknown) => {
      unlisten(source, name, succeed);
      stopWatching();
      reject(error);
    };
    const succeed = (...args: unknown[]) => {
      stopWatching();
      resolve(args);
    };
    const abort = () => fail(abortedBy(signal!));
    const stopWatching = () => {
      if (watchesErrors) source.removeListener("error", fail);
      signal?.removeEventListener("abort", abort);
    };
    listen(source, name, succeed, true);
    if (watchesErrors) source.once("error", fail);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

export function on(source: Source, name: EventName, options: OnOptions = {}): AsyncIterableIterator<unknown> {
  validateObject(options, "options");
  const { signal, close = [], highWaterMark = Number.MAX_SAFE_INTEGER, lowWaterMark = 1 } = options;
  validateAbortSignal(signal, "options.signal");
  if (signal?.aborted) throw abortedBy(signal);
  validateInteger(highWaterMark, "options.highWaterMark", 1);
  validateInteger(lowWaterMark, "options.lowWaterMark", 1);

  const unread: unknown[] = [];
  const readers: PromiseWithResolvers<IteratorResult<unknown>>[] = [];
  const added: [EventName, Listener][] = [];
  let failure: { error: unknown } | undefined;
  let isPaused = false;
  let isFinished = false;

  function add(event: EventName, listener: Listener): void {
    listen(source, event, listener);
    added.push([event, listener]);
  }

  function deliver(value: unknown): void {
    if (readers.length > 0) return readers.shift()!.resolve({ value, done: false });
    unread.push(value);
    if (!isPaused && unread.length > highWaterMark) {
      isPaused = true;
      source.pause?.();
    }
  }

  function fail(error: unknown): void {
    if (readers.length > 0) readers.shift()!.reject(error);
    else failure = { error };
    finish();
  }

  function finish(): Promise<IteratorResult<unknown>> {
    subscription?.[Symbol.dispose]();
    for (const [event, listener] of added.splice(0)) unlisten(source, event, listener);
    isFinished = true;
    const result = { value: undefined, done: true } as const;
    while (readers.length > 0) readers.shift()!.resolve(result);
    return Promise.resolve(result);
  }

  add(name, options[firstArgumentOnly] ? deliver : (...args) => deliver(args));
  if (name !== "error" && typeof source.on === "function") add("error", fail);
  for (const event of close) add(event, finish);
  const subscription = signal && addAbortListener(signal, () => fail(abortedBy(signal)));

  const iterator = {
    next(): Promise<IteratorResult<unknown>> {
      if (unread.length > 0) {
        const value = unread.shift();
        if (isPaused && !isFinished && unread.length < lowWaterMark) {
          source.resume?.();
          isPaused = false;
        }
        return Promise.resolve({ value, done: false });
      }
      if (failure) {
        const { error } = failure;
        failure = undefined;
        return Promise.reject(error);
      }
      if (isFinished) return finish();
      const reader = Promise.withResolvers<IteratorResult<unknown>>();
      readers.push(reader);
      return reader.promise;
    },
    return: finish,
    throw(error: unknown): void {
      if (!(error instanceof Error)) throw invalidArgType("EventEmitter.AsyncIterator", "Error", error);
      fail(error);
    },
  };
  return Object.setPrototypeOf(iterator, Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype)));
}

export function getEventListeners(source: Source, name: EventName): Function[] {
  if (typeof source.listeners === "function") return source.listeners(name);
  if (!isEventTarget(source)) throw invalidArgType("emitter", ["EventEmitter", "EventTarget"], source);
  return listenersOf(source, name);
}

export function getMaxListeners(source: Source): number {
  if (typeof source?.getMaxListeners === "function") return maxListenersOf(source);
  if (!isEventTarget(source)) throw invalidArgType("emitter", ["EventEmitter", "EventTarget"], source);
  return targetLimits.get(source) ?? ("aborted" in source ? 0 : defaults.maxListeners);
}

export function setMaxListeners(limit: number = defaults.maxListeners, ...sources: Source[]): void {
  validateNumber(limit, "setMaxListeners", 0);
  if (sources.length === 0) defaults.maxListeners = limit;
  for (const source of sources) {
    if (typeof source.setMaxListeners === "function") source.setMaxListeners(limit);
    else if (isEventTarget(source)) targetLimits.set(source, limit);
    else throw invalidArgType("eventTargets", ["EventEmitter", "EventTarget"], source);
  }
}

function listenerCount(source: Source, name: EventName): number {
  return typeof source.listenerCount === "function"
    ? source.listenerCount(name)
    : getEventListeners(source, name).length;
}

Object.defineProperties(EventEmitter, {
  captureRejections: {
    enumerable: true,
    get: () => defaults.captureRejections,
    set(value: unknown) {
      validateBoolean(value, "EventEmitter.captureRejections");
      defaults.captureRejections = value;
    },
  },
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaults.maxListeners,
    set(limit: unknown) {
      validateNumber(limit, "defaultMaxListeners", 0);
      defaults.maxListeners = limit;
    },
  },
});

defineLazy(
  EventEmitter,
  () => require<typeof import("./internal/emitter-resource.ts")>("./internal/emitter-resource.ts"),
  ["EventEmitterAsyncResource"],
);

export default Object.assign(EventEmitter, {
  addAbortListener,
  once,
  on,
  getEventListeners,
  getMaxListeners,
  listenerCount,
  EventEmitter,
  usingDomains: false,
  setMaxListeners,
});
