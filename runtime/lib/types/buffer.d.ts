type BufferEncoding = string;

type BufferNumber = `${"UInt" | "Int"}${"8" | `${"16" | "32"}${"LE" | "BE"}`}` | `${"Float" | "Double"}${"LE" | "BE"}`;
type BufferNumberMethods = { [Name in `read${BufferNumber}`]: (offset?: number) => number } & {
  [Name in `write${BufferNumber}`]: (value: number, offset?: number) => number;
} & { [Name in `read${"UInt" | "Int"}${"LE" | "BE"}`]: (offset: number, size: number) => number } & {
  [Name in `write${"UInt" | "Int"}${"LE" | "BE"}`]: (value: number, offset: number, size: number) => number;
};

interface Buffer extends Uint8Array<ArrayBuffer>, BufferNumberMethods {
  toString(encoding?: BufferEncoding, start?: number, end?: number): string;
  write(text: string, encoding?: BufferEncoding): number;
  write(text: string, offset: number, encoding?: BufferEncoding): number;
  write(text: string, offset: number, length: number, encoding?: BufferEncoding): number;
  copy(target: Uint8Array, targetStart?: number, sourceStart?: number, sourceEnd?: number): number;
  equals(other: Uint8Array): boolean;
  compare(other: Uint8Array): number;
  indexOf(needle: string | number | Uint8Array, start?: number, encoding?: BufferEncoding): number;
  lastIndexOf(needle: string | number | Uint8Array, start?: number, encoding?: BufferEncoding): number;
  includes(needle: string | number | Uint8Array, start?: number, encoding?: BufferEncoding): boolean;
  subarray(start?: number, end?: number): Buffer;
  swap16(): Buffer;
  slice(start?: number, end?: number): Buffer;
}

declare var Buffer: {
  new (size: number): Buffer;
  readonly prototype: Buffer;
  from(text: string, encoding?: BufferEncoding): Buffer;
  from(buffer: ArrayBufferLike, offset?: number, length?: number): Buffer;
  from(data: string | ArrayLike<number> | ArrayBufferLike): Buffer;
  alloc(size: number, fill?: string | number | Uint8Array, encoding?: BufferEncoding): Buffer;
  allocUnsafe(size: number): Buffer;
  allocUnsafeSlow(size: number): Buffer;
  isBuffer(value: unknown): value is Buffer;
  isEncoding(name: unknown): boolean;
  compare(first: Uint8Array, second: Uint8Array): number;
  concat(list: readonly Uint8Array[], length?: number): Buffer;
  byteLength(data: string | ArrayBufferView | ArrayBufferLike, encoding?: BufferEncoding): number;
};

declare module "ingot:buffer" {
  /** The original, which a program cannot replace. */
  export const Buffer: typeof globalThis.Buffer;
  export type Buffer = globalThis.Buffer;
  export function isUtf8(input: ArrayBufferView | ArrayBufferLike): boolean;
  export function isAscii(input: ArrayBufferView | ArrayBufferLike): boolean;
  /** The usual name of an encoding, such as "utf16le" for "UCS-2", or `undefined`. A missing name means UTF-8. */
  export function normalizeEncoding(name: unknown): BufferEncoding | undefined;
  /** Gets or sets how many bytes of a buffer `inspect` shows. */
  export function maxShownBytes(count?: number): number;
  export const maxStringLength: number;
}
