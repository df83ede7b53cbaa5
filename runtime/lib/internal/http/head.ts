// Writes the head of a message, and decides from its fields how the body is framed and whether the connection lasts.

import { classifyName } from "ingot:http";
import { codedError, invalidArgValue } from "../errors.ts";
import { Field, type Fields, hasToken, invalidToken, toFieldText } from "./fields.ts";
import type { OutgoingMessage } from "./outgoing.ts";

let dateLine = "";
let dateExpiry = 0;

function currentDateLine(): string {
  const time = Date.now();
  if (time >= dateExpiry || time < dateExpiry - 1000) {
    dateLine = `Date: ${new Date(time).toUTCString()}\r\n`;
    dateExpiry = time - (time % 1000) + 1000;
  }
  return dateLine;
}

let keepAliveTimeout = 0;
let keepAliveLines = "Connection: keep-alive\r\n";

/** Nearly every response of a process has the same. */
function keepAliveFor(timeout: number): string {
  if (timeout !== keepAliveTimeout) {
    keepAliveTimeout = timeout;
    keepAliveLines = `Connection: keep-alive\r\n${timeout ? `Keep-Alive: timeout=${Math.floor(timeout / 1000)}\r\n` : ""}`;
  }
  return keepAliveLines;
}

/** Calls `visit` with each name and value. */
export function forEachField<Context>(
  fields: Fields,
  context: Context,
  visit: (context: Context, name: string, value: unknown) => void,
): void {
  if (!Array.isArray(fields)) {
    for (const name of Object.keys(fields)) visit(context, name, (fields as Record<string, unknown>)[name]);
  } else if (Array.isArray(fields[0])) {
    for (const [name, value] of fields) visit(context, name, value);
  } else {
    if (fields.length % 2 !== 0) throw invalidArgValue("headers", fields);
    for (let index = 0; index < fields.length; index += 2) visit(context, fields[index], fields[index + 1]);
  }
}

class Draft {
  message: OutgoingMessage;
  text: string;
  /** A bit for each of `Field` that has been seen. */
  seen = 0;

  constructor(message: OutgoingMessage, firstLine: string) {
    this.message = message;
    this.text = firstLine;
  }

  has(field: number): boolean {
    return (this.seen & (1 << field)) !== 0;
  }
}

function addField(draft: Draft, name: string, value: unknown): void {
  const kind = classifyName(name);
  const { message } = draft;
  if (kind < 0) throw invalidToken("Header name", name);
  if (typeof value === "object" && Array.isArray(value)) {
    const lower = name.toLowerCase();
    if (lower !== "cookie" && !message._uniqueHeaders?.has(lower))
      return value.forEach((item) => addField(draft, name, item));
    value = value.join("; ");
  }
  const text = toFieldText(name, value);
  draft.text += `${name}: ${text}\r\n`;
  draft.seen |= 1 << kind;
  if (kind === Field.CONTENT_LENGTH) message._contentLength = +text;
  else if (kind === Field.TRANSFER_ENCODING) message.chunkedEncoding ||= hasToken(text, "chunked");
  else if (kind === Field.CONNECTION && hasToken(text, "close")) message._last = true;
  else if (kind === Field.CONNECTION) message.shouldKeepAlive = true;
}

/** Sets `_header`. Without `fields`, those of `setHeader` are used. Returns whether the head has `Expect`. */
export function storeHead(
  message: OutgoingMessage & { statusCode?: number },
  firstLine: string,
  fields: Fields | undefined,
): boolean {
  const draft = new Draft(message, firstLine);
  const stored = message._fields;
  if (fields) forEachField(fields, draft, addField);
  else if (stored !== null)
    for (let index = 0; index < stored.length; index += 3)
      addField(draft, stored[index + 1] as string, stored[index + 2]);

  let { text } = draft;
  const removed = message._removedFields & ~draft.seen;
  if (message.sendDate && !draft.has(Field.DATE)) text += currentDateLine();
  if (message.chunkedEncoding && (message.statusCode === 204 || message.statusCode === 304)) {
    // A peer that expects a last chunk and one that does not would disagree on where the next response starts.
    message.chunkedEncoding = message.shouldKeepAlive = false;
  }

  if (removed & (1 << Field.CONNECTION)) {
    message._last ||= !message.shouldKeepAlive;
  } else if (!draft.has(Field.CONNECTION)) {
    const canLast = draft.has(Field.CONTENT_LENGTH) || message.useChunkedEncodingByDefault || message.agent;
    if (!message.shouldKeepAlive || !canLast || message.maxRequestsOnConnectionReached) {
      message._last ||= !message.maxRequestsOnConnectionReached;
      text += "Connection: close\r\n";
    } else if (message._maxRequestsPerSocket && message._keepAliveTimeout && !draft.has(Field.KEEP_ALIVE)) {
      text += `${keepAliveFor(message._keepAliveTimeout).trimEnd()}, max=${message._maxRequestsPerSocket}\r\n`;
    } else {
      text += keepAliveFor(draft.has(Field.KEEP_ALIVE) ? 0 : message._keepAliveTimeout);
    }
  }

  if (!draft.has(Field.CONTENT_LENGTH) && !draft.has(Field.TRANSFER_ENCODING) && message._hasBody) {
    if (!message.useChunkedEncodingByDefault) {
      message._last = true;
    } else if (
      message._contentLength !== null &&
      !draft.has(Field.TRAILER) &&
      !(removed & (1 << Field.CONTENT_LENGTH))
    ) {
      text += `Content-Length: ${message._contentLength}\r\n`;
    } else if (!(removed & (1 << Field.TRANSFER_ENCODING))) {
      text += "Transfer-Encoding: chunked\r\n";
      message.chunkedEncoding = true;
    } else {
      message._last = true;
    }
  }
  if (draft.has(Field.TRAILER) && !message.chunkedEncoding) {
    throw codedError(Error, "ERR_HTTP_TRAILER_INVALID", "Trailers are invalid with this transfer encoding");
  }
  message._header = `${text}\r\n`;
  message._headerSent = false;
  return draft.has(Field.EXPECT);
}
