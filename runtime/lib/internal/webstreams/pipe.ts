// `ReadableStream.prototype.pipeTo`.

import { markAsHandled } from "ingot:types";
import { invalidArgType } from "../errors.ts";
import { noop } from "../objects.ts";
import { slots, stateError } from "./common.ts";
import type { Deferred } from "./common.ts";
import { WriterSlots } from "./sink.ts";
import { ReaderSlots } from "./source.ts";
import type { ReadableSlots } from "./source.ts";
import { WritableStream } from "./writable.ts";

export interface PipeOptions {
  preventAbort?: boolean;
  preventCancel?: boolean;
  preventClose?: boolean;
  signal?: AbortSignal;
}

export function pipe(source: ReadableSlots, target: WritableStream, options: PipeOptions): Promise<void> {
  const { preventAbort, preventCancel, preventClose, signal } = options;
  if (!(target instanceof WritableStream)) throw invalidArgType("transform.writable", "WritableStream", target);
  const sink = target[slots];
  if (source.reader) throw stateError("The ReadableStream is locked");
  if (sink.writer) throw stateError("The WritableStream is locked");
  const [reader, writer] = [new ReaderSlots(source), new WriterSlots(sink)];
  const result = Promise.withResolvers<void>();
  let lastWrite = Promise.resolve();
  /** Whether a chunk has been read and not yet written, and what stands for its write if the pipe stops meanwhile. */
  let isDelayed = false;
  let afterDelay: Deferred | undefined;
  let isStopping = false;
  source.isDisturbed = true;

  function finalWrite(): Promise<void> {
    if (isDelayed) markAsHandled((lastWrite = (afterDelay ??= Promise.withResolvers()).promise));
    return lastWrite;
  }

  /** Lets what has been read be written, runs `action`, and settles the pipe. `failure` holds the error, if there is one. */
  async function stop(action: () => unknown, ...failure: [error?: unknown]): Promise<void> {
    if (isStopping) return;
    isStopping = true;
    for (let awaited; awaited !== finalWrite() && sink.state === "writable" && !sink.isClosing;)
      await (awaited = lastWrite).catch(noop);
    try {
      await action();
    } catch (error) {
      failure = [error];
    }
    writer.release();
    reader.release();
    signal?.removeEventListener("abort", onAbort);
    if (failure.length > 0) result.reject(failure[0]);
    else result.resolve();
  }

  function onAbort(): void {
    const { reason } = signal!;
    const abortSink = () => !preventAbort && sink.state === "writable" && sink.abort(reason);
    const cancelSource = () => !preventCancel && source.state === "readable" && source.cancel(reason);
    stop(() => Promise.all([abortSink(), cancelSource()]), reason);
  }
  const onSourceError = (error: unknown) => stop(() => preventAbort || sink.abort(error), error);
  const onSinkError = (error: unknown) => stop(() => preventCancel || source.cancel(error), error);
  const closeSink = () =>
    sink.state === "errored" ? Promise.reject(sink.error) : sink.isClosing || sink.state === "closed" || sink.close();
  const onSourceClose = () => stop(() => preventClose || closeSink());

  function write(chunk: unknown): void {
    const written = writer.stream ? sink.write(chunk) : Promise.resolve();
    if (afterDelay) afterDelay.resolve(written);
    else markAsHandled((lastWrite = written));
    isDelayed = false;
    writer.ready.promise.then(readNext, noop);
  }
  function onChunk(chunk: unknown): void {
    // The sink must not run inside the call that enqueues the chunk.
    isDelayed = true;
    queueMicrotask(() => write(chunk));
  }
  const request = { onChunk, onClose: noop, onError: noop };
  function readNext(): void {
    if (!isStopping) reader.read(request);
  }

  if (signal?.aborted) onAbort();
  else if (source.state === "errored") onSourceError(source.error);
  else if (sink.state === "errored") onSinkError(sink.error);
  else if (source.state === "closed") onSourceClose();
  else if (sink.isClosing || sink.state === "closed") onSinkError(stateError("Destination WritableStream is closed"));
  if (!isStopping) {
    signal?.addEventListener("abort", onAbort);
    writer.ready.promise.then(readNext, noop);
    reader.closed.promise.then(onSourceClose, onSourceError);
    writer.closed.promise.catch(onSinkError);
  }
  return result.promise;
}
