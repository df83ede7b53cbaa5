// `crypto.subtle`.

import { Buffer } from "ingot:buffer";
import { areEqual, finish, hashOnce, hkdf, newHmac, pbkdf2, update } from "ingot:hash";
import { fill } from "ingot:random";
import { toArrayBuffer } from "../bytes.ts";
import { codedError, illegalConstructor, invalidArgValue } from "../errors.ts";
import { exposeInterface } from "../objects.ts";
import {
  CryptoKey,
  HASHES,
  bufferSource,
  digestName,
  failure,
  hashOf,
  need,
  newCryptoKey,
  normalize,
} from "./crypto-key.ts";
import type { Algorithm } from "./crypto-key.ts";
import { SecretKeyObject, identity, keyObject } from "./key-object.ts";
import type { KeyObject, KeyType } from "./key-object.ts";

type Named = string | Algorithm;
type Jwk = Record<string, unknown>;

const SIGNING = { public: ["verify"], private: ["sign"] };
const DERIVING = ["deriveKey", "deriveBits"];
const CIPHER = { secret: ["encrypt", "decrypt", "wrapKey", "unwrapKey"] };

/** What each type of key can do under each algorithm. */
const USAGES: Record<string, Partial<Record<KeyType, string[]>>> = {
  HMAC: { secret: ["sign", "verify"] },
  "AES-CBC": CIPHER,
  "AES-CTR": CIPHER,
  "AES-GCM": CIPHER,
  "AES-KW": { secret: ["wrapKey", "unwrapKey"] },
  HKDF: { secret: DERIVING },
  PBKDF2: { secret: DERIVING },
  "RSASSA-PKCS1-v1_5": SIGNING,
  "RSA-PSS": SIGNING,
  "RSA-OAEP": { public: ["encrypt", "wrapKey"], private: ["decrypt", "unwrapKey"] },
  ECDSA: SIGNING,
  Ed25519: SIGNING,
  ECDH: { public: [], private: DERIVING },
  X25519: { public: [], private: DERIVING },
};
const NAMES = Object.keys(USAGES);

function asymmetric(): typeof import("./subtle-asymmetric.ts") {
  return require("./subtle-asymmetric.ts", ["importKey", "generateKey", "unwrapKey"]);
}

function aes(): typeof import("./subtle-aes.ts") {
  return require("./subtle-aes.ts", ["encrypt", "decrypt", "wrapKey", "unwrapKey"]);
}

/** Those of `usages` that a key of `type` can have. Any that none of `types` can have is an error. */
function usagesFor({ name }: Algorithm, usages: string[], type: KeyType, types = [type]): string[] {
  const allowed = types.flatMap((one) => USAGES[name][one]!);
  if (!Array.from(usages).every((usage) => allowed.includes(usage)))
    throw failure("SyntaxError", `Unsupported key usage for ${name} key`);
  return USAGES[name][type]!.filter((usage) => usages.includes(usage));
}

function checkKey(key: unknown): asserts key is CryptoKey {
  if (!(key instanceof CryptoKey))
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", "The argument is not of type CryptoKey.");
}

/** The algorithm, once it is known that `key` may be used for it in this way. */
function authorize(given: Named, key: CryptoKey, usage: string): Algorithm {
  checkKey(key);
  const algorithm = normalize(
    given,
    NAMES.filter((name) => Object.values(USAGES[name]).flat().includes(usage)),
  );
  if (key.algorithm.name !== algorithm.name) throw failure("InvalidAccessError", "Key algorithm mismatch");
  if (!key.usages.includes(usage)) throw failure("InvalidAccessError", `Unable to use this key to ${usage}`);
  return algorithm;
}

/** Turns a failure of the algorithm itself into the standard's error. */
function operation<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof DOMException || (error as { code?: string }).code === "ERR_MISSING_OPTION") throw error;
    throw failure("OperationError", "The operation failed for an operation-specific reason", error);
  }
}

function secretBits(algorithm: Algorithm): number | undefined {
  if (algorithm.name === "HMAC")
    return algorithm.length ?? (["SHA-1", "SHA-256"].includes(hashOf(algorithm).name) ? 512 : 1024);
  if (!algorithm.name.startsWith("AES")) return undefined;
  if (![128, 192, 256].includes(need(algorithm, "length")))
    throw failure("OperationError", "AES key length must be 128, 192, or 256 bits");
  return algorithm.length;
}

function secretKey(bytes: Buffer, algorithm: Algorithm, extractable: boolean, usages: string[]): CryptoKey {
  const [{ name }, length] = [algorithm, bytes.length * 8];
  const isMaterial = name === "HKDF" || name === "PBKDF2";
  if (isMaterial && extractable) throw failure("SyntaxError", `${name} keys are not extractable`);
  if (name === "HMAC" && length === 0) throw failure("DataError", "Zero-length key is not supported");
  if (name === "HMAC" ? (algorithm.length ?? length) !== length : !isMaterial && ![128, 192, 256].includes(length))
    throw failure("DataError", "Invalid key length");
  const described = isMaterial
    ? { name }
    : name === "HMAC"
      ? { name, length, hash: hashOf(algorithm) }
      : { name, length };
  return newCryptoKey(new SecretKeyObject(bytes), described, extractable, usagesFor(algorithm, usages, "secret"));
}

/** The `alg` of a JSON Web Key, for the algorithms that have one. */
function jwkAlgorithm(algorithm: Algorithm): string | undefined {
  const { name, length } = algorithm;
  if (name.startsWith("AES")) return `A${length}${name.slice(4)}`;
  if (!algorithm.hash) return name === "Ed25519" ? name : undefined;
  const size = hashOf(algorithm).name.slice(4);
  return name === "RSA-OAEP"
    ? size === "1"
      ? name
      : `${name}-${size}`
    : `${name === "HMAC" ? "H" : name === "RSA-PSS" ? "P" : "R"}S${size}`;
}

function checkJwk(jwk: Jwk, key: CryptoKey): void {
  const [operations, expected] = [jwk.key_ops as string[] | undefined, jwkAlgorithm(key.algorithm)];
  if (jwk.ext === false && key.extractable) throw failure("DataError", 'JWK "ext" Parameter and extractable mismatch');
  if (operations && !key.usages.every((usage) => operations.includes(usage)))
    throw failure("DataError", "Key operations and usage mismatch");
  if (
    jwk.use !== undefined &&
    key.usages.some((usage) => jwk.use !== (usage === "sign" || usage === "verify" ? "sig" : "enc"))
  ) {
    throw failure("DataError", 'Invalid JWK "use" Parameter');
  }
  if (expected && jwk.alg !== undefined && jwk.alg !== expected && !(jwk.alg === "EdDSA" && expected === "Ed25519")) {
    throw failure("DataError", 'JWK "alg" does not match the requested algorithm');
  }
}

function importKey(format: string, data: unknown, given: Named, extractable: boolean, usages: string[]): CryptoKey {
  if (!["raw", "jwk", "spki", "pkcs8"].includes(format)) throw invalidArgValue("format", format);
  const [algorithm, jwk] = [normalize(given, NAMES), data as Jwk];
  let key: CryptoKey;
  if (!USAGES[algorithm.name].secret) {
    const object = asymmetric().importKey(format, data, algorithm);
    key = newCryptoKey(
      object,
      asymmetric().describe(algorithm, object),
      extractable,
      usagesFor(algorithm, usages, object.type),
    );
  } else if (format === "raw") {
    key = secretKey(bufferSource(data), algorithm, extractable, usages);
  } else if (format === "jwk") {
    if (jwk?.kty !== "oct" || typeof jwk.k !== "string") throw failure("DataError", "Invalid keyData");
    key = secretKey(Buffer.from(jwk.k, "base64url"), algorithm, extractable, usages);
  } else {
    throw failure("NotSupportedError", `Unable to import ${algorithm.name} using ${format} format`);
  }
  if (format === "jwk") checkJwk(jwk, key);
  return key;
}

function exportKey(format: string, key: CryptoKey): Buffer | Jwk {
  checkKey(key);
  if (USAGES[key.algorithm.name].secret === DERIVING)
    throw failure("NotSupportedError", `${key.algorithm.name} key export is not supported`);
  if (!key.extractable) throw failure("InvalidAccessError", "key is not extractable");
  if (format === "jwk") {
    const alg = jwkAlgorithm(key.algorithm);
    return { key_ops: key.usages, ext: true, ...(alg && { alg }), ...(key[keyObject].export({ format }) as Jwk) };
  }
  const bytes =
    key.type !== "secret"
      ? asymmetric().exportKey(format, key)
      : format === "raw"
        ? key[keyObject][identity]()
        : undefined;
  if (!bytes)
    throw failure("NotSupportedError", `Unable to export ${key.algorithm.name} ${key.type} key using ${format} format`);
  return bytes;
}

function crypt(given: Named, key: CryptoKey, data: unknown, usage: string): Buffer {
  const [algorithm, bytes, encrypts] = [
    authorize(given, key, usage),
    bufferSource(data),
    usage === "encrypt" || usage === "wrapKey",
  ];
  const { crypt } = key.type === "secret" ? aes() : asymmetric();
  return operation(() => crypt(algorithm, key, bytes, encrypts));
}

function mac(key: CryptoKey, data: Buffer): Buffer {
  const state = newHmac(digestName(hashOf(key.algorithm)), key[keyObject][identity]());
  update(state, data);
  return finish(state);
}

async function derive(algorithm: Algorithm, key: CryptoKey, bits: number | null | undefined): Promise<Buffer> {
  if (key.type !== "secret") {
    const secret = operation(() => asymmetric().sharedSecret(algorithm, key));
    const length = Math.ceil((bits ??= secret.length * 8) / 8);
    if (length > secret.length) throw failure("OperationError", "derived bit length is too small");
    if (bits % 8 !== 0) secret[length - 1] &= 0xff00 >> (bits % 8);
    return secret.subarray(0, length);
  }
  if (typeof bits !== "number") throw failure("OperationError", "length cannot be null");
  if (bits % 8 !== 0) throw failure("OperationError", "length must be a multiple of 8");
  const [digest, material, salt] = [
    digestName(hashOf(algorithm)),
    key[keyObject][identity](),
    bufferSource(need(algorithm, "salt")),
  ];
  if (algorithm.name === "PBKDF2") {
    if (!(need(algorithm, "iterations") >= 1)) throw failure("OperationError", "iterations cannot be zero");
    return new Promise((resolve) =>
      pbkdf2(digest, material, salt, algorithm.iterations!, bits / 8, (_, derived) => resolve(derived!)),
    );
  }
  const derived = hkdf(digest, material, salt, bufferSource(need(algorithm, "info")), bits / 8);
  if (!derived) throw failure("OperationError", "length is too large");
  return derived;
}

export class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  async encrypt(algorithm: Named, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return toArrayBuffer(crypt(algorithm, key, data, "encrypt"));
  }

  async decrypt(algorithm: Named, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    return toArrayBuffer(crypt(algorithm, key, data, "decrypt"));
  }

  async sign(given: Named, key: CryptoKey, data: unknown): Promise<ArrayBuffer> {
    const [algorithm, bytes] = [authorize(given, key, "sign"), bufferSource(data)];
    return toArrayBuffer(
      key.type === "secret" ? mac(key, bytes) : operation(() => asymmetric().sign(algorithm, key, bytes)),
    );
  }

  async verify(given: Named, key: CryptoKey, signature: unknown, data: unknown): Promise<boolean> {
    const [algorithm, claimed, bytes] = [authorize(given, key, "verify"), bufferSource(signature), bufferSource(data)];
    return key.type === "secret"
      ? areEqual(mac(key, bytes), claimed)
      : operation(() => asymmetric().verify(algorithm, key, bytes, claimed));
  }

  async digest(algorithm: Named, data: unknown): Promise<ArrayBuffer> {
    return hashOnce(digestName(normalize(algorithm, HASHES)), bufferSource(data)).buffer;
  }

  async generateKey(given: Named, extractable: boolean, usages: string[]): Promise<object> {
    const algorithm = normalize(
      given,
      NAMES.filter((name) => USAGES[name].secret !== DERIVING),
    );
    if (USAGES[algorithm.name].secret)
      return secretKey(fill(Buffer.alloc(secretBits(algorithm)! / 8)), algorithm, extractable, usages);
    const [forPublic, forPrivate] = (["public", "private"] as const).map((type) =>
      usagesFor(algorithm, usages, type, ["public", "private"]),
    );
    const [publicKey, privateKey] = await asymmetric().generatePair(algorithm);
    const wrap = (key: KeyObject, isExtractable: boolean, own: string[]) =>
      newCryptoKey(key, asymmetric().describe(algorithm, key), isExtractable, own);
    return { publicKey: wrap(publicKey, true, forPublic), privateKey: wrap(privateKey, extractable, forPrivate) };
  }

  async deriveKey(
    algorithm: Named,
    key: CryptoKey,
    kind: Named,
    extractable: boolean,
    usages: string[],
  ): Promise<CryptoKey> {
    const derived = normalize(
      kind,
      NAMES.filter((name) => USAGES[name].secret),
    );
    return secretKey(
      await derive(authorize(algorithm, key, "deriveKey"), key, secretBits(derived)),
      derived,
      extractable,
      usages,
    );
  }

  async deriveBits(algorithm: Named, key: CryptoKey, length: number | null = null): Promise<ArrayBuffer> {
    return toArrayBuffer(await derive(authorize(algorithm, key, "deriveBits"), key, length));
  }

  async importKey(
    format: string,
    data: unknown,
    algorithm: Named,
    extractable: boolean,
    usages: string[],
  ): Promise<CryptoKey> {
    return importKey(format, data, algorithm, extractable, usages);
  }

  async exportKey(format: string, key: CryptoKey): Promise<ArrayBuffer | Jwk> {
    const exported = exportKey(format, key);
    return exported instanceof Buffer ? toArrayBuffer(exported) : exported;
  }

  async wrapKey(format: string, key: CryptoKey, wrapper: CryptoKey, algorithm: Named): Promise<ArrayBuffer> {
    let plain = exportKey(format, key);
    if (!(plain instanceof Buffer)) {
      const text = JSON.stringify(plain);
      plain = Buffer.from(wrapper.algorithm.name === "AES-KW" ? text.padEnd(Math.ceil(text.length / 8) * 8) : text);
    }
    return toArrayBuffer(crypt(algorithm, wrapper, plain, "wrapKey"));
  }

  async unwrapKey(
    format: string,
    data: unknown,
    wrapper: CryptoKey,
    algorithm: Named,
    kind: Named,
    extractable: boolean,
    usages: string[],
  ): Promise<CryptoKey> {
    const plain = crypt(algorithm, wrapper, data, "unwrapKey");
    return importKey(format, format === "jwk" ? JSON.parse(plain.toString()) : plain, kind, extractable, usages);
  }
}
exposeInterface(SubtleCrypto);

export const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);
