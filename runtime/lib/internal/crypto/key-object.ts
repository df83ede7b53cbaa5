// `KeyObject`, and secret keys. The asymmetric kinds extend it in `asymmetric.ts`.

import { Buffer } from "ingot:buffer";
import { areEqual } from "ingot:hash";
import { bytesOf } from "../bytes.ts";
import { clone } from "../cloning.ts";
import { codedError, invalidArgType } from "../errors.ts";
import { validateObject, validateOneOf } from "../validate.ts";
import { toBytes } from "./common.ts";

export type KeyType = "secret" | "public" | "private";

/** The key under which a `CryptoKey` has its `KeyObject`. */
export const keyObject = Symbol("kKeyObject");
/** The method that gives the bytes by which two keys are compared. */
export const identity = Symbol("identity");

export abstract class KeyObject {
  readonly #type: KeyType;

  constructor(type: KeyType) {
    if (new.target === (KeyObject as unknown)) throw invalidArgType("handle", "object", undefined);
    this.#type = type;
  }

  static from(key: unknown): KeyObject {
    const object = unwrapKey(key);
    if (!object || object === key) throw invalidArgType("key", "CryptoKey", key);
    return object;
  }

  get type(): KeyType {
    return this.#type;
  }

  abstract [identity](): Buffer;
  abstract export(options?: object): unknown;

  equals(other: KeyObject): boolean {
    if (!(other instanceof KeyObject)) throw invalidArgType("otherKeyObject", "KeyObject", other);
    return this.type === other.type && areEqual(this[identity](), other[identity]());
  }
}
Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, { value: "KeyObject", configurable: true });

export class SecretKeyObject extends KeyObject {
  readonly #bytes: Buffer;

  constructor(bytes: Uint8Array) {
    super("secret");
    this.#bytes = Buffer.alloc(bytes.length, bytes);
  }

  get symmetricKeySize(): number {
    return this.#bytes.length;
  }

  [clone](): KeyObject {
    return new SecretKeyObject(this.#bytes);
  }

  [identity](): Buffer {
    return this.#bytes;
  }

  export(options: { format?: string } = {}): Buffer | object {
    validateObject(options, "options");
    validateOneOf(options.format, "options.format", [undefined, "buffer", "jwk"]);
    return options.format === "jwk"
      ? { kty: "oct", k: this.#bytes.toString("base64url") }
      : Buffer.alloc(this.#bytes.length, this.#bytes);
  }
}

/** The `KeyObject` that a value is or, for a `CryptoKey`, has. */
export function unwrapKey(key: unknown): KeyObject | undefined {
  return key instanceof KeyObject ? key : (key as { [keyObject]?: KeyObject } | null | undefined)?.[keyObject];
}

export function wrongKeyType(actual: KeyType, expected: string): Error {
  return codedError(
    TypeError,
    "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE",
    `Invalid key object type ${actual}, expected ${expected}.`,
  );
}

/** The bytes of a secret key in any form. */
export function secretOf(key: unknown, encoding?: BufferEncoding): Buffer {
  const object = unwrapKey(key);
  if (object && object.type !== "secret") throw wrongKeyType(object.type, "secret");
  const bytes = object ? object[identity]() : typeof key === "string" ? toBytes(key, "key", encoding) : bytesOf(key);
  if (!bytes)
    throw invalidArgType(
      "key",
      ["ArrayBuffer", "Buffer", "TypedArray", "DataView", "string", "KeyObject", "CryptoKey"],
      key,
    );
  return bytes;
}

export function createSecretKey(key: unknown, encoding?: BufferEncoding): KeyObject {
  return new SecretKeyObject(toBytes(key, "key", encoding));
}
