// As much of ASN.1's DER, and of PEM, as keys and signatures need.

import { Buffer } from "ingot:buffer";
import { type Item, splitItems } from "../der-items.ts";
import { nativeError } from "./common.ts";

export type { Item };

export const Tag = {
  integer: 2,
  bits: 3,
  octets: 4,
  null: 5,
  identifier: 6,
  sequence: 0x30,
  first: 0xa0,
  second: 0xa1,
} as const;

export function undecodable(): Error {
  return nativeError("ERR_OSSL_UNSUPPORTED", "error:1E08010C:DECODER routines::unsupported");
}

export function readItems(bytes: Buffer): Item[] {
  return splitItems(bytes, undecodable);
}

export function contentsOf(item: Item | undefined, tag: number): Buffer {
  if (item?.tag !== tag) throw undecodable();
  return item.contents;
}

export function membersOf(item: Item | undefined): Item[] {
  return readItems(contentsOf(item, Tag.sequence));
}

/** The members of the sequence that `bytes` hold. */
export function readSequence(bytes: Buffer): Item[] {
  return membersOf(readItems(bytes)[0]);
}

/** An unsigned number without its leading zeroes. */
export function trimmed(number: Buffer): Buffer {
  const start = number.findIndex((byte) => byte !== 0);
  return number.subarray(start < 0 ? -1 : start);
}

export function padded(number: Buffer, size: number): Buffer {
  return number.length >= size ? number : Buffer.concat([Buffer.alloc(size - number.length), number]);
}

export function numberOf(item: Item | undefined): Buffer {
  return trimmed(contentsOf(item, Tag.integer));
}

/** An object identifier, as the hexadecimal digits of its encoding. */
export function identifierOf(item: Item | undefined): string {
  return contentsOf(item, Tag.identifier).toString("hex");
}

export function item(tag: number, ...parts: Uint8Array[]): Buffer {
  const length = parts.reduce((total, part) => total + part.length, 0);
  const digits = trimmed(Buffer.from([length >>> 24, length >>> 16, length >>> 8, length]));
  return Buffer.concat([Buffer.from(length < 0x80 ? [tag] : [tag, 0x80 | digits.length]), digits, ...parts]);
}

export function sequence(...members: Uint8Array[]): Buffer {
  return item(Tag.sequence, ...members);
}

export function integer(number: Buffer | number): Buffer {
  const digits = trimmed(typeof number === "number" ? Buffer.from([number >>> 8, number]) : number);
  return item(Tag.integer, Buffer.alloc(digits[0] >> 7), digits);
}

export function identifier(hex: string): Buffer {
  return item(Tag.identifier, Buffer.from(hex, "hex"));
}

export function bitString(bytes: Buffer): Buffer {
  return item(Tag.bits, Buffer.alloc(1), bytes);
}

export function writePem(label: string, der: Buffer): string {
  return `-----BEGIN ${label}-----\n${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}

/** Each block's label, its headers as they are written, and its bytes. */
export function readPem(text: string): { label: string; headers: string; der: Buffer }[] {
  return Array.from(
    text.matchAll(/-----BEGIN ([A-Z0-9 ]+)-----\s*((?:[\w-]+:.*\s+)*)([^-]*)-----END \1-----/g),
    ([, label, headers, body]) => ({
      label,
      headers,
      der: Buffer.from(body, "base64"),
    }),
  );
}
