// `CloseEvent`, `ErrorEvent` and `MessageEvent`.

import { refuseCloning } from "./cloning.ts";

type Init = Record<string, unknown> & { bubbles?: boolean; cancelable?: boolean; composed?: boolean };
type Converters = Record<string, (value: unknown) => unknown>;
type EventClass<C> = new (type: string, init?: Init | null) => Event & { readonly [Key in keyof C]: unknown };

const text = (value: unknown = "") => `${value}`;
const count = (value: unknown) => Number(value) >>> 0;
const orNull = (value: unknown) => value ?? null;

/** A class of events with a read-only attribute for each converter, which reads it from the constructor's options. */
function eventClass<C extends Converters>(name: string, converters: C): EventClass<C> {
  class Derived extends Event {
    #attributes: Record<string, unknown> = {};

    constructor(type: string, init: Init | null = {}) {
      if (arguments.length === 0) throw new TypeError(`${name} constructor: 1 argument required, but 0 found.`);
      super(type, init ?? {});
      for (const key in converters) this.#attributes[key] = converters[key](init?.[key]);
    }

    static {
      for (const key in converters) {
        const get = function (this: Derived) {
          return this.#attributes[key];
        };
        Object.defineProperty(this.prototype, key, { get, enumerable: true, configurable: true });
      }
    }
  }
  Object.defineProperty(Derived.prototype, Symbol.toStringTag, { value: name, configurable: true });
  refuseCloning(Derived);
  return Object.defineProperty(Derived, "name", { value: name }) as EventClass<C>;
}

export const CloseEvent = eventClass("CloseEvent", {
  wasClean: Boolean,
  code: (value) => count(value) & 0xffff,
  reason: text,
});

export const ErrorEvent = eventClass("ErrorEvent", {
  message: text,
  filename: text,
  lineno: count,
  colno: count,
  error: (value) => value,
});

export const MessageEvent = eventClass("MessageEvent", {
  data: orNull,
  origin: text,
  lastEventId: text,
  source: orNull,
  ports: (ports = []) => Object.freeze([...(ports as Iterable<unknown>)]),
});
