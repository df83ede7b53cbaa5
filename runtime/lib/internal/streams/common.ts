// What the classes of streams share.

import type { Lifecycle } from "./destroy.ts";
import { addAbortSignal } from "./finished.ts";
import { Stream } from "./legacy.ts";
import type { StreamOptions } from "./state.ts";

/** The usual events of streams, so that most streams have one shape of `_events` for life. */
function noListeners(): Lifecycle["_events"] {
  const none = undefined;
  return {
    __proto__: null as never,
    close: none,
    error: none,
    prefinish: none,
    finish: none,
    drain: none,
    data: none,
    end: none,
    readable: none,
  };
}

/** The last steps of a constructor. */
export function initialize<T extends Lifecycle>(stream: T, options: StreamOptions<T> | undefined): void {
  if (typeof options?.destroy === "function") stream._destroy = options.destroy;
  if (typeof options?.construct === "function") stream._construct = options.construct;
  if (stream._events === undefined) {
    stream._events = noListeners();
    stream._eventsCount = 0;
  }
  Stream.call(stream as unknown as Stream, options);
  if (options?.signal) addAbortSignal(options.signal, stream);
}

export function webAdapters(): typeof import("../webstreams/adapters.ts") {
  return require("../webstreams/adapters.ts", [
    "fromWeb",
    "toWeb",
    "ReadableStream",
    "WritableStream",
    "TransformStream",
    "fetch",
    "readableWebStream",
  ]);
}
