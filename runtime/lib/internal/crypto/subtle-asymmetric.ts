// The algorithms of `crypto.subtle` that have a pair of keys.

import { dataOf, generate, toKeyObject } from "./asymmetric.ts";
import { bufferSource, digestName, failure, hashOf, need } from "./crypto-key.ts";
import type { Algorithm, CryptoKey } from "./crypto-key.ts";
import { CURVES, keyFromPoint, modulusBits, publicPart, toBigInt } from "./key-data.ts";
import type { Curve, CurveKey, KeyData } from "./key-data.ts";
import { readDer, readJwk, writeDer } from "./key-formats.ts";
import type { Jwk } from "./key-formats.ts";
import { keyObject } from "./key-object.ts";
import type { KeyObject } from "./key-object.ts";
import {
  PSS_PADDING,
  agree,
  digestFor,
  privateDecrypt,
  publicEncrypt,
  signDigest,
  verifyDigest,
} from "./public-key.ts";
import type { SignatureOptions } from "./public-key.ts";

/** `undefined` for RSA. */
function curveFor(algorithm: Algorithm): Curve | undefined {
  if (algorithm.name.startsWith("RSA")) return undefined;
  const name = algorithm.name.startsWith("EC") ? need(algorithm, "namedCurve") : algorithm.name;
  const curve = CURVES.find((known) => known.name === name && known.name !== "secp256k1");
  if (!curve) throw failure("NotSupportedError", "Unrecognized namedCurve");
  return curve;
}

/** The `algorithm` of a `CryptoKey`. */
export function describe(algorithm: Algorithm, object: KeyObject): Algorithm {
  const [{ name }, key] = [algorithm, dataOf(object)];
  if (key.type === "rsa")
    return {
      name,
      modulusLength: modulusBits(key),
      publicExponent: new Uint8Array(key.numbers[1]),
      hash: hashOf(algorithm),
    };
  return key.type === "ec" ? { name, namedCurve: key.curve.name } : { name };
}

export function generatePair(algorithm: Algorithm): Promise<[publicKey: KeyObject, privateKey: KeyObject]> {
  const curve = curveFor(algorithm);
  const options = curve
    ? { namedCurve: curve.name }
    : {
        modulusLength: need(algorithm, "modulusLength"),
        publicExponent: Number(toBigInt(bufferSource(need(algorithm, "publicExponent")))),
      };
  return new Promise((resolve, reject) => {
    generate(curve?.type ?? "rsa", options, (error, key) =>
      key ? resolve([toKeyObject(publicPart(key)), toKeyObject(key)]) : reject(error),
    );
  });
}

export function importKey(format: string, given: unknown, algorithm: Algorithm): KeyObject {
  const curve = curveFor(algorithm);
  if (format === "raw" && !curve)
    throw failure("NotSupportedError", `Unable to import ${algorithm.name} using raw format`);
  const bytes = format === "jwk" ? undefined : bufferSource(given);
  let key: KeyData;
  try {
    key = !bytes
      ? readJwk(given as Jwk, (given as Jwk).d !== undefined)
      : format === "raw"
        ? keyFromPoint(curve!, bytes)
        : readDer(bytes, format as "spki" | "pkcs8");
  } catch (error) {
    throw failure("DataError", "Invalid keyData", error);
  }
  if (key.type !== (curve?.type ?? "rsa")) throw failure("DataError", "Invalid key type");
  if (key.type !== "rsa" && key.curve !== curve) throw failure("DataError", "Named curve mismatch");
  return toKeyObject(key);
}

export function exportKey(format: string, { [keyObject]: object }: CryptoKey): Buffer | undefined {
  const key = dataOf(object);
  if (format === (key.isPrivate ? "pkcs8" : "spki")) return writeDer(key, format as "spki" | "pkcs8");
  return format === "raw" && !key.isPrivate ? (key as CurveKey).point : undefined;
}

function prepare(
  algorithm: Algorithm,
  key: CryptoKey,
  data: Buffer,
): [KeyData, ReturnType<typeof digestFor>, SignatureOptions] {
  const { name } = algorithm;
  const digest = name === "Ed25519" ? undefined : digestName(hashOf(name === "ECDSA" ? algorithm : key.algorithm));
  const options =
    name === "RSA-PSS"
      ? { padding: PSS_PADDING, saltLength: need(algorithm, "saltLength") }
      : { dsaEncoding: "ieee-p1363" };
  return [dataOf(key[keyObject]), digestFor(dataOf(key[keyObject]), digest, data), options];
}

export function sign(algorithm: Algorithm, key: CryptoKey, data: Buffer): Buffer {
  return signDigest(...prepare(algorithm, key, data));
}

export function verify(algorithm: Algorithm, key: CryptoKey, data: Buffer, signature: Buffer): boolean {
  return verifyDigest(...prepare(algorithm, key, data), signature);
}

export function crypt({ label }: Algorithm, key: CryptoKey, data: Buffer, encrypts: boolean): Buffer {
  const options = { key, oaepHash: digestName(hashOf(key.algorithm)), oaepLabel: label };
  return (encrypts ? publicEncrypt : privateDecrypt)(options, data);
}

export function sharedSecret(algorithm: Algorithm, key: CryptoKey): Buffer {
  const other = need(algorithm, "public");
  if (other.type !== "public") throw failure("InvalidAccessError", "algorithm.public must be a public key");
  if (other.algorithm.name !== algorithm.name || other.algorithm.namedCurve !== key.algorithm.namedCurve)
    throw failure("InvalidAccessError", "Named curve mismatch");
  return agree(dataOf(key[keyObject]), dataOf(other[keyObject]));
}
