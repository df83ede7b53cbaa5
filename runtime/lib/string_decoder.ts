import { Buffer, normalizeEncoding } from "ingot:buffer";
import { bufferOver } from "./internal/bytes.ts";
import type { CallableClass } from "./internal/emitter.ts";
import { invalidArgType, unknownEncoding } from "./internal/errors.ts";

/** The start of a character whose other bytes have not come yet. */
const held = Symbol("held");

export interface StringDecoder {
  encoding: BufferEncoding;
  [held]: Buffer | null;
  write(chunk: string | ArrayBufferView): string;
  end(chunk?: string | ArrayBufferView): string;
  readonly lastTotal: number;
}

export const StringDecoder = function StringDecoder(this: StringDecoder, name?: BufferEncoding) {
  const encoding = normalizeEncoding(name);
  if (encoding === undefined) throw unknownEncoding(name);
  this.encoding = encoding;
  this[held] = null;
} as CallableClass<StringDecoder, [encoding?: BufferEncoding]>;

/** The length of the sequence that a byte of UTF-8 starts. */
function sequenceLength(lead: number): number {
  return lead < 0xc0 || lead >= 0xf8 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

/** How many bytes at the end cannot be decoded before more have come. */
function incompleteLength(bytes: Buffer, encoding: BufferEncoding): number {
  const { length } = bytes;
  switch (encoding) {
    case "utf8":
      for (let count = 1; count <= 3 && count <= length; count++) {
        const byte = bytes[length - count];
        if ((byte & 0xc0) !== 0x80) return sequenceLength(byte) > count ? count : 0;
      }
      return 0;
    case "utf16le": {
      const odd = length % 2;
      return length >= 2 && (bytes[length - odd - 1] & 0xfc) === 0xd8 ? odd + 2 : odd;
    }
    case "base64":
    case "base64url":
      return length % 3;
    default:
      return 0;
  }
}

StringDecoder.prototype.write = function write(chunk) {
  if (typeof chunk === "string") return chunk;
  if (!ArrayBuffer.isView(chunk)) throw invalidArgType("buf", ["Buffer", "TypedArray", "DataView"], chunk);
  const bytes = this[held] ? Buffer.concat([this[held], bufferOver(chunk)]) : bufferOver(chunk);
  const end = bytes.length - incompleteLength(bytes, this.encoding);
  this[held] = end < bytes.length ? Buffer.from(bytes.subarray(end)) : null;
  return bytes.toString(this.encoding, 0, end);
};

StringDecoder.prototype.end = function end(chunk) {
  const text = chunk === undefined ? "" : this.write(chunk);
  const rest = this[held];
  this[held] = null;
  return rest ? text + rest.toString(this.encoding) : text;
};

Object.defineProperties(
  StringDecoder.prototype,
  Object.getOwnPropertyDescriptors({
    text(chunk: Uint8Array, offset: number): string {
      this[held] = null;
      return this.write(chunk.subarray(offset));
    },
    get lastChar(): Buffer {
      return Buffer.concat([this[held] ?? Buffer.alloc(0)], 4);
    },
    get lastNeed(): number {
      return this.lastTotal - (this[held]?.length ?? 0);
    },
    get lastTotal(): number {
      const rest = this[held];
      if (!rest) return 0;
      return this.encoding === "utf8"
        ? sequenceLength(rest[0])
        : this.encoding !== "utf16le"
          ? 3
          : rest.length < 2
            ? 2
            : 4;
    },
  } as ThisType<StringDecoder>),
);

export default { StringDecoder };
