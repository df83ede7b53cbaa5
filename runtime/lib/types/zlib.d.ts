declare module "ingot:zlib" {
  export interface Codec {
    readonly codec: unique symbol;
  }
  /** The bits of the window are negative for bare data, and have 16 added for gzip or 32 to detect the wrapper. */
  export function newDeflater(
    windowBits: number,
    level: number,
    memLevel: number,
    strategy: number,
    dictionary?: Buffer,
  ): Codec;
  export function newInflater(windowBits: number, dictionary?: Buffer): Codec;
  /** Works until it can do no more, or has made `limit` bytes. It throws an error with `errno` and `code`. */
  export function run(
    codec: Codec,
    input: Uint8Array,
    flush: number,
    limit: number,
  ): { output: Buffer; consumed: number; isEnded: boolean };
  export function setLevel(codec: Codec, level: number): boolean;
  export function release(codec: Codec): void;
  export function crc32(data: string | ArrayBufferView, start: number): number;
}

declare module "ingot:brotli" {
  import type { Codec } from "ingot:zlib";
  export function newEncoder(parameters: Record<number, number | boolean | undefined>): Codec;
}

declare module "ingot:brotli-decoder" {
  import type { Codec } from "ingot:zlib";
  export function newDecoder(): Codec;
}
