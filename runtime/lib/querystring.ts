import { Buffer } from "ingot:buffer";
import { codedError } from "./internal/errors.ts";

export type Query = Record<string, string | string[]>;

function escape(value: unknown): string {
  const text = typeof value === "object" ? String(value) : `${value}`;
  if (!text.isWellFormed()) throw codedError(URIError, "ERR_INVALID_URI", "URI malformed");
  return encodeURIComponent(text);
}

function unescapeBuffer(text: string, decodesSpaces?: boolean): Buffer {
  const spaced = decodesSpaces ? text.replaceAll("+", " ") : text;
  return Buffer.from(
    spaced.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16))),
    "latin1",
  );
}

/** Unlike `decodeURIComponent`, it accepts malformed text. */
function unescape(text: string, decodesSpaces?: boolean): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return querystring.unescapeBuffer(text, decodesSpaces).toString();
  }
}

function toText(value: unknown): string {
  const isPlain =
    typeof value === "string" || typeof value === "bigint" || typeof value === "boolean" || Number.isFinite(value);
  return isPlain ? `${value}` : "";
}

function stringify(
  object: unknown,
  separator?: string,
  equals?: string,
  options?: { encodeURIComponent?: (text: string) => string },
): string {
  if (typeof object !== "object" || object === null) return "";
  const encode = typeof options?.encodeURIComponent === "function" ? options.encodeURIComponent : querystring.escape;
  const pairs: string[] = [];
  for (const [key, value] of Object.entries(object)) {
    const start = encode(key) + (equals || "=");
    for (const item of Array.isArray(value) ? value : [value]) pairs.push(start + encode(toText(item)));
  }
  return pairs.join(separator || "&");
}

function parse(
  text: unknown,
  separator?: string,
  equals?: string,
  options?: { maxKeys?: number; decodeURIComponent?: (text: string) => string },
): Query {
  const query: Query = Object.create(null);
  if (typeof text !== "string" || text === "") return query;
  const decoder = typeof options?.decodeURIComponent === "function" ? options.decodeURIComponent : querystring.unescape;
  function decode(part: string): string {
    if (decoder === unescape)
      return part.includes("%") ? unescape(part.replaceAll("+", " ")) : part.replaceAll("+", " ");
    try {
      return part && decoder(part.replaceAll("+", "%20"));
    } catch {
      return unescape(part.replaceAll("+", " "));
    }
  }

  const limit = typeof options?.maxKeys === "number" ? options.maxKeys : 1000;
  const sign = `${equals || "="}`;
  for (const pair of text.split(`${separator || "&"}`, limit > 0 && limit < Infinity ? limit : undefined)) {
    if (pair === "") continue;
    const at = pair.indexOf(sign);
    const key = decode(at < 0 ? pair : pair.slice(0, at));
    const value = at < 0 ? "" : decode(pair.slice(at + sign.length));
    const present = query[key];
    if (present === undefined) query[key] = value;
    else if (Array.isArray(present)) present.push(value);
    else query[key] = [present, value];
  }
  return query;
}

// Programs replace `escape` and `unescape` on this object to change what the other functions do.
const querystring = { unescapeBuffer, unescape, escape, stringify, encode: stringify, parse, decode: parse };
export default querystring;
