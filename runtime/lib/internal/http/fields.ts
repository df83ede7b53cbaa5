// Checks of header fields, which keep what a program passes from ending a line.

import { classifyName, isFieldValue } from "ingot:http";
import { codedError } from "../errors.ts";

export type FieldValue = string | number | readonly (string | number)[];
/** An object, a list of pairs, or names and values in turn. */
export type Fields = Record<string, FieldValue | undefined> | readonly unknown[];

/** What `classifyName` returns for the names that decide how a message is sent. */
export const Field = {
  CONNECTION: 1,
  TRANSFER_ENCODING: 2,
  CONTENT_LENGTH: 3,
  DATE: 4,
  EXPECT: 5,
  TRAILER: 6,
  KEEP_ALIVE: 7,
} as const;

export function invalidToken(label: string, name: unknown): Error {
  return codedError(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${String(name)}"]`);
}

export function invalidCharacter(place: string, name?: string): Error {
  return codedError(
    TypeError,
    "ERR_INVALID_CHAR",
    `Invalid character in ${place}${name === undefined ? "" : ` ["${name}"]`}`,
  );
}

export function validateHeaderName(name: unknown, label = "Header name"): void {
  if (classifyName(name) < 0) throw invalidToken(label, name);
}

/** Returns the text that was checked, since a second conversion could give another. */
export function toFieldText(name: string, value: unknown): string {
  if (value === undefined)
    throw codedError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  const text = typeof value === "string" ? value : `${value}`;
  if (!isFieldValue(text)) throw invalidCharacter("header content", name);
  return text;
}

export function headersSent(action: string): Error {
  return codedError(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${action} headers after they are sent to the client`);
}

/** Whether a list such as the value of `Connection` has `token`, which is in lower case. */
export function hasToken(list: string, token: string): boolean {
  return (
    list === token ||
    list
      .toLowerCase()
      .split(",")
      .some((item) => item.trim() === token)
  );
}
