// From the options of `node:zlib` to codecs.

import { newDeflater, newInflater } from "ingot:zlib";
import type { Codec } from "ingot:zlib";
import { bytesOf } from "../bytes.ts";
import { invalidArgType, outOfRange } from "../errors.ts";
import type { TransformOptions } from "../streams/transform.ts";

export interface ZlibOptions extends Omit<TransformOptions, "flush"> {
  flush?: number;
  finishFlush?: number;
  chunkSize?: number;
  windowBits?: number;
  level?: number;
  memLevel?: number;
  strategy?: number;
  dictionary?: ArrayBufferView | ArrayBuffer;
  info?: boolean;
  maxOutputLength?: number;
  params?: Record<number, number | boolean | undefined>;
}

export interface Format {
  /** Checks the options, and returns what makes a codec in its initial state. */
  prepare(options: ZlibOptions): () => Codec;
  /** The numbers of the kinds of flush. */
  flushes: { full: number; finish: number; last: number };
}

export const BROTLI_FLUSHES = { full: 1, finish: 2, last: 3 };

/** A number in `min..max`, or `fallback` if there is none. */
export function numberIn(value: unknown, name: string, min: number, max: number, fallback: number): number {
  if (value === undefined || Number.isNaN(value)) return fallback;
  if (typeof value !== "number") throw invalidArgType(name, "number", value);
  if (!Number.isFinite(value)) throw outOfRange(name, "a finite number", value);
  if (value < min || value > max)
    throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return Math.trunc(value);
}

const WRAPPER_BITS = { zlib: 0, gzip: 16, any: 32 };

export function deflateFormat(compresses: boolean, wrapper: keyof typeof WRAPPER_BITS | "raw"): Format {
  function prepare(options: ZlibOptions): () => Codec {
    const usesHeader = !compresses && wrapper !== "raw" && !options.windowBits;
    const given = usesHeader
      ? 15
      : numberIn(options.windowBits, "options.windowBits", compresses && wrapper === "gzip" ? 9 : 8, 15, 15);
    const size = compresses ? Math.max(given, 9) : given;
    const windowBits = wrapper === "raw" ? -size : size + WRAPPER_BITS[wrapper];
    const level = numberIn(options.level, "options.level", -1, 9, -1);
    const memLevel = numberIn(options.memLevel, "options.memLevel", 1, 9, 8);
    const strategy = numberIn(options.strategy, "options.strategy", 0, 4, 0);
    const dictionary = bytesOf(options.dictionary);
    if (options.dictionary !== undefined && !dictionary) {
      throw invalidArgType(
        "options.dictionary",
        ["Buffer", "TypedArray", "DataView", "ArrayBuffer"],
        options.dictionary,
      );
    }
    return () =>
      compresses ? newDeflater(windowBits, level, memLevel, strategy, dictionary) : newInflater(windowBits, dictionary);
  }
  return { prepare, flushes: { full: 3, finish: 4, last: 5 } };
}
