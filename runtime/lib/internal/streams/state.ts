// What the two sides of a stream have in common.

import { invalidArgValue } from "../errors.ts";
import { validateInteger } from "../validate.ts";

// A stream in object mode carries any value but `null`.
export type Chunk = any;
export type Failure = Error | null | undefined;
export type Done = (error?: Failure) => void;

export interface StreamOptions<This> {
  objectMode?: boolean;
  readableObjectMode?: boolean;
  writableObjectMode?: boolean;
  highWaterMark?: number;
  readableHighWaterMark?: number;
  writableHighWaterMark?: number;
  defaultEncoding?: BufferEncoding;
  emitClose?: boolean;
  autoDestroy?: boolean;
  captureRejections?: boolean;
  signal?: AbortSignal;
  construct?(this: This, done: Done): void;
  destroy?(this: This, error: Error | null, done: Done): void;
}

const defaultLimits = { bytes: 64 * 1024, objects: 16 };

export function getDefaultHighWaterMark(objectMode?: boolean): number {
  return objectMode ? defaultLimits.objects : defaultLimits.bytes;
}

export function setDefaultHighWaterMark(objectMode: boolean, value: number): void {
  validateInteger(value, "value", 0);
  defaultLimits[objectMode ? "objects" : "bytes"] = value;
}

/** `sideKey` is the option for this side of a duplex stream. */
export function highWaterMarkOf(
  options: StreamOptions<never>,
  objectMode: boolean,
  sideKey: "readableHighWaterMark" | "writableHighWaterMark" | undefined,
): number {
  const limit = options.highWaterMark ?? (sideKey && options[sideKey]);
  if (limit === undefined || limit === null) return getDefaultHighWaterMark(objectMode);
  if (!Number.isInteger(limit) || limit < 0) throw invalidArgValue(`options.${sideKey ?? "highWaterMark"}`, limit);
  return limit;
}

/** The fields that the code for construction and destruction uses, on either side. */
export interface SideState {
  emitClose: boolean;
  autoDestroy: boolean;
  /** False while `_construct` is at work. */
  constructed: boolean;
  destroyed: boolean;
  /** Whether `_destroy` has finished. */
  closed: boolean;
  closeEmitted: boolean;
  errored: Error | null;
  errorEmitted: boolean;
}
