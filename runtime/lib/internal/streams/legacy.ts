// `Stream`, the base of all streams, with the `pipe` that predates `Readable`.

import { EventEmitter } from "../emitter.ts";
import type { CallableClass, EmitterOptions, EventName, Listener } from "../emitter.ts";
import { inherit, onlyOnce } from "../objects.ts";
import type { AnyStream } from "./status.ts";

export interface Stream extends EventEmitter {
  pipe<T extends AnyStream>(destination: T, options?: { end?: boolean }): T;
}

export const Stream = function Stream(this: Stream, options?: EmitterOptions) {
  EventEmitter.call(this, options);
} as CallableClass<Stream, [options?: EmitterOptions]>;
inherit(Stream, EventEmitter);

Stream.prototype.pipe = function pipe(this: AnyStream, destination, options) {
  const source = this;
  const added: [EventEmitter, EventName, Listener][] = [];
  const listen = (emitter: EventEmitter, name: EventName, listener: Listener, isFirst = false) => {
    added.push([emitter, name, listener]);
    if (isFirst) prependListener(emitter, name, listener);
    else emitter.on(name, listener);
  };
  const disconnect = () => added.forEach(([emitter, name, listener]) => emitter.removeListener(name, listener));
  function onError(this: EventEmitter, error: Error): void {
    disconnect();
    if (this.listenerCount("error") === 0) this.emit("error", error);
  }

  listen(source, "data", (chunk) => {
    if (destination.writable && destination.write!(chunk) === false) source.pause?.();
  });
  listen(destination, "drain", () => {
    if (source.readable) source.resume?.();
  });
  if (!destination._isStdio && options?.end !== false) {
    const conclude = onlyOnce((method: "end" | "destroy") => destination[method]?.());
    listen(source, "end", () => conclude("end"));
    listen(source, "close", () => conclude("destroy"));
  }
  listen(source, "error", onError, true);
  listen(destination, "error", onError, true);
  listen(source, "end", disconnect);
  listen(source, "close", disconnect);
  listen(destination, "close", disconnect);
  destination.emit("pipe", source);
  return destination;
};

/** Emitters from packages may lack the method. */
export function prependListener(emitter: EventEmitter, name: EventName, listener: Listener): void {
  if (typeof emitter.prependListener === "function") emitter.prependListener(name, listener);
  else emitter.on(name, listener);
}
