// What `node:worker_threads` says on the main thread, which is the only one.

import { defineLazy } from "./internal/objects.ts";

const environment = new Map<unknown, unknown>();

const threads = {
  isMainThread: true,
  isInternalThread: false,
  threadId: 0,
  threadName: "",
  parentPort: null,
  workerData: null,
  resourceLimits: {},
  SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
  getEnvironmentData: (key: unknown) => environment.get(key),
  setEnvironmentData(key: unknown, value?: unknown): void {
    if (value === undefined) environment.delete(key);
    else environment.set(key, value);
  },
};

defineLazy(threads, () => require<typeof import("./internal/message-channel.ts")>("./internal/message-channel.ts"), [
  "MessageChannel",
  "MessagePort",
  "receiveMessageOnPort",
]);

export default threads;
