import { invalidArgType } from "./errors.ts";
import { validateAbortSignal, validateFunction } from "./validate.ts";

/** Calls `listener` once `signal` is aborted, in a microtask if it is already. */
export function addAbortListener(signal: AbortSignal, listener: () => void): Disposable {
  if (signal === undefined) throw invalidArgType("signal", "AbortSignal", signal);
  validateAbortSignal(signal, "signal");
  validateFunction(listener, "listener");
  if (signal.aborted) queueMicrotask(() => listener());
  else signal.addEventListener("abort", listener, { once: true });
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}
