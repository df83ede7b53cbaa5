// Random bytes, integers and UUIDs.

import { Buffer } from "ingot:buffer";
import { fill, uuid } from "ingot:random";
import { bytesOf } from "../bytes.ts";
import { invalidArgType, outOfRange } from "../errors.ts";
import { validateFunction, validateNumber, validateObject } from "../validate.ts";

const MAX_SIZE = 2 ** 31 - 1;
const INTEGER_RANGE = 2 ** 48;
const MAX_WEB_SIZE = 65536;

/** The bytes are there at once, since the system does not block. Only the callback waits. */
function deliver<T>(value: T, callback: unknown): T | undefined {
  if (callback === undefined) return value;
  validateFunction(callback, "callback");
  setImmediate(() => callback(null, value));
}

export function randomBytes(size: number, callback?: unknown): Buffer | undefined {
  validateNumber(size, "size", 0, MAX_SIZE);
  return deliver(fill(Buffer.alloc(size)), callback);
}

export function randomFillSync<T>(target: T, offset = 0, size?: number): T {
  const bytes = bytesOf(target);
  if (!bytes) throw invalidArgType("buf", ["ArrayBuffer", "ArrayBufferView"], target);
  const unit = (target as { BYTES_PER_ELEMENT?: number }).BYTES_PER_ELEMENT ?? 1;
  validateNumber(offset, "offset", 0, bytes.length / unit);
  if (size !== undefined) validateNumber(size, "size", 0, MAX_SIZE);
  const end = size === undefined ? bytes.length : (offset + size) * unit;
  if (end > bytes.length) throw outOfRange("size + offset", `<= ${bytes.length}`, end);
  fill(bytes.subarray(offset * unit, end));
  return target;
}

export function randomFill(target: unknown, ...rest: unknown[]): void {
  const callback = rest.pop();
  validateFunction(callback, "callback");
  deliver(randomFillSync(target, ...(rest as number[])), callback);
}

export function randomInt(min: number, max?: number | Function, callback?: unknown): number | undefined {
  if (max === undefined || typeof max === "function") return randomInt(0, min ?? NaN, max);
  for (const [name, value] of Object.entries({ min, max })) {
    if (!Number.isSafeInteger(value)) throw invalidArgType(name, "a safe integer", value);
  }
  const range = max - min;
  if (range <= 0) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  if (range >= INTEGER_RANGE) throw outOfRange(min === 0 ? "max" : "max - min", `<= ${INTEGER_RANGE - 1}`, range);
  // Draws past the last whole multiple of the range would favour small results.
  const limit = INTEGER_RANGE - (INTEGER_RANGE % range);
  let draw;
  do draw = fill(scratch).readUIntBE(0, 6);
  while (draw >= limit);
  const result = min + (draw % range);
  if (callback === undefined) return result;
  validateFunction(callback, "callback");
  process.nextTick(() => callback(undefined, result));
}

const scratch = Buffer.alloc(6);

export function randomUUID(options?: object): string {
  if (options !== undefined) validateObject(options, "options");
  return uuid();
}

export function randomUUIDv7(options?: object): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID(options).slice(15)}`;
}

export function getRandomValues<T extends ArrayBufferView>(array: T): T {
  const isFloat = array instanceof Float16Array || array instanceof Float32Array || array instanceof Float64Array;
  if (!ArrayBuffer.isView(array) || array instanceof DataView || isFloat) {
    throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
  }
  if (array.byteLength > MAX_WEB_SIZE)
    throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
  return fill(array);
}
