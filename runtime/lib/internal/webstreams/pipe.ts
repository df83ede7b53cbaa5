// `ReadableStream.prototype.pipeTo`.

import { markAsHandled } from "ingot:types";
import { invalidArgType } from "../errors.ts";
import { noop } from "../objects.ts";
import { slots, stateError } from "./common.ts";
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
  let isStopping = false;
  source.isDisturbed = true;

  /** Lets what has been read be written, runs `action`, and settles the pipe. `failure` holds the error, if there is one. */
  async function stop(action: () => unknown, ...failure: [error?: unknown]): Promise<void> {
    if (isStopping) return;
    isStopping = true;
    for (let awaited; awaited !== lastWrite && sink.state === "writable" && !sink.isClosing;)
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

  function readNext(): void {
    if (isStopping) return;
    // The last chunk comes after the stream has closed, so the write must count as pending before anything else runs.
    const onChunk = (chunk: unknown) => {
      const written = Promise.withResolvers<void>();
      markAsHandled((lastWrite = written.promise));
      // The sink must not run inside the call that enqueues the chunk.
      queueMicrotask(() => {
        written.resolve(writer.stream ? sink.write(chunk) : undefined);
        writer.ready.promise.then(readNext, noop);
      });
    };
    reader.read({ onChunk, onClose: noop, onError: noop });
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
