// Asymmetric keys as their numbers.

import { Buffer } from "ingot:buffer";
import { expandPoint, newRsaKey, publicPoint } from "ingot:keys";
import { fill } from "ingot:random";
import { nativeError } from "./common.ts";
import { padded, undecodable } from "./der.ts";

export interface Curve {
  /** As JSON Web Keys and the runtime have it. */
  name: string;
  openSslName: string;
  type: "ec" | "ed25519" | "x25519";
  identifier: string;
  /** The bytes in a coordinate or a secret. */
  size: number;
}

export const CURVES: Curve[] = [
  { name: "P-256", openSslName: "prime256v1", type: "ec", identifier: "2a8648ce3d030107", size: 32 },
  { name: "secp256k1", openSslName: "secp256k1", type: "ec", identifier: "2b8104000a", size: 32 },
  { name: "P-384", openSslName: "secp384r1", type: "ec", identifier: "2b81040022", size: 48 },
  { name: "P-521", openSslName: "secp521r1", type: "ec", identifier: "2b81040023", size: 66 },
  { name: "Ed25519", openSslName: "ed25519", type: "ed25519", identifier: "2b6570", size: 32 },
  { name: "X25519", openSslName: "x25519", type: "x25519", identifier: "2b656e", size: 32 },
];

export interface RsaKey {
  type: "rsa";
  isPrivate: boolean;
  /** `n` and `e`, and in a private key `d`, `p`, `q`, `dp`, `dq` and `qi`. */
  numbers: Buffer[];
  handle?: NativeHandle;
}

export interface CurveKey {
  type: Curve["type"];
  isPrivate: boolean;
  curve: Curve;
  point: Buffer;
  secret?: Buffer;
}

export type KeyData = RsaKey | CurveKey;

export function namedCurve(name: string): Curve {
  const curve = CURVES.find((known) => known.type === "ec" && (known.name === name || known.openSslName === name));
  if (!curve) throw nativeError("ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name", TypeError);
  return curve;
}

export function rsaKey(numbers: Buffer[]): RsaKey {
  if (numbers.length !== 2 && numbers.length !== 8) throw undecodable();
  return {
    type: "rsa",
    isPrivate: numbers.length > 2,
    numbers: numbers.map((number) => Buffer.alloc(number.length, number)),
  };
}

export function rsaHandle(key: RsaKey): NativeHandle {
  key.handle ??= newRsaKey(...key.numbers.slice(0, 5));
  if (!key.handle) throw nativeError("ERR_OSSL_RSA_INVALID_KEY", "The numbers do not make an RSA key");
  return key.handle;
}

export function modulusBits({ numbers: [modulus] }: RsaKey): number {
  return 8 * modulus.length + 24 - Math.clz32(modulus[0]);
}

export function toBigInt(number: Buffer): bigint {
  return BigInt(`0x0${number.toString("hex")}`);
}

export function fromBigInt(number: bigint): Buffer {
  const digits = number.toString(16);
  return Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, "hex");
}

export function keyFromPoint(curve: Curve, given: Buffer): CurveKey {
  const point = expandPoint(curve.name, given);
  if (!point) throw undecodable();
  return { type: curve.type, isPrivate: false, curve, point };
}

export function keyFromSecret(curve: Curve, given: Buffer): CurveKey {
  const secret = curve.type === "ec" ? padded(given, curve.size) : given;
  const point = publicPoint(curve.name, secret);
  if (!point) throw undecodable();
  return { type: curve.type, isPrivate: true, curve, point, secret: Buffer.alloc(secret.length, secret) };
}

export function generateOn(curve: Curve): CurveKey {
  for (;;) {
    const secret = fill(Buffer.alloc(curve.size));
    if (curve.name === "P-521") secret[0] &= 1;
    // A draw that is not below the order of the curve is refused.
    if (publicPoint(curve.name, secret)) return keyFromSecret(curve, secret);
  }
}

export function publicPart(key: KeyData): KeyData {
  if (!key.isPrivate) return key;
  return key.type === "rsa" ? rsaKey(key.numbers.slice(0, 2)) : { ...key, isPrivate: false, secret: undefined };
}
