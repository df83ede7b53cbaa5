import { abortedBy } from "../internal/errors.ts";
import { validateAbortSignal, validateBoolean, validateNumber, validateObject } from "../internal/validate.ts";

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

function check(delay: unknown, options: Options): void {
  if (delay !== undefined) validateNumber(delay, "delay");
  validateObject(options, "options");
  validateAbortSignal(options.signal, "options.signal");
  if (options.ref !== undefined) validateBoolean(options.ref, "options.ref");
  if (options.signal?.aborted) throw abortedBy(options.signal);
}

function wait<T, Timer extends Immediate>(
  delay: unknown,
  value: T,
  options: Options,
  start: (fire: () => void) => Timer,
  stop: (timer: NoInfer<Timer>) => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    check(delay, options);
    const { signal } = options;
    const abort = () => {
      stop(timer);
      reject(abortedBy(signal!));
    };
    const timer = start(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    });
    if (options.ref === false) timer.unref();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

const timers = {
  setTimeout<T>(delay?: number, value?: T, options: Options = {}): Promise<T | undefined> {
    return wait(delay, value, options, (fire: () => void) => setTimeout(fire, delay), clearTimeout);
  },

  setImmediate<T>(value?: T, options: Options = {}): Promise<T | undefined> {
    return wait(undefined, value, options, setImmediate, clearImmediate);
  },

  async *setInterval<T>(delay?: number, value?: T, options: Options = {}): AsyncGenerator<T | undefined> {
    check(delay, options);
    const { signal } = options;
    let due = 0;
    let wake: (() => void) | undefined;
    const timer = setInterval(() => {
      due++;
      wake?.();
    }, delay);
    const abort = () => {
      clearInterval(timer);
      wake?.();
    };
    if (options.ref === false) timer.unref();
    signal?.addEventListener("abort", abort, { once: true });
    try {
      while (!signal?.aborted) {
        if (due === 0) await new Promise<void>((resolve) => (wake = resolve));
        for (; due > 0; due--) yield value;
      }
      throw abortedBy(signal);
    } finally {
      clearInterval(timer);
      signal?.removeEventListener("abort", abort);
    }
  },

  scheduler: {
    yield: (): Promise<unknown> => timers.setImmediate(),
    wait: (delay: number, options?: Options): Promise<unknown> => timers.setTimeout(delay, undefined, options),
  },
};

export default timers;
