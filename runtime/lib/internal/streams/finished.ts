// Waiting for a stream to end, and ending it by a signal.

import { bindContext } from "ingot:context";
import { addAbortListener } from "../abort.ts";
import type { EventEmitter, Listener } from "../emitter.ts";
import { AbortError, abortedBy, invalidArgType } from "../errors.ts";
import { validateAbortSignal, validateBoolean, validateFunction, validateObject } from "../validate.ts";
import type { Lifecycle } from "./destroy.ts";
import { prematureClose } from "./errors.ts";
import type { Done, Failure } from "./state.ts";
import * as status from "./status.ts";
import type { LegacyStream } from "./status.ts";

export interface FinishedOptions {
  readable?: boolean;
  writable?: boolean;
  /** `false` ignores the `error` event. */
  error?: boolean;
  signal?: AbortSignal;
  cleanup?: boolean;
}

const STREAM_CLASSES = ["ReadableStream", "WritableStream", "Stream"];

/** Calls back once, when the stream has ended or failed. The result removes the listeners. */
export function finished(
  stream: unknown,
  options: FinishedOptions | Done | null | undefined,
  callback?: Done,
): () => void {
  if (callback === undefined) return finishedWith(stream, {}, options);
  validateObject((options ??= {}), "options");
  return finishedWith(stream, options as FinishedOptions, callback);
}

function finishedWith(stream: unknown, options: FinishedOptions, callback: unknown): () => void {
  const { signal } = options;
  validateFunction(callback, "callback");
  validateAbortSignal(signal, "options.signal");
  let pending: Function | undefined = bindContext(callback);
  let subscription: Disposable | undefined;
  const report = (...error: [Failure?]) => {
    const waiting = pending;
    pending = undefined;
    subscription?.[Symbol.dispose]();
    waiting?.apply(stream, error);
  };

  const web = status.webStatusOf(stream);
  const added: [EventEmitter, string, Listener][] = [];
  const removeListeners = () => added.forEach(([emitter, name, listener]) => emitter.removeListener(name, listener));
  if (web) {
    web.whenDone().then(
      () => process.nextTick(report),
      (error) => process.nextTick(report, error),
    );
  } else if (status.isNodeStream(stream)) {
    watch(stream, options, report, (emitter, name, listener) => {
      emitter.on(name, listener);
      added.push([emitter, name, listener]);
    });
  } else {
    throw invalidArgType("stream", STREAM_CLASSES, stream);
  }

  if (signal && (web || !status.isClosed(stream as LegacyStream))) {
    const abort = () => {
      removeListeners();
      report(abortedBy(signal));
    };
    if (signal.aborted) process.nextTick(abort);
    else subscription = addAbortListener(signal, abort);
  }
  return () => {
    pending = undefined;
    subscription?.[Symbol.dispose]();
    removeListeners();
  };
}

function watch(
  stream: LegacyStream,
  options: FinishedOptions,
  report: Done,
  listen: (emitter: EventEmitter, name: string, listener: Listener) => void,
): void {
  const [canRead, canWrite] = [status.isReadableNodeStream(stream), status.isWritableNodeStream(stream)];
  const { readable = canRead, writable = canWrite } = options;
  const { _readableState: reading, _writableState: writing } = stream;
  let awaitsClose = status.willEmitClose(stream) && canRead === readable && canWrite === writable;
  let hasWritten = status.isWritableFinished(stream, false);
  let hasRead = status.isReadableFinished(stream, false);

  function onFinish(): void {
    hasWritten = true;
    if (stream.destroyed) awaitsClose = false;
    if (awaitsClose && (!stream.readable || readable)) return;
    if (!readable || hasRead) report();
  }
  function onEnd(): void {
    hasRead = true;
    if (stream.destroyed) awaitsClose = false;
    if (awaitsClose && (!stream.writable || writable)) return;
    if (!writable || hasWritten) report();
  }
  function onClose(): void {
    const isCutShort =
      (readable && !hasRead && status.isReadableNodeStream(stream, true) && !status.isReadableFinished(stream)) ||
      (writable && !hasWritten && !status.isWritableFinished(stream));
    reportOutcome(isCutShort);
  }
  function reportOutcome(isCutShort = false): void {
    const error = status.errorOf(stream) ?? (isCutShort ? prematureClose() : null);
    if (error) report(error);
    else report();
  }

  if (status.isClientRequest(stream)) {
    const watchRequest = () => listen(stream.req!, "finish", onFinish);
    listen(stream, "complete", onFinish);
    if (!awaitsClose) listen(stream, "abort", onClose);
    if (stream.req) watchRequest();
    else listen(stream, "request", watchRequest);
  } else if (writable && !writing) {
    const onLegacyEnd = () => stream.writable || onFinish();
    listen(stream, "end", onLegacyEnd);
    listen(stream, "close", onLegacyEnd);
  }
  if (!awaitsClose && typeof stream.aborted === "boolean") listen(stream, "aborted", onClose);
  listen(stream, "end", onEnd);
  listen(stream, "finish", onFinish);
  if (options.error !== false) listen(stream, "error", report);
  listen(stream, "close", onClose);

  // The events may all have passed.
  const [isReadable, isWritable] = [status.isReadable(stream), status.isWritable(stream)];
  if (status.isClosed(stream)) {
    process.nextTick(onClose);
  } else if (writing?.errorEmitted || reading?.errorEmitted) {
    if (!awaitsClose) process.nextTick(reportOutcome);
  } else if (
    (!readable && (!awaitsClose || isReadable) && (hasWritten || isWritable === false) && !writing?.pendingcb) ||
    (!writable && (!awaitsClose || isWritable) && (hasRead || isReadable === false)) ||
    (reading && stream.req && stream.aborted)
  ) {
    process.nextTick(reportOutcome);
  }
}

export function whenFinished(stream: unknown, options?: FinishedOptions | null): Promise<void> {
  if (options?.cleanup) validateBoolean(options.cleanup, "cleanup");
  return new Promise((resolve, reject) => {
    const cleanup = finished(stream, options, (error) => {
      if (options?.cleanup) cleanup();
      if (error) reject(error);
      else resolve();
    });
  });
}

/** `[Symbol.asyncDispose]` of a stream. */
export async function dispose(stream: Lifecycle, isComplete: boolean): Promise<void> {
  const reason = stream.destroyed || isComplete ? null : new AbortError();
  if (!stream.destroyed) stream.destroy(reason);
  await new Promise<void>((resolve, reject) =>
    finished(stream, (error) => (error && error !== reason ? reject(error) : resolve())),
  );
}

export function addAbortSignal<T>(signal: AbortSignal, stream: T): T {
  if (typeof signal !== "object" || signal === null || !("aborted" in signal))
    throw invalidArgType("signal", "AbortSignal", signal);
  const web = status.webStatusOf(stream);
  if (!web && !status.isNodeStream(stream)) throw invalidArgType("stream", STREAM_CLASSES, stream);
  const abort = () => (web ? web.fail(abortedBy(signal)) : (stream as LegacyStream).destroy!(abortedBy(signal)));
  if (signal.aborted) {
    abort();
  } else {
    const subscription = addAbortListener(signal, abort);
    finished(stream, () => subscription[Symbol.dispose]());
  }
  return stream;
}
