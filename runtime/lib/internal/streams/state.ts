// What the two sides of a stream have in common.

import { Buffer } from "ingot:buffer";
import { invalidArgValue, unknownEncoding } from "../errors.ts";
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

/** The options for one side of a duplex stream. */
interface SideKeys {
  objectMode: "readableObjectMode" | "writableObjectMode";
  highWaterMark: "readableHighWaterMark" | "writableHighWaterMark";
}

function highWaterMarkOf(
  options: StreamOptions<never>,
  objectMode: boolean,
  sideKey: SideKeys["highWaterMark"] | undefined,
): number {
  const limit = options.highWaterMark ?? (sideKey && options[sideKey]);
  if (limit === undefined || limit === null) return getDefaultHighWaterMark(objectMode);
  if (!Number.isInteger(limit) || limit < 0) throw invalidArgValue(`options.${sideKey ?? "highWaterMark"}`, limit);
  return limit;
}

/** Sets the fields that both sides take from the options of the constructor. */
export function applyOptions(
  state: SideState & { objectMode: boolean; highWaterMark: number; defaultEncoding: BufferEncoding },
  options: StreamOptions<never> | undefined,
  side: SideKeys | undefined,
): void {
  if (!options) {
    state.highWaterMark = getDefaultHighWaterMark();
    return;
  }
  state.objectMode = !!(options.objectMode || (side && options[side.objectMode]));
  state.highWaterMark = highWaterMarkOf(options, state.objectMode, side?.highWaterMark);
  state.emitClose = options.emitClose !== false;
  state.autoDestroy = options.autoDestroy !== false;
  if (options.defaultEncoding) {
    if (!Buffer.isEncoding(options.defaultEncoding)) throw unknownEncoding(options.defaultEncoding);
    state.defaultEncoding = options.defaultEncoding;
  }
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
