import { Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure } from "ingot:timeline";
import { createHistogram, monitorEventLoopDelay } from "./internal/histogram.ts";
import type { RecordableHistogram } from "./internal/histogram.ts";
import { PerformanceObserver, PerformanceObserverEntryList, announce } from "./internal/performance-observer.ts";
import { validateFunction, validateObject } from "./internal/validate.ts";

function timerify(original: Function, options: { histogram?: RecordableHistogram } = {}): Function {
  validateFunction(original, "fn");
  validateObject(options, "options");
  function timed(this: unknown, ...args: unknown[]): unknown {
    const startTime = performance.now();
    const record = () => {
      const entry = {
        name: original.name,
        entryType: "function",
        startTime,
        duration: performance.now() - startTime,
        detail: args,
      };
      options.histogram?.record(Math.max(1, Math.ceil(entry.duration * 1e6)));
      announce(entry);
    };
    const result = new.target ? Reflect.construct(original, args) : original.apply(this, args);
    if (!new.target && typeof result?.finally === "function") return result.finally(record);
    record();
    return result;
  }
  return Object.defineProperties(timed, {
    length: { value: original.length },
    name: { value: `timerified ${original.name}` },
  });
}

Object.defineProperty(Performance.prototype, "timerify", { value: timerify, writable: true, configurable: true });

export default {
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
  monitorEventLoopDelay,
  timerify,
  createHistogram,
  performance,
  constants: {
    NODE_PERFORMANCE_GC_MAJOR: 4,
    NODE_PERFORMANCE_GC_MINOR: 1,
    NODE_PERFORMANCE_GC_INCREMENTAL: 8,
    NODE_PERFORMANCE_GC_WEAKCB: 16,
  },
};
