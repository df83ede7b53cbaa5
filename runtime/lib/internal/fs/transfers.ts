// Reading and writing parts of an open file. `done` receives the count of bytes, and then the buffer.

import native from "ingot:fs";
import type { Done } from "ingot:fs";
import { invalidArgType, invalidArgValue, outOfRange } from "../errors.ts";
import { validateBuffer, validateInteger, validateObject } from "../validate.ts";
import { toDescriptor } from "./arguments.ts";
import { converted, immediately } from "./forms.ts";

interface Range {
  buffer?: unknown;
  offset?: unknown;
  length?: unknown;
  position?: unknown;
}

function passing(done: Done<number>, buffer: unknown): Done<number> {
  return done && ((error, count) => done(error, count ?? 0, buffer));
}

/** `undefined` stands for the file's current position. */
function toPosition(position: unknown): number | bigint | undefined {
  return (typeof position === "number" || typeof position === "bigint") && position >= 0 ? position : undefined;
}

function checkLength(length: number, room: number): void {
  if (length < 0) throw outOfRange("length", ">= 0", length);
  if (length > room) throw outOfRange("length", `<= ${room}`, length);
}

function bytesOf(view: ArrayBufferView, offset = 0, length = view.byteLength): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset + offset, length);
}

function validateViews(views: unknown): asserts views is ArrayBufferView[] {
  if (!Array.isArray(views) || !views.every((view) => ArrayBuffer.isView(view)))
    throw invalidArgType("buffers", "ArrayBufferView[]", views);
}

export function read(
  done: Done<number>,
  fd: unknown,
  buffer?: unknown,
  offset?: unknown,
  length?: unknown,
  position?: unknown,
): number {
  const descriptor = toDescriptor(fd);
  if (done !== undefined && offset === undefined && !ArrayBuffer.isView(buffer)) {
    if (buffer !== undefined && buffer !== null) validateObject(buffer, "options");
    offset = buffer ?? {};
    buffer = (offset as Range).buffer ?? Buffer.alloc(16384);
  }
  validateBuffer(buffer);
  if (typeof offset === "object" && offset !== null) ({ offset, length, position } = offset as Range);
  offset ??= 0;
  validateInteger(offset, "offset", 0);
  const count = length === undefined || length === null ? buffer.byteLength - offset : Number(length) | 0;
  if (typeof position !== "bigint" && position !== undefined && position !== null) {
    if (typeof position !== "number") throw invalidArgType("position", ["integer", "bigint"], position);
    validateInteger(position, "position", -1);
  }
  if (count === 0) return immediately(done, 0, buffer);
  if (buffer.byteLength === 0) throw invalidArgValue("buffer", buffer, "is empty and cannot be written");
  checkLength(count, buffer.byteLength - offset);
  return native.read(passing(done, buffer), descriptor, buffer, offset, count, toPosition(position));
}

export function write(
  done: Done<number>,
  fd: unknown,
  data: unknown,
  offset?: unknown,
  length?: unknown,
  position?: unknown,
): number {
  const descriptor = toDescriptor(fd);
  if (typeof data === "string") {
    const encoding = Buffer.isEncoding(length) ? (length as string) : undefined;
    return native.write(passing(done, data), descriptor, data, encoding, toPosition(offset));
  }
  if (!ArrayBuffer.isView(data)) throw invalidArgType("buffer", ["string", "Buffer", "TypedArray", "DataView"], data);
  if (typeof offset === "object" && offset !== null) ({ offset, length, position } = offset as Range);
  offset ??= 0;
  validateInteger(offset, "offset", 0);
  if (offset > data.byteLength) throw outOfRange("offset", `<= ${data.byteLength}`, offset);
  const count = typeof length === "number" ? length : data.byteLength - offset;
  checkLength(count, data.byteLength - offset);
  const part = count === data.byteLength ? data : bytesOf(data, offset, count);
  return native.write(passing(done, data), descriptor, part, undefined, toPosition(position));
}

export function readv(done: Done<number>, fd: unknown, views: unknown, position?: unknown): number {
  const descriptor = toDescriptor(fd);
  validateViews(views);
  const whole = new Uint8Array(views.reduce((sum, view) => sum + view.byteLength, 0));
  const scatter = (count: number) => {
    let start = 0;
    for (const view of views) bytesOf(view).set(whole.subarray(start, Math.min((start += view.byteLength), count)));
    return count;
  };
  return converted(passing(done, views), scatter, (done) =>
    native.read(done, descriptor, whole, 0, whole.length, toPosition(position)),
  );
}

export function writev(done: Done<number>, fd: unknown, views: unknown, position?: unknown): number {
  const descriptor = toDescriptor(fd);
  validateViews(views);
  return native.write(
    passing(done, views),
    descriptor,
    Buffer.concat(views.map((view) => bytesOf(view))),
    undefined,
    toPosition(position),
  );
}

/** The form that resolves to an object, such as `{ bytesRead, buffer }`. */
function withResult(
  operation: (done: Done<number>, fd: unknown, data: unknown, ...rest: unknown[]) => number,
  count: string,
  data: string,
) {
  return (fd: unknown, first?: unknown, ...rest: unknown[]): Promise<object> =>
    new Promise((resolve, reject) => {
      operation(
        (error, bytes, buffer) => (error ? reject(error) : resolve({ [count]: bytes, [data]: buffer })),
        fd,
        first,
        ...rest,
      );
    });
}

export const promised = {
  read: withResult(read, "bytesRead", "buffer"),
  readv: withResult(readv, "bytesRead", "buffers"),
  write: withResult(write, "bytesWritten", "buffer"),
  writev: withResult(writev, "bytesWritten", "buffers"),
};
