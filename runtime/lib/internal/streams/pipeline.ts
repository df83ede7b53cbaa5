// `pipeline`. Its stages are streams, web streams, iterables, and functions from one iterable to the next.

import { addAbortListener } from "../abort.ts";
import { abortedBy, codedError, invalidArgType, invalidReturnValue, missingArgs, combineErrors } from "../errors.ts";
import type { CodedError } from "../errors.ts";
import { noop } from "../objects.ts";
import { validateAbortSignal, validateFunction } from "../validate.ts";
import type { WritableStream } from "../webstreams/writable.ts";
import { destroyAny } from "./destroy.ts";
import { prematureClose, streamDestroyed } from "./errors.ts";
import { finished } from "./finished.ts";
import { iterateAny } from "./readable.ts";
import type { Readable } from "./readable.ts";
import type { Chunk, Failure } from "./state.ts";
import * as status from "./status.ts";
import type { AnyStream } from "./status.ts";
import { PassThrough } from "./transform.ts";

export interface PipelineOptions {
  signal?: AbortSignal;
  /** `false` leaves the last stream open. */
  end?: boolean;
}

type Report = (error: Failure, value?: unknown) => void;
type Source = AsyncIterable<Chunk> | Iterable<Chunk>;

export function pipeline(...stages: unknown[]): unknown {
  const callback = stages.pop();
  validateFunction(callback, "streams[stream.length - 1]");
  return connect(stages, callback as Report, {});
}

export function whenPiped(...stages: unknown[]): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const isStage =
      status.isNodeStream(last) || status.isIterable(last) || status.isWebWritable(last) || status.isWebTransform(last);
    const options = last && typeof last === "object" && !isStage ? (stages.pop() as PipelineOptions) : {};
    connect(stages, (error, value) => (error ? reject(error) : resolve(value)), options);
  });
}

function isPremature(error: Failure): boolean {
  return (error as Partial<CodedError> | null | undefined)?.code === "ERR_STREAM_PREMATURE_CLOSE";
}

/** One run of a pipeline: what it waits for, and what it tears down after the first error. */
class Run {
  readonly controller = new AbortController();
  readonly destroyers: ((error: Failure) => void)[] = [];
  /** These remove the listeners from a last stream that stays in use. */
  readonly releasers: (() => void)[] = [];
  value: unknown;
  private error: Failure;
  private pending = 0;
  private readonly subscription: Disposable | undefined;
  private readonly report: Report;

  constructor(report: Report, signal: AbortSignal | undefined) {
    this.report = report;
    this.subscription = signal && addAbortListener(signal, () => this.fail(abortedBy(signal)));
  }

  /** Returns the function that a task calls when it is over. */
  addTask(): (error?: Failure) => void {
    this.pending++;
    return (error) => this.settle(error, --this.pending === 0);
  }

  fail(error: Failure): void {
    this.settle(error, false);
  }

  private settle(error: Failure, isLast: boolean): void {
    // These two follow from some other error, which is the one to report.
    if (error && (!this.error || isPremature(this.error) || this.error.name === "AbortError")) this.error = error;
    if (!this.error && !isLast) return;
    while (this.destroyers.length > 0) this.destroyers.shift()!(this.error);
    this.subscription?.[Symbol.dispose]();
    this.controller.abort();
    if (!isLast) return;
    if (!this.error) this.releasers.forEach((release) => release());
    process.nextTick(this.report, this.error, this.value);
  }

  /** Has the stream destroyed with the pipeline, unless it has finished. The result stops watching it. */
  own(stream: AnyStream, readable: boolean, writable: boolean): () => void {
    let isOver = false;
    stream.on("close", () => (isOver = true));
    this.destroyers.push((error) => {
      if (!isOver) destroyAny(stream, error ?? streamDestroyed("pipe"));
      isOver = true;
    });
    return finished(stream, { readable, writable }, (error) => (isOver = !error));
  }
}

export function connect(given: unknown[], report: Report, options: PipelineOptions): unknown {
  const stages = given.length === 1 && Array.isArray(given[0]) ? given[0] : given;
  if (stages.length < 2) throw missingArgs("streams");
  validateAbortSignal(options.signal, "options.signal");
  const run = new Run(report, options.signal);
  const { signal } = run.controller;
  let output: unknown;

  stages.forEach((stage: unknown, index) => {
    const isLast = index === stages.length - 1;
    const ends = !isLast || options.end !== false;
    const releasers: (() => void)[] = [];
    if (status.isNodeStream(stage)) {
      const next = stages[index + 1];
      if (next?.closed || next?.destroyed)
        throw codedError(Error, "ERR_STREAM_UNABLE_TO_PIPE", "Cannot pipe to a closed or destroyed stream");
      const onError = (error: Failure) =>
        error && error.name !== "AbortError" && !isPremature(error) && run.fail(error);
      if (ends) releasers.push(run.own(stage, !isLast, index > 0));
      stage.on("error", onError);
      releasers.push(() => stage.removeListener("error", onError));
    }

    if (index === 0) {
      output = typeof stage === "function" ? stage({ signal }) : stage;
      if (status.isIterable(output) || status.isReadableNodeStream(output) || status.isWebTransform(output)) return;
      if (typeof stage === "function") throw invalidReturnValue("Iterable, AsyncIterable or Stream", "source", output);
      output = require<typeof import("./compose.ts")>("./compose.ts", ["pipeline"]).toDuplex(stage, "body");
    } else if (typeof stage === "function") {
      output = stage(toIterable(output), { signal });
      if (isLast) output = collect(run, output, ends);
      else if (!status.isAsyncIterable(output))
        throw invalidReturnValue("AsyncIterable", `transform[${index - 1}]`, output);
    } else if (status.isNodeStream(stage)) {
      if (status.isReadableNodeStream(output)) releasers.push(pipe(run, output as AnyStream, stage, ends));
      else pumpToNode(toIterable(output), stage, ends, run.addTask());
      if (isLast && status.isReadable(stage)) run.releasers.push(...releasers);
      output = stage;
    } else if (status.isWebWritable(stage) || status.isWebTransform(stage)) {
      const sink = status.isWebWritable(stage) ? stage : (stage as { writable: unknown }).writable;
      pumpToWeb(toIterable(output), sink as WritableStream, ends, run.addTask());
      output = stage;
    } else {
      throw invalidArgType(
        "val",
        ["Readable", "Iterable", "AsyncIterable", "ReadableStream", "TransformStream"],
        stage,
      );
    }
  });
  return output;
}

function toIterable(value: unknown): Source {
  if (status.isWebTransform(value)) return (value as { readable: Source }).readable;
  if (status.isIterable(value)) return value;
  if (status.isReadableNodeStream(value)) return iterateAny(value as Readable, true);
  throw invalidArgType("val", ["Readable", "Iterable", "AsyncIterable"], value);
}

/** A stream of what the last function returns, so that `pipeline` has one to return. */
function collect(run: Run, result: unknown, ends: boolean): PassThrough {
  const output = new PassThrough({ objectMode: true }).on("error", noop);
  if (status.isThenable(result)) {
    const done = run.addTask();
    const succeed = (value: unknown) => {
      run.value = value;
      if (value !== undefined && value !== null) output.write(value);
      if (ends) output.end();
      done();
    };
    result.then(succeed, (error) => {
      output.destroy(error);
      done(error);
    });
  } else if (status.isAsyncIterable(result) || status.isWebTransform(result)) {
    pumpToNode(toIterable(result), output, ends, run.addTask());
  } else {
    throw invalidReturnValue("AsyncIterable or Promise", "destination", result);
  }
  run.destroyers.push((error) => error && output.destroy(error));
  return output;
}

function pipe(run: Run, source: AnyStream, destination: AnyStream, ends: boolean): () => void {
  const [sourceDone, destinationDone] = [run.addTask(), run.addTask()];
  let hasEnded = false;
  const end = () => {
    hasEnded = true;
    destination.end!();
  };
  destination.on("close", () => hasEnded || run.fail(prematureClose()));
  source.pipe!(destination, { end: false });
  if (!ends) destinationDone();
  else if (status.isReadableFinished(source)) process.nextTick(end);
  else source.once("end", end);

  finished(source, { readable: true, writable: false }, (error) => {
    const state = source._readableState;
    // Some sources close as soon as they have pushed everything, and still emit `end` once that has been read.
    if (isPremature(error) && state?.ended && !state.errored && !state.errorEmitted)
      source.once("end", sourceDone).once("error", sourceDone);
    else sourceDone(error);
  });
  return finished(destination, { readable: false, writable: true }, ends ? destinationDone : noop);
}

async function pumpToNode(
  source: Source,
  destination: AnyStream,
  ends: boolean,
  done: (error?: Failure) => void,
): Promise<void> {
  let failure: Failure;
  let wake: (error?: Failure) => void = noop;
  const onProgress = (error?: Failure) => wake((failure ??= error));
  const progress = () =>
    new Promise<void>((resolve, reject) =>
      failure ? reject(failure) : (wake = (error) => (error ? reject(error) : resolve())),
    );
  destination.on("drain", onProgress);
  const stopWatching = finished(destination, { readable: false }, onProgress);
  try {
    if (destination.writableNeedDrain) await progress();
    for await (const chunk of source) if (!destination.write!(chunk)) await progress();
    if (ends) {
      destination.end!();
      await progress();
    }
    done();
  } catch (error) {
    done(combineErrors(failure, error as Error));
  } finally {
    stopWatching();
    destination.removeListener("drain", onProgress);
  }
}

async function pumpToWeb(
  source: Source,
  destination: WritableStream,
  ends: boolean,
  done: (error?: Failure) => void,
): Promise<void> {
  const writer = destination.getWriter();
  try {
    for await (const chunk of source) {
      await writer.ready;
      writer.write(chunk).catch(noop);
    }
    await writer.ready;
    if (ends) await writer.close();
    done();
  } catch (error) {
    await writer.abort(error).then(() => done(error as Error), done);
  }
}
