// What `node:cluster` says in a primary process that has no workers.

import { EventEmitter } from "./internal/emitter.ts";

export default Object.assign(new EventEmitter(), {
  isPrimary: true,
  isMaster: true,
  isWorker: false,
  workers: {},
  settings: {},
  SCHED_NONE: 1,
  SCHED_RR: 2,
  schedulingPolicy: 2,
});
