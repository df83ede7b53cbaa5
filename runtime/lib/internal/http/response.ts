// `http.ServerResponse`.

import { isFieldValue } from "ingot:http";
import { callable } from "../callable.ts";
import { codedError, invalidArgValue } from "../errors.ts";
import type { Socket } from "../net/socket.ts";
import type { Done } from "../streams/state.ts";
import { validateInteger, validateObject } from "../validate.ts";
import {
  type Fields,
  type FieldValue,
  hasToken,
  headersSent,
  invalidCharacter,
  toFieldText,
  validateHeaderName,
} from "./fields.ts";
import { forEachField } from "./head.ts";
import type { IncomingMessage } from "./incoming.ts";
import { Outgoing, type OutgoingOptions } from "./outgoing.ts";
import { STATUS_CODES } from "./status-codes.ts";

/** The connection that waits for a response to be sent. */
export interface Exchange {
  onResponseSent(response: ServerResponse): void;
}

function closeResponse(this: Socket): void {
  (this._httpMessage as Reply | null)?._emitClose();
}

function emitClose(response: Reply): void {
  response._emitClose();
}

/** Lets the request, which has just been told to flow, end first. */
function emitCloseLater(response: Reply): void {
  process.nextTick(emitClose, response);
}

export class Reply extends Outgoing {
  req: IncomingMessage;
  statusCode = 200;
  statusMessage: string | undefined = undefined;
  _sent100 = false;
  _expect_continue = false;
  _exchange: Exchange | null = null;

  constructor(request: IncomingMessage, options: OutgoingOptions | undefined) {
    super(options);
    this.req = request;
    this.sendDate = true;
    if (request.method === "HEAD") this._hasBody = false;
    if (request.httpVersionMajor! < 1 || request.httpVersionMinor! < 1) {
      this.useChunkedEncodingByDefault = hasToken(`${request.headers?.te}`, "chunked");
      this.shouldKeepAlive = false;
    }
  }

  assignSocket(socket: Socket): void {
    if (socket._httpMessage)
      throw codedError(Error, "ERR_HTTP_SOCKET_ASSIGNED", "ServerResponse has an already assigned socket");
    socket.on("close", closeResponse);
    this._takeSocket(socket);
  }

  _takeSocket(socket: Socket): void {
    socket._httpMessage = this;
    this.socket = socket;
    this.emit("socket", socket);
    this._flush();
  }

  detachSocket(socket: Socket): void {
    socket.removeListener("close", closeResponse);
    socket._httpMessage = this.socket = null;
  }

  _onSent(): void {
    const exchange = this._exchange;
    if (exchange === null) return super._onSent();
    if (this.socket?._writableState?.errored) return;
    this._exchange = null;
    exchange.onResponseSent(this);
    this.emit("finish");
    if (this._eventsCount === 0) this.destroyed = this._closed = true;
    else process.nextTick(this.req.readableFlowing && !this.req.readableEnded ? emitCloseLater : emitClose, this);
  }

  writeInformation(status: number, fields?: Fields | null, callback?: Done): boolean {
    if (this._header) throw headersSent("write");
    validateInteger(status, "statusCode", 100, 199);
    let head = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? "unknown"}\r\n`;
    forEachField(fields ?? {}, null, (_, name, value) => {
      validateHeaderName(name);
      head += `${name}: ${toFieldText(name, value)}\r\n`;
    });
    return this._writeRaw(`${head}\r\n`, "latin1", callback);
  }

  writeContinue(callback?: Done): void {
    this._writeRaw("HTTP/1.1 100 Continue\r\n\r\n", "latin1", callback);
    this._sent100 = true;
  }

  writeProcessing(callback?: Done): void {
    this.writeInformation(102, null, callback);
  }

  writeEarlyHints(hints: Record<string, FieldValue>, callback?: Done): void {
    validateObject(hints, "hints");
    const { link, ...others } = hints;
    const links = [link ?? []].flat().map(String);
    if (links.some((one) => !one.startsWith("<") || !one.includes(">"))) {
      throw invalidArgValue(
        "hints",
        link,
        'must be an array or string of format "</styles.css>; rel=preload; as=style"',
      );
    }
    if (links.length > 0) this.writeInformation(103, { Link: links.join(", "), ...others }, callback);
  }

  _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }

  writeHead(givenStatus: number, reason?: string | Fields, fields?: Fields): this {
    if (this._header) throw headersSent("write");
    const status = givenStatus | 0;
    if (status < 100 || status > 999)
      throw codedError(RangeError, "ERR_HTTP_INVALID_STATUS_CODE", `Invalid status code: ${givenStatus}`);
    if (typeof reason === "string") {
      this.statusMessage = reason;
    } else {
      this.statusMessage ||= STATUS_CODES[status] ?? "unknown";
      fields ??= reason;
    }
    this.statusCode = status;
    if (fields && this._fields) {
      // A name can occur several times in a list, and all of those replace what was set.
      const isList = Array.isArray(fields);
      if (isList) forEachField(fields, this, (response, name) => name && response.removeHeader(name));
      forEachField(
        fields,
        this,
        (response, name, value) => name && response[isList ? "appendHeader" : "setHeader"](name, value as FieldValue),
      );
      fields = undefined;
    }
    if (status === 204 || status === 304 || status < 200) this._hasBody = false;
    // The client may or may not send the body that it has announced.
    if (this._expect_continue && !this._sent100) this.shouldKeepAlive = false;
    this._storeHeader(statusLine(status, `${this.statusMessage}`), fields);
    return this;
  }
}

function statusLine(status: number, message: string): string {
  if (status === 200 && message === "OK") return "HTTP/1.1 200 OK\r\n";
  if (!isFieldValue(message)) throw invalidCharacter("statusMessage");
  return `HTTP/1.1 ${status} ${message}\r\n`;
}

Object.assign(Reply.prototype, { statusCode: 200, statusMessage: undefined });

export type ServerResponse = Reply;

export const ServerResponse = callable(
  Reply,
  function ServerResponse(request: IncomingMessage, options?: OutgoingOptions) {
    Object.assign(this, new Reply(request, options));
  },
);
