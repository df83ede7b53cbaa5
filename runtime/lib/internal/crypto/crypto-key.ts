// `CryptoKey`, and the dictionaries that name algorithms.

import { inspect } from "ingot:inspect";
import type { InspectOptions } from "ingot:inspect";
import { bytesOf } from "../bytes.ts";
import { clone } from "../cloning.ts";
import { codedError, illegalConstructor } from "../errors.ts";
import { exposeInterface } from "../objects.ts";
import { keyObject } from "./key-object.ts";
import type { KeyObject, KeyType } from "./key-object.ts";

/** The members that any algorithm may have. */
export interface Algorithm {
  name: string;
  hash?: string | { name: string };
  length?: number;
  namedCurve?: string;
  modulusLength?: number;
  saltLength?: number;
  tagLength?: number;
  iterations?: number;
  public?: CryptoKey;
  publicExponent?: Uint8Array;
  iv?: unknown;
  counter?: unknown;
  additionalData?: unknown;
  label?: unknown;
  salt?: unknown;
  info?: unknown;
}

export function failure(name: string, message: string, cause?: unknown): DOMException {
  return new DOMException(message, cause === undefined ? name : { name, cause });
}

/** The dictionary with the standard spelling of its name, which must be one of `names`. */
export function normalize(given: string | Algorithm, names: readonly string[]): Algorithm {
  const algorithm = typeof given === "string" ? { name: given } : given;
  const wanted = `${need(algorithm ?? {}, "name")}`.toUpperCase();
  const name = names.find((known) => known.toUpperCase() === wanted);
  if (!name) throw failure("NotSupportedError", "Unrecognized algorithm name");
  return { ...algorithm, name };
}

export function need<K extends keyof Algorithm>(algorithm: Partial<Algorithm>, member: K): NonNullable<Algorithm[K]> {
  const value = algorithm[member];
  if (value === undefined || value === null)
    throw codedError(TypeError, "ERR_MISSING_OPTION", `Failed to normalize algorithm: '${member}' is required.`);
  return value;
}

export const HASHES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512", "SHA3-256", "SHA3-384", "SHA3-512"];

export function hashOf(algorithm: Algorithm): { name: string } {
  return { name: normalize(need(algorithm, "hash"), HASHES).name };
}

/** The runtime's name for a standard one. */
export function digestName({ name }: { name: string }): string {
  return name.toLowerCase().replace("sha-", "sha");
}

export function bufferSource(value: unknown): Buffer {
  const bytes = bytesOf(value);
  if (!bytes)
    throw codedError(
      TypeError,
      "ERR_INVALID_ARG_TYPE",
      "The argument is not an instance of ArrayBuffer, Buffer, TypedArray, or DataView.",
    );
  return bytes;
}

const permit = Symbol("permit");

export class CryptoKey {
  readonly #key: KeyObject;
  readonly #algorithm: Algorithm;
  readonly #extractable: boolean;
  readonly #usages: string[];

  constructor(given: symbol, key: KeyObject, algorithm: Algorithm, extractable: boolean, usages: string[]) {
    if (given !== permit) throw illegalConstructor();
    this.#key = key;
    this.#algorithm = algorithm;
    this.#extractable = extractable;
    this.#usages = usages;
  }

  get type(): KeyType {
    return this.#key.type;
  }

  get extractable(): boolean {
    return this.#extractable;
  }

  get algorithm(): Algorithm {
    return this.#algorithm;
  }

  get usages(): string[] {
    return this.#usages.slice();
  }

  get [keyObject](): KeyObject {
    return this.#key;
  }

  [clone](): CryptoKey {
    return new CryptoKey(permit, this.#key, structuredClone(this.#algorithm), this.#extractable, this.#usages);
  }

  [inspect.custom](depth: number, options: InspectOptions): unknown {
    const { type, extractable, algorithm, usages } = this;
    return depth < 0 ? this : `CryptoKey ${inspect({ type, extractable, algorithm, usages }, options)}`;
  }
}
exposeInterface(CryptoKey);

export function newCryptoKey(key: KeyObject, algorithm: Algorithm, extractable: unknown, usages: string[]): CryptoKey {
  if (key.type !== "public" && usages.length === 0)
    throw failure("SyntaxError", `Usages cannot be empty when importing a ${key.type} key.`);
  return new CryptoKey(permit, key, algorithm, !!extractable, usages);
}
