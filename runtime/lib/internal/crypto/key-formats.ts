// Asymmetric keys in PKCS #1, PKCS #8, SEC 1, SPKI, certificates and JSON Web Keys.

import { Buffer } from "ingot:buffer";
import { hashOnce, pbkdf2 } from "ingot:hash";
import { fill } from "ingot:random";
import { codedError, notImplemented } from "../errors.ts";
import { validateOneOf, validateString } from "../validate.ts";
import { Message, getCipherInfo } from "./cipher.ts";
import { nativeError } from "./common.ts";
import * as der from "./der.ts";
import type { Item } from "./der.ts";
import { CURVES, keyFromPoint, keyFromSecret, rsaKey } from "./key-data.ts";
import type { Curve, CurveKey, KeyData } from "./key-data.ts";

const { Tag } = der;

export type Structure = "pkcs1" | "pkcs8" | "sec1" | "spki";
export type Jwk = Record<string, unknown>;

const RSA = "2a864886f70d010101";
const EC = "2a8648ce3d0201";
const PBES2 = "2a864886f70d01050d";
const PBKDF2 = "2a864886f70d01050c";
const HMACS: Record<string, string> = {
  sha1: "2a864886f70d0207",
  sha256: "2a864886f70d0209",
  sha384: "2a864886f70d020a",
  sha512: "2a864886f70d020b",
};
const CIPHERS: Record<string, string> = {
  "aes-128-cbc": "608648016503040102",
  "aes-192-cbc": "608648016503040116",
  "aes-256-cbc": "60864801650304012a",
};
const RSA_MEMBERS = ["n", "e", "d", "p", "q", "dp", "dq", "qi"];

function nameOf(item: Item | undefined, table: Record<string, string>): string {
  const name = Object.keys(table).find((known) => table[known] === der.identifierOf(item));
  if (!name) throw der.undecodable();
  return name;
}

function curveOf(item: Item | undefined): Curve {
  const curve = CURVES.find(({ identifier }) => identifier === der.identifierOf(item));
  if (!curve) throw notImplemented("This kind of key");
  return curve;
}

/** The curve that an `AlgorithmIdentifier` names, or `undefined` for RSA. */
function readAlgorithm(item: Item | undefined): Curve | undefined {
  const [kind, parameters] = der.membersOf(item);
  return der.identifierOf(kind) === RSA ? undefined : curveOf(der.identifierOf(kind) === EC ? parameters : kind);
}

function writeAlgorithm(key: KeyData): Buffer {
  if (key.type === "rsa") return der.sequence(der.identifier(RSA), der.item(Tag.null));
  return der.sequence(...(key.type === "ec" ? [EC, key.curve.identifier] : [key.curve.identifier]).map(der.identifier));
}

function readPkcs1(members: Item[]): KeyData {
  return rsaKey(members.slice(members.length > 2 ? 1 : 0).map(der.numberOf));
}

function readSec1(
  [, secret, parameters]: Item[],
  curve = curveOf(der.readItems(der.contentsOf(parameters, Tag.first))[0]),
): KeyData {
  return keyFromSecret(curve, der.contentsOf(secret, Tag.octets));
}

function writeSec1({ curve, secret, point }: CurveKey, namesCurve: boolean): Buffer {
  const parameters = namesCurve ? [der.item(Tag.first, der.identifier(curve.identifier))] : [];
  return der.sequence(
    der.integer(1),
    der.item(Tag.octets, secret!),
    ...parameters,
    der.item(Tag.second, der.bitString(point)),
  );
}

function readSpki([algorithm, bits]: Item[]): KeyData {
  const [curve, bytes] = [readAlgorithm(algorithm), der.contentsOf(bits, Tag.bits).subarray(1)];
  return curve ? keyFromPoint(curve, bytes) : readPkcs1(der.readSequence(bytes));
}

function readPkcs8(members: Item[], passphrase: Buffer | undefined): KeyData {
  if (members[0]?.tag === Tag.sequence)
    return readPkcs8(der.readSequence(decryptPkcs8(members, passphrase)), undefined);
  const [curve, bytes] = [readAlgorithm(members[1]), der.contentsOf(members[2], Tag.octets)];
  if (!curve) return readPkcs1(der.readSequence(bytes));
  return curve.type === "ec"
    ? readSec1(der.readSequence(bytes), curve)
    : keyFromSecret(curve, der.contentsOf(der.readItems(bytes)[0], Tag.octets));
}

export function readDer(bytes: Buffer, structure: Structure, passphrase?: Buffer): KeyData {
  return {
    pkcs1: readPkcs1,
    sec1: readSec1,
    spki: readSpki,
    pkcs8: (members: Item[]) => readPkcs8(members, passphrase),
  }[structure](der.readSequence(bytes));
}

export function writeDer(key: KeyData, structure: Structure): Buffer {
  switch (structure) {
    case "pkcs1":
      if (key.type !== "rsa") throw incompatible("pkcs1", "can only be used for RSA keys");
      return der.sequence(...(key.isPrivate ? [0, ...key.numbers] : key.numbers).map(der.integer));
    case "sec1":
      if (key.type !== "ec") throw incompatible("sec1", "can only be used for EC keys");
      return writeSec1(key, true);
    case "spki":
      return der.sequence(writeAlgorithm(key), der.bitString(key.type === "rsa" ? writeDer(key, "pkcs1") : key.point));
    case "pkcs8": {
      const inner =
        key.type === "rsa"
          ? writeDer(key, "pkcs1")
          : key.type === "ec"
            ? writeSec1(key, false)
            : der.item(Tag.octets, key.secret!);
      return der.sequence(der.integer(0), writeAlgorithm(key), der.item(Tag.octets, inner));
    }
  }
}

export function incompatible(encoding: string, reason: string): Error {
  return codedError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", `The selected key encoding ${encoding} ${reason}.`);
}

const PEM_LABELS: Record<string, Structure> = {
  "PRIVATE KEY": "pkcs8",
  "ENCRYPTED PRIVATE KEY": "pkcs8",
  "RSA PRIVATE KEY": "pkcs1",
  "EC PRIVATE KEY": "sec1",
  "PUBLIC KEY": "spki",
  "RSA PUBLIC KEY": "pkcs1",
};

export function pemLabel(key: KeyData, structure: Structure): string {
  return `${{ pkcs1: "RSA ", sec1: "EC ", pkcs8: "", spki: "" }[structure]}${key.isPrivate ? "PRIVATE" : "PUBLIC"} KEY`;
}

/** The first key in the text, or the first private one. */
export function readPem(text: string, mustBePrivate: boolean, passphrase: Buffer | undefined): KeyData {
  for (const { label, headers, der: bytes } of der.readPem(text)) {
    if (mustBePrivate && !label.includes("PRIVATE")) continue;
    if (label in PEM_LABELS)
      return readDer(
        headers.includes("DEK-Info") ? decryptLegacy(headers, bytes, passphrase) : bytes,
        PEM_LABELS[label],
        passphrase,
      );
    if (label !== "CERTIFICATE") continue;
    const fields = der.membersOf(der.readSequence(bytes)[0]);
    return readSpki(der.membersOf(fields[fields[0]?.tag === Tag.first ? 6 : 5]));
  }
  throw der.undecodable();
}

function crypt(cipher: string, key: Buffer, iv: Buffer, data: Buffer, encrypts: boolean): Buffer {
  const message = new Message(cipher, key, iv, encrypts);
  return Buffer.concat([message.update(data), message.finish()]);
}

function required(passphrase: Buffer | undefined): Buffer {
  if (!passphrase) throw nativeError("ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key", TypeError);
  return passphrase;
}

/** OpenSSL's encryption of PEM blocks. */
function decryptLegacy(headers: string, data: Buffer, passphrase: Buffer | undefined): Buffer {
  const [, cipher = "", digits = ""] = /DEK-Info: *([\w-]+),(\w+)/.exec(headers) ?? [];
  const iv = Buffer.from(digits, "hex");
  const seed = Buffer.concat([required(passphrase), iv.subarray(0, 8)]);
  const first = hashOnce("md5", seed);
  return crypt(
    cipher,
    Buffer.concat([first, hashOnce("md5", Buffer.concat([first, seed]))], getCipherInfo(cipher)?.keyLength),
    iv,
    data,
    false,
  );
}

function decryptPkcs8([algorithm, data]: Item[], passphrase: Buffer | undefined): Buffer {
  const [scheme, parameters] = der.membersOf(algorithm);
  if (der.identifierOf(scheme) !== PBES2) throw der.undecodable();
  const [[derivation, settings], [encryption, iv]] = der.membersOf(parameters).map(der.membersOf);
  if (der.identifierOf(derivation) !== PBKDF2) throw der.undecodable();
  const [salt, iterations, ...rest] = der.membersOf(settings);
  const digest = rest.at(-1)?.tag === Tag.sequence ? nameOf(der.membersOf(rest.at(-1))[0], HMACS) : "sha1";
  const [cipher, count] = [nameOf(encryption, CIPHERS), der.numberOf(iterations)];
  const key = pbkdf2(
    digest,
    required(passphrase),
    der.contentsOf(salt, Tag.octets),
    count.readUIntBE(0, count.length),
    getCipherInfo(cipher)!.keyLength,
  );
  return crypt(cipher, key, der.contentsOf(iv, Tag.octets), der.contentsOf(data, Tag.octets), false);
}

/** With the settings that OpenSSL uses. */
export function encryptPkcs8(plain: Buffer, cipherName: string, passphrase: Buffer): Buffer {
  const cipher = getCipherInfo(cipherName);
  if (!cipher || !(cipher.name in CIPHERS)) throw nativeError("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
  const [salt, iv, iterations] = [fill(Buffer.alloc(16)), fill(Buffer.alloc(16)), 2048];
  const settings = der.sequence(
    der.item(Tag.octets, salt),
    der.integer(iterations),
    der.sequence(der.identifier(HMACS.sha256), der.item(Tag.null)),
  );
  const parameters = der.sequence(
    der.sequence(der.identifier(PBKDF2), settings),
    der.sequence(der.identifier(CIPHERS[cipher.name]), der.item(Tag.octets, iv)),
  );
  const data = crypt(cipher.name, pbkdf2("sha256", passphrase, salt, iterations, cipher.keyLength), iv, plain, true);
  return der.sequence(der.sequence(der.identifier(PBES2), parameters), der.item(Tag.octets, data));
}

export function readJwk(jwk: Jwk, isPrivate: boolean): KeyData {
  function member(name: string): Buffer {
    const text = jwk[name];
    validateString(text, `key.${name}`);
    return Buffer.from(text, "base64url");
  }
  validateOneOf(jwk.kty, "key.kty", ["RSA", "EC", "OKP"]);
  if (jwk.kty === "RSA")
    return rsaKey(
      RSA_MEMBERS.slice(0, isPrivate ? undefined : 2)
        .map(member)
        .map(der.trimmed),
    );
  const curves = CURVES.filter(({ type }) => (type === "ec") === (jwk.kty === "EC"));
  validateOneOf(
    jwk.crv,
    "key.crv",
    curves.map(({ name }) => name),
  );
  const curve = curves.find(({ name }) => name === jwk.crv)!;
  const point =
    jwk.kty === "EC"
      ? Buffer.concat([Buffer.from([4]), der.padded(member("x"), curve.size), der.padded(member("y"), curve.size)])
      : member("x");
  const secret = isPrivate ? member("d") : undefined;
  try {
    return secret ? keyFromSecret(curve, secret) : keyFromPoint(curve, point);
  } catch {
    throw nativeError("ERR_CRYPTO_INVALID_JWK", `Invalid JWK ${jwk.kty} key`, TypeError);
  }
}

export function writeJwk(key: KeyData): Jwk {
  const text = (bytes: Buffer) => bytes.toString("base64url");
  if (key.type === "rsa")
    return {
      kty: "RSA",
      ...Object.fromEntries(key.numbers.map((number, index) => [RSA_MEMBERS[index], text(number)])),
    };
  const { curve, point, secret } = key;
  const d = secret && { d: text(secret) };
  if (key.type !== "ec") return { crv: curve.name, ...d, x: text(point), kty: "OKP" };
  return {
    kty: "EC",
    x: text(point.subarray(1, 1 + curve.size)),
    y: text(point.subarray(1 + curve.size)),
    crv: curve.name,
    ...d,
  };
}
