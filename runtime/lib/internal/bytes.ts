import { Buffer } from "ingot:buffer";

/** A `Buffer` over the same memory as `view`. */
export function bufferOver(view: ArrayBufferView): Buffer {
  return view instanceof Buffer ? view : Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

export function isAnyArrayBuffer(value: unknown): value is ArrayBufferLike {
  return value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;
}

/** A `Buffer` over the memory of a view or of an `ArrayBuffer`, or `undefined` for any other value. */
export function bytesOf(value: unknown): Buffer | undefined {
  return ArrayBuffer.isView(value) ? bufferOver(value) : isAnyArrayBuffer(value) ? Buffer.from(value) : undefined;
}

/** A copy of the bytes, in memory that nothing else shares. */
export function toArrayBuffer(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
