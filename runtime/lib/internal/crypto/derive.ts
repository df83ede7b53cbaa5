// Deriving keys from passwords and from other keys, and making secret keys.

import { Buffer } from "ingot:buffer";
import * as native from "ingot:hash";
import { fill } from "ingot:random";
import { toArrayBuffer } from "../bytes.ts";
import { codedError, invalidArgValue, outOfRange } from "../errors.ts";
import {
  validateFunction,
  validateInt32,
  validateInteger,
  validateObject,
  validateOneOf,
  validateString,
  validateUint32,
} from "../validate.ts";
import { callLater, digestOf, nativeError, toBytes } from "./common.ts";
import { SecretKeyObject, secretOf } from "./key-object.ts";

type Derived = (error: Error | null, key?: Buffer) => void;

function runPbkdf2(
  password: unknown,
  salt: unknown,
  iterations: number,
  length: number,
  digest: unknown,
  callback?: Derived,
): Buffer {
  validateString(digest, "digest");
  const [secret, seed] = [toBytes(password, "password"), toBytes(salt, "salt")];
  validateInt32(iterations, "iterations", 1);
  validateInt32(length, "keylen", 0);
  return native.pbkdf2(digestOf(digest), secret, seed, iterations, length, callback);
}

export function pbkdf2Sync(
  password: unknown,
  salt: unknown,
  iterations: number,
  length: number,
  digest: unknown,
): Buffer {
  return runPbkdf2(password, salt, iterations, length, digest);
}

export function pbkdf2(
  password: unknown,
  salt: unknown,
  iterations: number,
  length: number,
  digest: unknown,
  callback: Derived,
): void {
  validateString(typeof digest === "function" ? undefined : digest, "digest");
  validateFunction(callback, "callback");
  runPbkdf2(password, salt, iterations, length, digest, callback);
}

type ScryptOptions = Partial<Record<"N" | "cost" | "r" | "blockSize" | "p" | "parallelization" | "maxmem", number>>;

function runScrypt(
  password: unknown,
  salt: unknown,
  length: number,
  options: ScryptOptions = {},
  callback?: Derived,
): Buffer {
  const [secret, seed] = [toBytes(password, "password"), toBytes(salt, "salt")];
  validateInt32(length, "keylen", 0);
  function parameter(short: keyof ScryptOptions, long: keyof ScryptOptions, fallback: number): number {
    if (options[short] !== undefined && options[long] !== undefined) {
      throw codedError(
        TypeError,
        "ERR_INCOMPATIBLE_OPTION_PAIR",
        `Option "${short}" cannot be used in combination with option "${long}"`,
      );
    }
    const value = options[short] ?? options[long] ?? 0;
    validateUint32(value, options[short] === undefined ? long : short);
    return value || fallback;
  }
  const [cost, blockSize, lanes] = [
    parameter("N", "cost", 16384),
    parameter("r", "blockSize", 8),
    parameter("p", "parallelization", 1),
  ];
  validateInteger(options.maxmem ?? 0, "maxmem", 0);
  const logCost = Math.log2(cost);
  const isValid = Number.isInteger(logCost) && logCost > 0 && blockSize * lanes < 2 ** 30;
  if (!isValid) throw nativeError("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", "Invalid scrypt params", RangeError);
  if (logCost >= 16 * blockSize || 128 * blockSize * (cost + lanes + 2) > (options.maxmem || 32 << 20)) {
    throw nativeError(
      "ERR_CRYPTO_INVALID_SCRYPT_PARAMS",
      "Invalid scrypt params: error:030000AC:digital envelope routines::memory limit exceeded",
      RangeError,
    );
  }
  return native.scrypt(secret, seed, logCost, blockSize, lanes, length, callback);
}

export function scryptSync(password: unknown, salt: unknown, length: number, options?: ScryptOptions): Buffer {
  return runScrypt(password, salt, length, options);
}

export function scrypt(
  password: unknown,
  salt: unknown,
  length: number,
  options: ScryptOptions | Derived | undefined,
  callback?: Derived,
): void {
  if (typeof options === "function") return scrypt(password, salt, length, undefined, options);
  validateFunction(callback, "callback");
  runScrypt(password, salt, length, options, callback);
}

export function hkdfSync(
  digest: unknown,
  material: unknown,
  salt: unknown,
  info: unknown,
  length: number,
): ArrayBuffer {
  const context = toBytes(info, "info");
  validateInteger(length, "length", 0);
  if (context.length > 1024) throw outOfRange("info", "must not contain more than 1024 bytes", context.length);
  const key = native.hkdf(digestOf(digest), secretOf(material), toBytes(salt, "salt"), context, length);
  if (!key) throw nativeError("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length", RangeError);
  return toArrayBuffer(key);
}

export function hkdf(
  digest: unknown,
  material: unknown,
  salt: unknown,
  info: unknown,
  length: number,
  callback: unknown,
): void {
  const key = hkdfSync(digest, material, salt, info, length);
  callLater(callback, () => key);
}

export function generateKeySync(type: string, options: { length: number }): SecretKeyObject {
  validateString(type, "type");
  validateObject(options, "options");
  if (type === "hmac") validateInteger(options.length, "options.length", 8, 2 ** 31 - 1);
  else if (type === "aes") validateOneOf(options.length, "options.length", [128, 192, 256]);
  else throw invalidArgValue("type", type, "must be a supported key type");
  return new SecretKeyObject(fill(Buffer.alloc(options.length >> 3)));
}

export function generateKey(type: string, options: { length: number }, callback: unknown): void {
  const key = generateKeySync(type, options);
  callLater(callback, () => key);
}
