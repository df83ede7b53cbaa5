// What asymmetric keys do: signatures, encryption and agreeing on a secret.

import { Buffer } from "ingot:buffer";
import { finish, hashOnce, newHash, update } from "ingot:hash";
import * as native from "ingot:keys";
import { codedError, invalidArgValue, notImplemented } from "../errors.ts";
import { Writable } from "../streams/writable.ts";
import type { WritableOptions } from "../streams/writable.ts";
import type { Done } from "../streams/state.ts";
import { validateObject, validateString } from "../validate.ts";
import { keyFrom } from "./asymmetric.ts";
import { deliver, digestOf, encoded, nativeError, toBytes, validateChunk } from "./common.ts";
import * as der from "./der.ts";
import { generateOn, keyFromSecret, modulusBits, namedCurve, rsaHandle } from "./key-data.ts";
import type { Curve, CurveKey, KeyData, RsaKey } from "./key-data.ts";

export { createPrivateKey, createPublicKey, generateKeyPair, generateKeyPairSync, getCurves } from "./asymmetric.ts";

const PKCS1_PADDING = 1;
const OAEP_PADDING = 4;
export const PSS_PADDING = 6;
const SALT_OF_DIGEST_LENGTH = -1;

export interface SignatureOptions {
  padding?: number;
  saltLength?: number;
  dsaEncoding?: string;
}

/** The digest's name and value. Ed25519 has no name, and the message instead. */
type Digested = [name: string, digest: Buffer];

function unsupportedOperation(): Error {
  return nativeError("ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
}

/** `undefined` without PSS, and negative for any length. */
function saltLengthOf({ padding, saltLength = -2 }: SignatureOptions, digest: Buffer): number | undefined {
  return padding !== PSS_PADDING ? undefined : saltLength === SALT_OF_DIGEST_LENGTH ? digest.length : saltLength;
}

function usesDer(key: CurveKey, { dsaEncoding = "der" }: SignatureOptions): boolean {
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidArgValue("options.dsaEncoding", dsaEncoding);
  return key.type === "ec" && dsaEncoding === "der";
}

function checkKeyFits(key: KeyData, name: string): void {
  if (key.type === "x25519" || (key.type === "ed25519") !== (name === "")) throw unsupportedOperation();
}

/** A digest that is shorter than the curve's numbers counts as a small number. */
function widened(key: CurveKey, digest: Buffer): Buffer {
  return key.type === "ec" ? der.padded(digest, key.curve.size) : digest;
}

export function signDigest(key: KeyData, [name, digest]: Digested, options: SignatureOptions): Buffer {
  checkKeyFits(key, name);
  if (key.type === "rsa") {
    const salt = saltLengthOf(options, digest);
    const longestSalt = Math.ceil((modulusBits(key) - 1) / 8) - digest.length - 2;
    const signature = native.rsaSign(rsaHandle(key), name, digest, salt !== undefined && salt < 0 ? longestSalt : salt);
    if (!signature)
      throw nativeError("ERR_OSSL_RSA_DIGEST_TOO_BIG_FOR_RSA_KEY", `This key cannot sign a digest of ${name}`);
    return signature;
  }
  const { name: curve, size } = key.curve;
  const pair = native.curveSign(curve, key.secret!, widened(key, digest))!;
  return usesDer(key, options)
    ? der.sequence(der.integer(pair.subarray(0, size)), der.integer(pair.subarray(size)))
    : pair;
}

/** `r` and `s` side by side, or nothing if the encoding is not the one that DER prescribes. */
function pairFromDer(signature: Buffer, size: number): Buffer {
  try {
    const numbers = der.readSequence(signature).map(der.numberOf);
    if (
      der.sequence(...numbers.map(der.integer)).equals(signature) &&
      numbers.length === 2 &&
      numbers.every(({ length }) => length <= size)
    ) {
      return Buffer.concat(numbers.map((number) => der.padded(number, size)));
    }
  } catch {
    // A malformed signature is one that does not verify.
  }
  return Buffer.alloc(0);
}

export function verifyDigest(
  key: KeyData,
  [name, digest]: Digested,
  options: SignatureOptions,
  signature: Buffer,
): boolean {
  checkKeyFits(key, name);
  if (key.type === "rsa")
    return native.rsaVerify(rsaHandle(key), name, digest, saltLengthOf(options, digest), signature);
  return native.curveVerify(
    key.curve.name,
    key.point,
    widened(key, digest),
    usesDer(key, options) ? pairFromDer(signature, key.curve.size) : signature,
  );
}

export function digestFor(key: KeyData, algorithm: unknown, data: Buffer): Digested {
  if ((algorithm ?? undefined) === undefined && key.type === "ed25519") return ["", data];
  const name = digestOf(algorithm ?? "sha256", "algorithm");
  return [name, hashOnce(name, data)];
}

function signingKey(key: unknown): KeyData {
  if (!key) throw codedError(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
  return keyFrom(key, true);
}

export function sign(algorithm: unknown, data: unknown, key: SignatureOptions, callback?: unknown): Buffer | undefined {
  const [bytes, signer] = [toBytes(data, "data"), signingKey(key)];
  return deliver(callback, () => signDigest(signer, digestFor(signer, algorithm, bytes), key));
}

export function verify(
  algorithm: unknown,
  data: unknown,
  key: SignatureOptions,
  signature: unknown,
  callback?: unknown,
): boolean | undefined {
  const [bytes, signer, given] = [toBytes(data, "data"), keyFrom(key, false), toBytes(signature, "signature")];
  return deliver(callback, () => verifyDigest(signer, digestFor(signer, algorithm, bytes), key, given));
}

const digested = Symbol("digested");

class Digesting extends Writable {
  readonly #name: string;
  readonly #state: NativeHandle;

  constructor(algorithm: string, options?: WritableOptions) {
    super(options);
    this.#name = digestOf(algorithm, "algorithm");
    this.#state = newHash(this.#name);
  }

  update(data: unknown, encoding?: BufferEncoding): this {
    validateChunk(data);
    update(this.#state, data, encoding);
    return this;
  }

  override _write(chunk: unknown, encoding: BufferEncoding, done: Done): void {
    this.update(chunk, encoding);
    done();
  }

  [digested](): Digested {
    return [this.#name, finish(this.#state)];
  }
}

export class Sign extends Digesting {
  sign(key: SignatureOptions, encoding?: BufferEncoding): Buffer | string {
    return encoded(signDigest(signingKey(key), this[digested](), key), encoding);
  }
}

export class Verify extends Digesting {
  verify(key: SignatureOptions, signature: unknown, encoding?: BufferEncoding): boolean {
    return verifyDigest(keyFrom(key, false), this[digested](), key, toBytes(signature, "signature", encoding));
  }
}

export const createSign = (algorithm: string, options?: WritableOptions) => new Sign(algorithm, options);
export const createVerify = (algorithm: string, options?: WritableOptions) => new Verify(algorithm, options);

interface EncryptionOptions {
  padding?: number;
  oaepHash?: string;
  oaepLabel?: unknown;
  encoding?: BufferEncoding;
}

function encryptionArguments(
  key: KeyData,
  options: EncryptionOptions,
  data: unknown,
): Parameters<typeof native.rsaEncrypt> {
  const { padding = OAEP_PADDING, oaepHash = "sha1", oaepLabel = "", encoding } = options;
  if (key.type !== "rsa") throw unsupportedOperation();
  if (padding !== OAEP_PADDING && padding !== PKCS1_PADDING) throw notImplemented(`RSA padding ${padding}`);
  const digest = padding === OAEP_PADDING ? digestOf(oaepHash, "key.oaepHash") : "";
  return [
    rsaHandle(key as RsaKey),
    toBytes(data, "buffer", encoding),
    digest,
    toBytes(oaepLabel, "key.oaepLabel", encoding),
  ];
}

export function publicEncrypt(key: EncryptionOptions, data: unknown): Buffer {
  const result = native.rsaEncrypt(...encryptionArguments(keyFrom(key, false), key, data));
  if (!result)
    throw nativeError(
      "ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_KEY_SIZE",
      "error:0200006E:rsa routines::data too large for key size",
    );
  return result;
}

export function privateDecrypt(key: EncryptionOptions, data: unknown): Buffer {
  if (key?.padding === PKCS1_PADDING) throw notImplemented("Decrypting with RSA_PKCS1_PADDING");
  const result = native.rsaDecrypt(...encryptionArguments(keyFrom(key, true), key, data));
  if (!result)
    throw nativeError("ERR_OSSL_RSA_OAEP_DECODING_ERROR", "error:02000079:rsa routines::oaep decoding error");
  return result;
}

export function agree(own: KeyData, other: KeyData): Buffer {
  if (own.type === "rsa" || own.type === "ed25519" || own.curve !== (other as CurveKey).curve) {
    throw codedError(
      Error,
      "ERR_CRYPTO_INCOMPATIBLE_KEY",
      `Incompatible key types for Diffie-Hellman: ${own.type} and ${other.type}`,
    );
  }
  const secret = native.agree(own.curve.name, own.secret!, (other as CurveKey).point);
  if (!secret)
    throw nativeError(
      "ERR_OSSL_FAILED_DURING_DERIVATION",
      "error:1C8000A4:Provider routines::failed during derivation",
    );
  return secret;
}

export function diffieHellman(
  options: { privateKey: unknown; publicKey: unknown },
  callback?: unknown,
): Buffer | undefined {
  validateObject(options, "options");
  const [own, other] = [keyFrom(options.privateKey, true), keyFrom(options.publicKey, false)];
  return deliver(callback, () => agree(own, other));
}

function formatPoint(point: Buffer, format = "uncompressed"): Buffer {
  const [size, parity] = [point.length >> 1, point.at(-1)! & 1];
  if (format === "compressed") return Buffer.from([2 + parity, ...point.subarray(1, 1 + size)]);
  if (format === "uncompressed" || format === "hybrid")
    return Buffer.from([format === "hybrid" ? 6 + parity : 4, ...point.subarray(1)]);
  throw codedError(TypeError, "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${format}`);
}

export class ECDH {
  readonly #curve: Curve;
  #key: CurveKey | undefined;

  constructor(curve: string) {
    validateString(curve, "curve");
    this.#curve = namedCurve(curve);
  }

  static convertKey(
    key: unknown,
    curve: string,
    inputEncoding?: BufferEncoding,
    outputEncoding?: BufferEncoding,
    format?: string,
  ): Buffer | string {
    const point = native.expandPoint(namedCurve(curve).name, toBytes(key, "key", inputEncoding));
    if (!point) throw nativeError("ERR_CRYPTO_OPERATION_FAILED", "Failed to convert Buffer to EC_POINT");
    return encoded(formatPoint(point, format), outputEncoding);
  }

  #keyFor(what: string): CurveKey {
    if (!this.#key) throw nativeError("ERR_CRYPTO_OPERATION_FAILED", `Failed to get ECDH ${what} key`);
    return this.#key;
  }

  generateKeys(encoding?: BufferEncoding, format?: string): Buffer | string {
    this.#key = generateOn(this.#curve);
    return this.getPublicKey(encoding, format);
  }

  getPublicKey(encoding?: BufferEncoding, format?: string): Buffer | string {
    return encoded(formatPoint(this.#keyFor("public").point, format), encoding);
  }

  getPrivateKey(encoding?: BufferEncoding): Buffer | string {
    return encoded(Buffer.from(this.#keyFor("private").secret!), encoding);
  }

  setPrivateKey(key: unknown, encoding?: BufferEncoding): this {
    const secret = der.padded(toBytes(key, "key", encoding), this.#curve.size);
    if (!native.publicPoint(this.#curve.name, secret))
      throw nativeError("ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.", RangeError);
    this.#key = keyFromSecret(this.#curve, secret);
    return this;
  }

  computeSecret(point: unknown, inputEncoding?: BufferEncoding, outputEncoding?: BufferEncoding): Buffer | string {
    const secret = native.agree(
      this.#curve.name,
      this.#keyFor("private").secret!,
      toBytes(point, "key", inputEncoding),
    );
    if (!secret)
      throw codedError(Error, "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve");
    return encoded(secret, outputEncoding);
  }
}

export const createECDH = (curve: string) => new ECDH(curve);
