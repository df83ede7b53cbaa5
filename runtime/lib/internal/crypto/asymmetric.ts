// Public and private keys: their objects, and importing, exporting and generating them.

import { generateRsa } from "ingot:keys";
import { bytesOf } from "../bytes.ts";
import { clone } from "../cloning.ts";
import { invalidArgType, invalidArgValue, notImplemented } from "../errors.ts";
import type { Callback } from "../errors.ts";
import { validateFunction, validateObject, validateString, validateUint32 } from "../validate.ts";
import { callLater, nativeError, toBytes } from "./common.ts";
import { writePem } from "./der.ts";
import { CURVES, fromBigInt, generateOn, modulusBits, namedCurve, publicPart, rsaKey, toBigInt } from "./key-data.ts";
import type { KeyData } from "./key-data.ts";
import { encryptPkcs8, incompatible, pemLabel, readDer, readJwk, readPem, writeDer, writeJwk } from "./key-formats.ts";
import type { Jwk, Structure } from "./key-formats.ts";
import { KeyObject, identity, unwrapKey, wrongKeyType } from "./key-object.ts";

export interface KeyEncoding {
  format?: string;
  type?: Structure;
  cipher?: string;
  passphrase?: unknown;
}

export let dataOf: (key: KeyObject) => KeyData;

class AsymmetricKeyObject extends KeyObject {
  readonly #data: KeyData;

  static {
    dataOf = (key) => (key as AsymmetricKeyObject).#data;
  }

  constructor(data: KeyData) {
    super(data.isPrivate ? "private" : "public");
    this.#data = data;
  }

  get asymmetricKeyType(): string {
    return this.#data.type;
  }

  get asymmetricKeyDetails(): object {
    const key = this.#data;
    if (key.type === "rsa") return { modulusLength: modulusBits(key), publicExponent: toBigInt(key.numbers[1]) };
    return key.type === "ec" ? { namedCurve: key.curve.openSslName } : {};
  }

  [clone](): KeyObject {
    return this.#data.isPrivate ? new PrivateKeyObject(this.#data) : new PublicKeyObject(this.#data);
  }

  [identity](): Buffer {
    return writeDer(publicPart(this.#data), "spki");
  }

  export(options: KeyEncoding): unknown {
    validateObject(options, "options");
    const key = this.#data;
    const { format, type, cipher, passphrase } = options;
    if (format === "jwk" && passphrase !== undefined) throw incompatible("jwk", "does not support encryption");
    if (format === "jwk") return writeJwk(key);
    if (format !== "pem" && format !== "der") throw invalidArgValue("options.format", format);
    if (!(key.isPrivate ? ["pkcs1", "pkcs8", "sec1"] : ["pkcs1", "spki"]).includes(type!))
      throw invalidArgValue("options.type", type);
    let [bytes, label] = [writeDer(key, type!), pemLabel(key, type!)];
    if (key.isPrivate && (cipher !== undefined || passphrase !== undefined)) {
      if (cipher === undefined) throw invalidArgValue("options.cipher", cipher);
      if (type !== "pkcs8") throw notImplemented(`Encrypting a key of type ${type}`);
      [bytes, label] = [encryptPkcs8(bytes, cipher, toBytes(passphrase, "options.passphrase")), `ENCRYPTED ${label}`];
    }
    return format === "pem" ? writePem(label, bytes) : bytes;
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

export function toKeyObject(data: KeyData): KeyObject {
  return data.isPrivate ? new PrivateKeyObject(data) : new PublicKeyObject(data);
}

const KEY_TYPES = ["string", "ArrayBuffer", "Buffer", "TypedArray", "DataView", "KeyObject", "CryptoKey"];

/** The key that an argument stands for, in any of its forms. A private one serves where a public one is wanted. */
export function keyFrom(argument: unknown, mustBePrivate: boolean): KeyData {
  const isBare = typeof argument !== "object" || argument === null || !!unwrapKey(argument) || !!bytesOf(argument);
  const {
    key,
    format = "pem",
    type,
    encoding,
    passphrase,
  } = (isBare ? { key: argument } : argument) as KeyEncoding & { key: unknown; encoding?: string };
  const object = unwrapKey(key);
  if (object) {
    if (object.type === "secret" || (mustBePrivate && object.type === "public"))
      throw wrongKeyType(object.type, mustBePrivate ? "private" : "private or public");
    return dataOf(object);
  }
  if (format === "jwk") {
    validateObject(key, "key.key");
    return readJwk(key as Jwk, mustBePrivate);
  }
  if (typeof key !== "string" && !bytesOf(key)) throw invalidArgType(isBare ? "key" : "key.key", KEY_TYPES, key);
  const [bytes, secret] = [
    toBytes(key, "key", encoding),
    passphrase === undefined ? undefined : toBytes(passphrase, "key.passphrase", encoding),
  ];
  if (format === "pem") return readPem(bytes.toString("latin1"), mustBePrivate, secret);
  if (format !== "der") throw invalidArgValue("options.format", format);
  if (!["pkcs1", "pkcs8", "sec1", !mustBePrivate && "spki"].includes(type!))
    throw invalidArgValue("options.type", type);
  const data = readDer(bytes, type!, secret);
  if (mustBePrivate && !data.isPrivate) throw wrongKeyType("public", "private");
  return data;
}

export function createPrivateKey(key: unknown): KeyObject {
  if (unwrapKey(key)) throw invalidArgType("key", KEY_TYPES.slice(0, -2), key);
  return toKeyObject(keyFrom(key, true));
}

export function createPublicKey(key: unknown): KeyObject {
  const object = unwrapKey(key);
  if (object && object.type !== "private") throw wrongKeyType(object.type, "private");
  return toKeyObject(publicPart(keyFrom(key, false)));
}

export interface PairOptions {
  modulusLength?: number;
  publicExponent?: number;
  namedCurve?: string;
  publicKeyEncoding?: KeyEncoding;
  privateKeyEncoding?: KeyEncoding;
}

function completeRsaKey(numbers: Buffer[] | undefined): KeyData {
  if (!numbers)
    throw nativeError("ERR_OSSL_KEY_SIZE_TOO_SMALL", "error:1C8000AB:Provider routines::key size too small");
  const [d, p, q] = numbers.slice(2, 5).map(toBigInt);
  return rsaKey(numbers.toSpliced(5, 0, fromBigInt(d % (p - 1n)), fromBigInt(d % (q - 1n))));
}

/** Makes a private key, on another thread if that is slow and there is a callback. */
export function generate(
  type: string,
  options: PairOptions | undefined,
  callback?: Callback<KeyData>,
): KeyData | undefined {
  validateString(type, "type");
  if (type === "rsa" || type === "ec") validateObject(options, "options");
  if (type === "rsa") {
    const { modulusLength, publicExponent = 0x10001 } = options!;
    validateUint32(modulusLength, "options.modulusLength");
    validateUint32(publicExponent, "options.publicExponent");
    if (publicExponent < 3 || publicExponent % 2 === 0) {
      throw invalidArgValue("options.publicExponent", publicExponent, "must be odd and at least 3");
    }
    if (!callback) return completeRsaKey(generateRsa(modulusLength, publicExponent));
    generateRsa(modulusLength, publicExponent, (_, numbers) => callLater(callback, () => completeRsaKey(numbers)));
    return undefined;
  }
  if (type === "ec") validateString(options!.namedCurve, "options.namedCurve");
  const curve = type === "ec" ? namedCurve(options!.namedCurve!) : CURVES.find((known) => known.type === type);
  if (["rsa-pss", "dsa", "dh", "ed448", "x448"].includes(type)) throw notImplemented(`A key of type ${type}`);
  if (!curve) throw invalidArgValue("type", type, "must be a supported key type");
  return callback ? callLater(callback, () => generateOn(curve)) : generateOn(curve);
}

function toPair(key: KeyData, options: PairOptions | undefined): { publicKey: unknown; privateKey: unknown } {
  const encode = (data: KeyData, encoding: KeyEncoding | undefined) =>
    encoding ? toKeyObject(data).export(encoding) : toKeyObject(data);
  return {
    publicKey: encode(publicPart(key), options?.publicKeyEncoding),
    privateKey: encode(key, options?.privateKeyEncoding),
  };
}

export function generateKeyPairSync(type: string, options?: PairOptions): object {
  return toPair(generate(type, options)!, options);
}

export function generateKeyPair(type: string, options: PairOptions | undefined, callback: unknown): void {
  if (typeof options === "function") return generateKeyPair(type, undefined, options);
  validateFunction(callback, "callback");
  const report: Callback<object> = (error, pair) => (error ? callback(error) : callback(null, ...Object.values(pair!)));
  generate(type, options, (error, key) => (error ? report(error) : callLater(report, () => toPair(key!, options))));
}

Object.defineProperty(generateKeyPair, Symbol.for("nodejs.util.promisify.custom"), {
  value: (type: string, options?: PairOptions) =>
    new Promise((resolve, reject) => {
      generateKeyPair(type, options, (error: Error | null, publicKey: unknown, privateKey: unknown) =>
        error ? reject(error) : resolve({ publicKey, privateKey }),
      );
    }),
});

export function getCurves(): string[] {
  return CURVES.filter(({ type }) => type === "ec").map(({ openSslName }) => openSslName);
}
