// What the parts of `node:crypto` share.

import { Buffer } from "ingot:buffer";
import { digestNames } from "ingot:hash";
import { bytesOf } from "../bytes.ts";
import { codedError, invalidArgType } from "../errors.ts";
import type { Callback, CodedError } from "../errors.ts";
import { validateFunction, validateString } from "../validate.ts";

export type Data = string | ArrayBufferView | ArrayBufferLike;

export const DATA_TYPES = ["string", "ArrayBuffer", "Buffer", "TypedArray", "DataView"];

export function toBytes(data: unknown, name: string, encoding?: BufferEncoding): Buffer {
  const bytes =
    typeof data === "string" ? Buffer.from(data, encoding === "buffer" ? undefined : encoding) : bytesOf(data);
  if (!bytes) throw invalidArgType(name, DATA_TYPES, data);
  return bytes;
}

/** Refuses an `ArrayBuffer`, as the `update` methods do. */
export function validateChunk(data: unknown): asserts data is string | ArrayBufferView {
  if (typeof data !== "string" && !ArrayBuffer.isView(data))
    throw invalidArgType("data", ["string", "Buffer", "TypedArray", "DataView"], data);
}

export function encoded(bytes: Buffer, encoding: BufferEncoding | null | undefined): Buffer | string {
  return encoding && encoding !== "buffer" ? bytes.toString(encoding) : bytes;
}

/** An error that Node's native code throws, whose stack does not show the code. */
export function nativeError(code: string, message: string, Base: ErrorConstructor = Error): CodedError {
  return Object.assign(new Base(message), { code });
}

/** The name under which the runtime knows a digest, for any of OpenSSL's spellings. */
export function findDigest(name: string): string | undefined {
  if (digestNames.includes(name)) return name;
  let plain = name.toLowerCase().replace("sha2-", "sha").replace("rmd", "ripemd");
  for (const noise of ["rsa-", "ssl3-", "ecdsa-with-", "withrsaencryption", "withrsa", "-", "/"])
    plain = plain.replaceAll(noise, "");
  return digestNames.find((known) => known.replace("-", "") === plain);
}

export function digestOf(name: unknown, argument = "digest"): string {
  validateString(name, argument);
  const digest = findDigest(name);
  if (!digest) throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
  return digest;
}

/** Does `work` in a later turn of the event loop, and gives the outcome to `callback`. */
export function callLater<T>(callback: unknown, work: () => T): undefined {
  validateFunction(callback, "callback");
  setImmediate(() => {
    let outcome: Parameters<Callback<T>>;
    try {
      outcome = [null, work()];
    } catch (error) {
      outcome = [error as Error];
    }
    callback(...outcome);
  });
}

/** Gives the result of `work` to the callback if there is one, and otherwise returns it. */
export function deliver<T>(callback: unknown, work: () => T): T | undefined {
  return callback === undefined ? work() : callLater(callback, work);
}
