// Makes `process` an `EventEmitter`, when a program first uses it as one.

import { forget, listen, signals } from "ingot:signals";
import { EventEmitter, type EventName } from "../emitter.ts";
import { codedError, invalidArgType } from "../errors.ts";

type Capture = (error: unknown) => unknown;

type Emitting = Process & { _exiting: boolean };

export interface Warning extends Error {
  code?: string;
  detail?: string;
}

const { apply } = Reflect;

let capture: Capture | null = null;

const members = {
  _exiting: false,
  // An executable takes no options from NODE_OPTIONS.
  allowedNodeEnvironmentFlags: new Set<string>(),
  setUncaughtExceptionCaptureCallback(callback: Capture | null): void {
    if (callback !== null && typeof callback !== "function") throw invalidArgType("fn", ["Function", "null"], callback);
    if (callback !== null && capture !== null) {
      const message =
        "`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active";
      throw codedError(Error, "ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET", message);
    }
    capture = callback;
  },
  hasUncaughtExceptionCaptureCallback: (): boolean => capture !== null,
};

/** Returns the function through which the runtime emits its events. */
export function upgrade(target: Emitting): (name: string, ...args: unknown[]) => boolean {
  const constructor = function process() {};
  Object.setPrototypeOf(target, Object.setPrototypeOf(constructor.prototype, EventEmitter.prototype));
  EventEmitter.call(target);
  Object.assign(target, members);

  const signalOf = (name: EventName) =>
    typeof name === "string" && target.listenerCount(name) === 0 ? signals[name] : undefined;
  target.on("newListener", (name: EventName) => {
    const signal = signalOf(name);
    if (signal !== undefined) listen(signal, () => target.emit(name, name, signal));
  });
  target.on("removeListener", (name: EventName) => {
    const signal = signalOf(name);
    if (signal !== undefined) forget(signal);
  });
  if (target.env.NODE_NO_WARNINGS !== "1") target.on("warning", (warning: Warning) => printWarning(target, warning));
  if (target.env.NODE_CHANNEL_FD !== undefined) openParentChannel(target);

  // The runtime calls this when the program ends, whatever that has done to the iteration of arrays.
  return (...event) => {
    if (event[0] === "exit") target._exiting = true;
    if (event[0] === "uncaughtException") {
      target.emit("uncaughtExceptionMonitor", event[1], event[2]);
      if (capture !== null) {
        capture(event[1]);
        return true;
      }
    }
    return apply(target.emit, target, event);
  };
}

function openParentChannel(target: Process): void {
  const fd = Number(target.env.NODE_CHANNEL_FD);
  // The channel is not for this process's own children.
  delete target.env.NODE_CHANNEL_FD;
  delete target.env.NODE_CHANNEL_SERIALIZATION_MODE;
  let parent;
  try {
    parent = require<typeof import("./parent.ts")>("./parent.ts", ["send", "disconnect"]);
  } catch {
    // The program has no use for messages, so it was built without them.
    return;
  }
  parent.connectToParent(target, fd);
}

function printWarning(target: Process, warning: Warning): void {
  if (!(warning instanceof Error)) return;
  const code = warning.code ? `[${warning.code}] ` : "";
  const detail = typeof warning.detail === "string" ? `\n${warning.detail}` : "";
  target.stderr.write(`(node:${target.pid}) ${code}${warning.name}: ${warning.message}${detail}\n`);
}
