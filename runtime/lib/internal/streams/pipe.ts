// `Readable.prototype.pipe` and `unpipe`.

import { errorOrDestroy } from "./destroy.ts";
import { prependListener } from "./legacy.ts";
import type { Readable } from "./readable.ts";
import type { Chunk } from "./state.ts";
import type { AnyStream } from "./status.ts";

export function pipe<T extends AnyStream>(this: Readable, destination: T, options?: { end?: boolean }): T {
  const source = this;
  const state = this._readableState;
  const onEnd = options?.end !== false && !destination._isStdio ? () => destination.end!() : unpipe;
  let watchesDrain = false;
  let isConnected = true;

  function unpipe(): void {
    source.unpipe(destination);
  }

  function onUnpipe(from: unknown, claim?: { hasUnpiped: boolean }): void {
    // Where one source is piped twice to a destination, each `unpipe` undoes one of them.
    if (from !== source || claim?.hasUnpiped !== false) return;
    claim.hasUnpiped = true;
    destination.removeListener("close", onClose);
    destination.removeListener("finish", onFinish);
    if (watchesDrain) destination.removeListener("drain", onDrain);
    destination.removeListener("error", onError);
    destination.removeListener("unpipe", onUnpipe);
    source.removeListener("end", onEnd);
    source.removeListener("data", onData);
    isConnected = false;
    if (watchesDrain && state.awaitDrainWriters && (destination._writableState?.needDrain ?? true)) onDrain();
  }

  function waitForDrain(): void {
    if (isConnected) {
      if (state.pipes.includes(destination) && !state.awaitDrainWriters?.includes(destination)) {
        (state.awaitDrainWriters ??= []).push(destination);
      }
      source.pause();
    }
    if (!watchesDrain) destination.on("drain", onDrain);
    watchesDrain = true;
  }

  function onDrain(): void {
    const others = state.awaitDrainWriters?.filter((writer) => writer !== destination);
    state.awaitDrainWriters = others?.length ? others : null;
    if (state.awaitDrainWriters === null && source.listenerCount("data") > 0) source.resume();
  }

  function onData(chunk: Chunk): void {
    try {
      if (destination.write!(chunk) === false) waitForDrain();
    } catch (error) {
      destination.destroy!(error as Error);
    }
  }

  function onError(error: Error): void {
    unpipe();
    destination.removeListener("error", onError);
    if (destination.listenerCount("error") > 0) return;
    const side = destination._writableState ?? destination._readableState;
    if (side && !side.errorEmitted) errorOrDestroy(destination, error);
    else destination.emit("error", error);
  }

  function onClose(): void {
    destination.removeListener("finish", onFinish);
    unpipe();
  }

  function onFinish(): void {
    destination.removeListener("close", onClose);
    unpipe();
  }

  state.pipes.push(destination);
  if (state.endEmitted) process.nextTick(onEnd);
  else source.once("end", onEnd);
  destination.on("unpipe", onUnpipe);
  source.on("data", onData);
  prependListener(destination, "error", onError);
  destination.once("close", onClose);
  destination.once("finish", onFinish);
  destination.emit("pipe", source);
  if (destination.writableNeedDrain === true) waitForDrain();
  else if (!state.flowing) source.resume();
  return destination;
}

export function unpipe(this: Readable, destination?: AnyStream): Readable {
  const { pipes } = this._readableState;
  const index = destination ? pipes.indexOf(destination) : 0;
  if (index < 0 || pipes.length === 0) return this;
  const removed = pipes.splice(index, destination ? 1 : pipes.length);
  if (pipes.length === 0) this.pause();
  for (const stream of removed) stream.emit("unpipe", this, { hasUnpiped: false });
  return this;
}
