// Hashes and HMAC.

import { Buffer } from "ingot:buffer";
import * as native from "ingot:hash";
import { bytesOf } from "../bytes.ts";
import { codedError, invalidArgType } from "../errors.ts";
import type { Done } from "../streams/state.ts";
import type { TransformOptions } from "../streams/transform.ts";
import { validateString } from "../validate.ts";
import { digestOf, encoded, findDigest, nativeError, validateChunk } from "./common.ts";
import { secretOf } from "./key-object.ts";
import { defineStream } from "./lazy-transform.ts";
import type { LazyTransform } from "./lazy-transform.ts";

const state = Symbol("kHandle");
const isFinalized = Symbol("kFinalized");

interface Digester extends LazyTransform {
  [state]: NativeHandle;
  [isFinalized]: boolean;
}

function start(digester: Digester, handle: NativeHandle, options: TransformOptions | undefined): undefined {
  digester._options = options;
  digester[state] = handle;
  digester[isFinalized] = false;
}

function openState(digester: Digester): NativeHandle {
  if (digester[isFinalized]) throw codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return digester[state];
}

function finalize(digester: Digester, encoding: BufferEncoding | undefined): Buffer | string {
  const digest = native.finish(openState(digester), encoding);
  digester[isFinalized] = true;
  return digest;
}

function supportedDigest(algorithm: unknown, describe: (name: string) => string): string {
  validateString(algorithm, "algorithm");
  const digest = findDigest(algorithm);
  if (!digest) throw new Error(describe(algorithm));
  return digest;
}

const methods: ThisType<Digester> = {
  update(data: unknown, encoding?: BufferEncoding): Digester {
    const handle = openState(this);
    validateChunk(data);
    native.update(handle, data, encoding);
    return this;
  },
  _transform(chunk: string | Buffer, encoding: BufferEncoding, done: Done): void {
    native.update(this[state], chunk, encoding);
    done();
  },
  _flush(done: Done): void {
    this.push(native.finish(this[state]));
    done();
  },
};

export function Hash(this: Digester | void, algorithm: unknown, options?: TransformOptions): Digester | undefined {
  if (!(this instanceof Hash)) return createHash(algorithm, options);
  if (algorithm instanceof Hash) return start(this as Digester, native.copy(openState(algorithm as Digester)), options);
  start(this as Digester, native.newHash(supportedDigest(algorithm, () => "Digest method not supported")), options);
}

defineStream<Digester>(Hash, {
  ...methods,
  copy(options?: TransformOptions): Digester {
    return createHash(this, options);
  },
  digest(encoding?: BufferEncoding): Buffer | string {
    return finalize(this, encoding);
  },
});

export function Hmac(
  this: Digester | void,
  algorithm: unknown,
  key: unknown,
  options?: TransformOptions,
): Digester | undefined {
  if (!(this instanceof Hmac)) return createHmac(algorithm, key, options);
  const secret = secretOf(key, options?.encoding);
  start(this as Digester, native.newHmac(digestOf(algorithm, "hmac"), secret), options);
}

defineStream<Digester>(Hmac, {
  ...methods,
  digest(encoding?: BufferEncoding): Buffer | string {
    return this[isFinalized] ? encoded(Buffer.alloc(0), encoding) : finalize(this, encoding);
  },
});

type Constructor = new (...args: unknown[]) => Digester;

export function createHash(algorithm: unknown, options?: TransformOptions): Digester {
  return new (Hash as unknown as Constructor)(algorithm, options);
}

export function createHmac(algorithm: unknown, key: unknown, options?: TransformOptions): Digester {
  return new (Hmac as unknown as Constructor)(algorithm, key, options);
}

export function hash(
  algorithm: unknown,
  data: unknown,
  options: BufferEncoding | { outputEncoding?: BufferEncoding } = "hex",
): Buffer | string {
  const digest = supportedDigest(algorithm, (name) => `Digest method ${name} is not supported`);
  if (typeof data !== "string" && !ArrayBuffer.isView(data))
    throw invalidArgType("input", ["Buffer", "TypedArray", "DataView", "string"], data);
  return native.hashOnce(digest, data, typeof options === "string" ? options : (options.outputEncoding ?? "hex"));
}

export function getHashes(): string[] {
  return [
    ...native.digestNames
      .filter((name) => !name.startsWith("blake"))
      .map((name) => `RSA-${name.toUpperCase().replace("512-", "512/")}`),
    ...native.digestNames,
  ];
}

export function timingSafeEqual(first: unknown, second: unknown): boolean {
  const [a, b] = [first, second].map((value, index) => {
    const message = `The "buf${index + 1}" argument must be an instance of ArrayBuffer, Buffer, TypedArray, or DataView.`;
    const bytes = bytesOf(value);
    if (!bytes) throw nativeError("ERR_INVALID_ARG_TYPE", message, TypeError);
    return bytes;
  });
  if (a.length !== b.length)
    throw nativeError(
      "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
      "Input buffers must have the same byte length",
      RangeError,
    );
  return native.areEqual(a, b);
}
