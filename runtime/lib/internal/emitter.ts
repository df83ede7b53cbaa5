// `EventEmitter`. Packages call it on objects of their own and copy its methods, so every method copes with a
// receiver that the constructor has not seen.

import { inspect } from "ingot:inspect";
import { codedError } from "./errors.ts";
import { validateBoolean, validateFunction, validateNumber } from "./validate.ts";

export type EventName = string | symbol;
// The arguments of an event are whatever its emitter passes.
export type Listener = (...args: any[]) => unknown;
/** The wrapper that `once` adds has the original as `listener`. */
type Stored = Listener & { listener?: Listener };
/** An array is never changed while an `emit` may be walking it, apart from growing at its end. */
type Listeners = Stored | (Stored[] & { warned?: boolean });

/** Whether the names stay in `_events` when their listeners go. Streams have it so, to keep one shape. */
const keepsNames = Symbol("shapeMode");
const capturesRejections = Symbol("kCapture");
export const errorMonitor = Symbol("events.errorMonitor");
export const captureRejectionSymbol = Symbol.for("nodejs.rejection");

export interface EventEmitter {
  _events: Record<EventName, Listeners | undefined>;
  _eventsCount: number;
  _maxListeners: number | undefined;
  [keepsNames]: boolean;
  [capturesRejections]: boolean;
  [captureRejectionSymbol]?(error: Error, name: EventName, ...args: unknown[]): void;
  setMaxListeners(limit: number): this;
  getMaxListeners(): number;
  emit(name: EventName, ...args: unknown[]): boolean;
  addListener(name: EventName, listener: Listener): this;
  on(name: EventName, listener: Listener): this;
  prependListener(name: EventName, listener: Listener): this;
  once(name: EventName, listener: Listener): this;
  prependOnceListener(name: EventName, listener: Listener): this;
  removeListener(name: EventName, listener: Listener): this;
  off(name: EventName, listener: Listener): this;
  removeAllListeners(name?: EventName): this;
  listeners(name: EventName): Listener[];
  rawListeners(name: EventName): Listener[];
  listenerCount(name: EventName, listener?: Listener): number;
  eventNames(): EventName[];
}

export interface EmitterOptions {
  captureRejections?: boolean;
}

/** A constructor that can also be called on an object that exists. */
export interface CallableClass<Instance, Arguments extends unknown[]> {
  new (...args: Arguments): Instance;
  (this: Instance, ...args: Arguments): void;
  prototype: Instance;
}

export const defaults = { maxListeners: 10, captureRejections: false };

export const EventEmitter = function EventEmitter(this: EventEmitter, options?: EmitterOptions) {
  (EventEmitter as unknown as { init: typeof init }).init.call(this, options);
} as CallableClass<EventEmitter, [options?: EmitterOptions]>;

function init(this: EventEmitter, options?: EmitterOptions): void {
  const hasOwnEvents = this._events !== undefined && this._events !== Object.getPrototypeOf(this)._events;
  if (!hasOwnEvents) clear(this);
  this._maxListeners = this._maxListeners || undefined;
  this[keepsNames] = hasOwnEvents;
  if (options?.captureRejections) validateBoolean(options.captureRejections, "options.captureRejections");
  this[capturesRejections] = options?.captureRejections || defaults.captureRejections;
}

function clear(emitter: EventEmitter): void {
  emitter._events = Object.create(null);
  emitter._eventsCount = 0;
}

export function maxListenersOf(emitter: EventEmitter): number {
  return emitter._maxListeners ?? defaults.maxListeners;
}

function setMaxListeners(this: EventEmitter, limit: number): EventEmitter {
  validateNumber(limit, "setMaxListeners", 0);
  this._maxListeners = limit;
  return this;
}

function getMaxListeners(this: EventEmitter): number {
  return maxListenersOf(this);
}

function emit(this: EventEmitter, name: EventName, ...args: unknown[]): boolean {
  // This is small, and only spreads `args`, so that a caller can take it in and know the name.
  const events = this._events;
  if (name === "error") checkError(this, ...args);
  if (events === undefined) return false;
  const listener = events[name];
  if (typeof listener !== "function") return listener !== undefined && callEach(this, name, listener, ...args);
  const result = listener.call(this, ...args);
  if (mayBePromise(result) && this[capturesRejections]) watchResult(this, result, name, ...args);
  return true;
}

function checkError(emitter: EventEmitter, ...args: unknown[]): void {
  const events = emitter._events;
  if (events?.[errorMonitor] !== undefined) emitter.emit(errorMonitor, ...args);
  if (events?.error === undefined) throw unhandledError(args[0]);
}

function callEach(emitter: EventEmitter, name: EventName, listeners: Stored[], ...args: unknown[]): true {
  for (let index = 0, count = listeners.length; index < count; index++) {
    const result = listeners[index].call(emitter, ...args);
    if (mayBePromise(result) && emitter[capturesRejections]) watchResult(emitter, result, name, ...args);
  }
  return true;
}

function mayBePromise(result: unknown): boolean {
  return typeof result === "object" || typeof result === "function";
}

function unhandledError(value: unknown): Error {
  if (value instanceof Error) return value;
  return Object.assign(codedError(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${inspect(value)})`), {
    context: value,
  });
}

function watchResult(emitter: EventEmitter, result: unknown, name: EventName, ...args: unknown[]): void {
  try {
    const then = (result as Promise<unknown> | null)?.then;
    if (typeof then !== "function") return;
    then.call(result, undefined, (error: Error) => process.nextTick(reportRejection, emitter, error, name, args));
  } catch (error) {
    emitter.emit("error", error);
  }
}

function reportRejection(emitter: EventEmitter, error: Error, name: EventName, args: unknown[]): void {
  if (typeof emitter[captureRejectionSymbol] === "function")
    return emitter[captureRejectionSymbol](error, name, ...args);
  // A rejection from a listener for errors would come back here for ever.
  const captures = emitter[capturesRejections];
  emitter[capturesRejections] = false;
  try {
    emitter.emit("error", error);
  } finally {
    emitter[capturesRejections] = captures;
  }
}

function add(emitter: EventEmitter, name: EventName, listener: Stored, isFirst: boolean): EventEmitter {
  validateFunction(listener, "listener");
  if (emitter._events === undefined) clear(emitter);
  else if (emitter._events.newListener !== undefined) emitter.emit("newListener", name, listener.listener ?? listener);
  const events = emitter._events;
  const present = events[name];
  if (present === undefined) {
    events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  let all: Stored[] & { warned?: boolean };
  if (typeof present === "function") {
    all = events[name] = isFirst ? [listener, present] : [present, listener];
  } else if (isFirst) {
    all = events[name] = withWarningOf(present, [listener, ...present]);
  } else {
    all = present;
    all.push(listener);
  }
  const limit = maxListenersOf(emitter);
  if (all.length > limit && limit > 0 && !all.warned) {
    all.warned = true;
    warnOfLeak(emitter, name, all.length, limit);
  }
  return emitter;
}

function withWarningOf(old: { warned?: boolean }, listeners: Stored[]): Stored[] {
  return old.warned ? Object.assign(listeners, { warned: true }) : listeners;
}

function warnOfLeak(emitter: EventEmitter, type: EventName, count: number, limit: number): void {
  const message =
    `Possible EventEmitter memory leak detected. ${count} ${String(type)} listeners added to ` +
    `${inspect(emitter, { depth: -1 })}. MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`;
  process.emitWarning(Object.assign(new Error(message), { name: "MaxListenersExceededWarning", emitter, type, count }));
}

function addListener(this: EventEmitter, name: EventName, listener: Listener): EventEmitter {
  return add(this, name, listener, false);
}

function prependListener(this: EventEmitter, name: EventName, listener: Listener): EventEmitter {
  return add(this, name, listener, true);
}

function wrapForOnce(emitter: EventEmitter, name: EventName, listener: Listener): Stored {
  validateFunction(listener, "listener");
  let hasFired = false;
  // An arrow function has no `prototype` to make when it gets its property.
  const onceWrapper = (...args: unknown[]): unknown => {
    if (hasFired) return undefined;
    emitter.removeListener(name, onceWrapper);
    hasFired = true;
    return listener.call(emitter, ...args);
  };
  onceWrapper.listener = listener;
  return onceWrapper;
}

function once(this: EventEmitter, name: EventName, listener: Listener): EventEmitter {
  this.on(name, wrapForOnce(this, name, listener));
  return this;
}

function prependOnceListener(this: EventEmitter, name: EventName, listener: Listener): EventEmitter {
  this.prependListener(name, wrapForOnce(this, name, listener));
  return this;
}

function standsFor(stored: Stored, listener: Listener): boolean {
  return stored === listener || stored.listener === listener;
}

function forget(emitter: EventEmitter, events: EventEmitter["_events"], name: EventName): void {
  emitter._eventsCount--;
  if (emitter[keepsNames]) events[name] = undefined;
  else delete events[name];
}

function removeListener(this: EventEmitter, name: EventName, listener: Stored): EventEmitter {
  validateFunction(listener, "listener");
  const events = this._events;
  const present = events === undefined ? undefined : events[name];
  if (present === undefined) return this;
  if (typeof present === "function") {
    if (!standsFor(present, listener)) return this;
    forget(this, events, name);
  } else {
    let index = present.length - 1;
    while (index >= 0 && !standsFor(present[index], listener)) index--;
    if (index < 0) return this;
    if (present.length === 1) forget(this, events, name);
    else events[name] = present.length === 2 ? present[1 - index] : withWarningOf(present, present.toSpliced(index, 1));
  }
  if (events.removeListener !== undefined) this.emit("removeListener", name, listener.listener ?? listener);
  return this;
}

function removeAllListeners(this: EventEmitter, ...args: [name?: EventName]): EventEmitter {
  const events = this._events;
  if (events === undefined) return this;
  const isObserved = events.removeListener !== undefined;
  if (args.length === 0) {
    if (isObserved) {
      for (const name of Reflect.ownKeys(events)) if (name !== "removeListener") this.removeAllListeners(name);
      this.removeAllListeners("removeListener");
    }
    clear(this);
  } else if (isObserved) {
    for (const listener of rawListeners.call(this, args[0]!).reverse()) this.removeListener(args[0]!, listener);
  } else if (events[args[0]!] !== undefined) {
    forget(this, events, args[0]!);
  }
  return this;
}

function rawListeners(this: EventEmitter, name: EventName): Stored[] {
  const present = this._events?.[name];
  return present === undefined ? [] : typeof present === "function" ? [present] : present.slice();
}

function listeners(this: EventEmitter, name: EventName): Listener[] {
  return rawListeners.call(this, name).map((stored) => stored.listener ?? stored);
}

function listenerCount(this: EventEmitter, name: EventName, listener?: Listener): number {
  const present = this._events?.[name];
  if (present === undefined) return 0;
  if (listener) return rawListeners.call(this, name).filter((stored) => standsFor(stored, listener)).length;
  return typeof present === "function" ? 1 : present.length;
}

function eventNames(this: EventEmitter): EventName[] {
  return this._eventsCount > 0 ? Reflect.ownKeys(this._events).filter((name) => this._events[name] !== undefined) : [];
}

Object.assign(EventEmitter, { captureRejectionSymbol, errorMonitor, init });
Object.defineProperty(EventEmitter.prototype, capturesRejections, { value: false, writable: true });
Object.assign(EventEmitter.prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
  setMaxListeners,
  getMaxListeners,
  emit,
  addListener,
  on: addListener,
  prependListener,
  once,
  prependOnceListener,
  removeListener,
  off: removeListener,
  removeAllListeners,
  listeners,
  rawListeners,
  listenerCount,
  eventNames,
});
