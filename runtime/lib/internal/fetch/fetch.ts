// `fetch`, over the client of `node:http` with pools of its own.

import { Buffer } from "ingot:buffer";
import { Agent } from "../http/agent.ts";
import type { IncomingMessage } from "../http/incoming.ts";
import { ClientRequest } from "../http/request.ts";
import { noop } from "../objects.ts";
import type { Duplex } from "../streams/duplex.ts";
import type { Readable } from "../streams/readable.ts";
import { ReadableStream } from "../webstreams/readable.ts";
import { Body } from "./body.ts";
import { fieldsOf, Headers } from "./headers.ts";
import {
  BODILESS,
  bodyOfRequest,
  receivedResponse,
  REDIRECTS,
  Request,
  type RequestInit,
  type Response,
  signalOf,
} from "./messages.ts";

const MAX_REDIRECTS = 20;
const MAX_ENCODINGS = 5;
/** So much of a body is read ahead, which frees the connection of a small response that nobody reads. */
const READ_AHEAD = 64 * 1024;
/** The longest silence of a server. */
const PATIENCE = 300_000;
const AGENT_OPTIONS = { keepAlive: true, timeout: 4000 };
const DEFAULT_FIELDS = [
  ["accept", "*/*"],
  ["accept-language", "*"],
  ["sec-fetch-mode", "cors"],
  ["user-agent", "node"],
];
const BODY_FIELDS = ["content-encoding", "content-language", "content-location", "content-type", "content-length"];
const CREDENTIAL_FIELDS = ["authorization", "proxy-authorization", "cookie", "host"];
const FORBIDDEN_FIELDS = ["transfer-encoding", "keep-alive", "upgrade", "expect"];

const agents: Record<string, Agent | undefined> = {};

function agentFor(protocol: string): Agent {
  if (protocol === "http:") return (agents[protocol] ??= new Agent(AGENT_OPTIONS));
  if (protocol !== "https:") throw new Error("unknown scheme");
  return (agents[protocol] ??= new (require<typeof import("../tls/agent.ts")>("../tls/agent.ts").SecureAgent)(
    AGENT_OPTIONS,
  ));
}

/** What changes along redirects. */
interface Hop {
  url: URL;
  method: string;
  headers: Headers;
  body: Body | null;
}

function wireFields({ url, method, headers, body }: Hop): string[] {
  const own = fieldsOf(headers);
  const fields = [
    "host",
    url.host,
    "connection",
    headers.get("connection")?.toLowerCase() === "close" ? "close" : "keep-alive",
  ];
  for (let index = 0; index < own.length; index += 3) {
    const key = own[index];
    if (FORBIDDEN_FIELDS.includes(key)) throw new Error(`invalid ${key} header`);
    if (key !== "host" && key !== "connection" && key !== "content-length") fields.push(own[index + 1], own[index + 2]);
  }
  for (const [name, value] of DEFAULT_FIELDS) {
    if (!headers.has(name)) fields.push(name, value);
  }
  if (!headers.has("accept-encoding")) {
    const codings = url.protocol === "https:" ? "br, gzip, deflate" : "gzip, deflate";
    fields.push("accept-encoding", headers.has("range") ? "identity" : codings);
  }
  const length =
    body === null ? 0 : body.source === null ? headers.get("content-length") : Buffer.byteLength(body.source);
  if (length === null) fields.push("transfer-encoding", "chunked");
  else if (length !== 0 || ["POST", "PUT", "PATCH", "QUERY"].includes(method.toUpperCase()))
    fields.push("content-length", `${length}`);
  return fields;
}

async function upload(stream: ReadableStream, request: ClientRequest): Promise<void> {
  const reader = stream.getReader();
  let wake = noop;
  request.strictContentLength = true;
  request
    .on("drain", () => wake())
    .once("close", () => {
      wake();
      reader.cancel(request.errored).catch(noop);
    });
  for (let next; !(next = await reader.read()).done;) {
    if (!request.write(next.value) && !request.destroyed) await new Promise<void>((resolve) => (wake = resolve));
  }
  if (!request.destroyed) request.end();
}

function send(hop: Hop, signal: AbortSignal | undefined): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const { url, method, body } = hop;
    const agent = agentFor(url.protocol);
    const request = new ClientRequest(url, { method, agent, headers: wireFields(hop), timeout: PATIENCE });
    const abort = () => request.destroy(new Error("aborted"));
    signal?.addEventListener("abort", abort);
    request
      .on("response", resolve)
      .on("error", reject)
      .on("timeout", () => request.destroy(new Error("Headers Timeout Error")));
    request.on("close", () => {
      signal?.removeEventListener("abort", abort);
      if (request.res?.upgrade) reject(new Error("bad upgrade"));
    });
    if (body?.source === null) upload(body.stream, request).catch((error) => request.destroy(error));
    else request.end(body?.source);
  });
}

function decoderFor(coding: string): Duplex | undefined {
  return require<typeof import("./decoders.ts")>("./decoders.ts").DECODERS.get(coding)?.();
}

function streamOf(message: IncomingMessage, headers: Headers, signal: AbortSignal | undefined): ReadableStream {
  const codings = headers.get("content-encoding")?.toLowerCase().split(",").reverse() ?? [];
  if (codings.length > MAX_ENCODINGS)
    throw new Error(`too many content-encodings in response: ${codings.length}, maximum allowed is ${MAX_ENCODINGS}`);
  const decoders = codings.map((coding) => decoderFor(coding.trim()));
  const stages: Readable[] = [message, ...(decoders.includes(undefined) ? [] : (decoders as Duplex[]))];
  const output = stages.reduce((from, to) => from.pipe(to));
  let isOpen = true;
  let abort = noop;
  /** Returns whether the stream was still open. */
  const shut = () => {
    const wasOpen = isOpen;
    isOpen = false;
    signal?.removeEventListener("abort", abort);
    return wasOpen;
  };
  const discard = () => stages.forEach((stage) => stage.destroy());
  return new ReadableStream(
    {
      type: "bytes",
      start(controller) {
        const fail = (reason: unknown) => {
          if (shut()) controller.error(reason);
          discard();
        };
        abort = () => fail(signal!.reason);
        signal?.addEventListener("abort", abort);
        for (const stage of stages) stage.on("error", (cause) => fail(new TypeError("terminated", { cause })));
        output.on("data", (chunk: Buffer) => {
          if (!isOpen) return;
          controller.enqueue(new Uint8Array(chunk));
          if (controller.desiredSize! <= 0) output.pause();
        });
        output.on("end", () => {
          if (!shut()) return;
          controller.close();
          (controller as { byobRequest?: { respond(count: number): void } | null }).byobRequest?.respond(0);
        });
      },
      pull: () => void output.resume(),
      cancel: () => shut() && discard(),
    },
    { highWaterMark: READ_AHEAD },
  );
}

function redirect(hop: Hop, status: number, location: string): Hop {
  // Servers send the bytes of UTF-8 here.
  const url = new URL(Buffer.from(location, "latin1").toString(), hop.url);
  if (url.protocol !== "http:" && url.protocol !== "https:") throw new Error("URL scheme must be a HTTP(S) scheme");
  if (url.username || url.password) throw new Error("URL cannot contain credentials");
  if (status !== 303 && hop.body?.source === null) throw new Error("a streamed body cannot be sent again");
  const headers = new Headers(hop.headers);
  if (url.origin !== hop.url.origin) for (const name of CREDENTIAL_FIELDS) headers.delete(name);
  const turnsToGet = status === 303 ? hop.method !== "HEAD" : status < 303 && hop.method === "POST";
  if (!turnsToGet) return { ...hop, url, headers };
  for (const name of BODY_FIELDS) headers.delete(name);
  return { url, method: "GET", headers, body: null };
}

function fetchData(url: string): Response {
  const comma = url.indexOf(",");
  if (comma < 0) throw new Error("failed to fetch the data URL");
  const label = url.slice("data:".length, comma).trim();
  const type = label.replace(/; *base64$/i, "");
  const bytes = url
    .slice(comma + 1)
    .replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
  const headers = {
    "content-type": type.includes("/") ? type : `text/plain${type.startsWith(";") ? type : ";charset=US-ASCII"}`,
  };
  return receivedResponse(
    { status: 200, statusText: "OK", headers },
    new Body(Buffer.from(bytes, type === label ? "latin1" : "base64"), null),
    url,
    false,
  );
}

function checkIntegrity(content: string | Buffer, integrity: string): void {
  const { hash } = require<{ hash(algorithm: string, data: unknown, encoding: string): string }>("node:crypto", [
    "integrity",
  ]);
  const claims = integrity.split(/\s+/).map((claim) => claim.split("?")[0].replace(/=+$/, ""));
  const algorithm = ["sha512", "sha384", "sha256"].find((name) => claims.some((claim) => claim.startsWith(`${name}-`)));
  if (algorithm && !claims.includes(`${algorithm}-${hash(algorithm, content, "base64").replace(/=+$/, "")}`))
    throw new Error("integrity mismatch");
}

async function follow(request: Request, signal: AbortSignal | undefined): Promise<Response> {
  let hop: Hop = {
    url: new URL(request.url),
    method: request.method,
    headers: request.headers,
    body: bodyOfRequest(request),
  };
  for (let redirects = 0; ; redirects++) {
    hop.url.hash = "";
    if (hop.url.protocol === "data:") return fetchData(hop.url.href);
    const message = await send(hop, signal);
    const { statusCode, rawHeaders } = message;
    const status = statusCode!;
    try {
      signal?.throwIfAborted();
      const headers = new Headers();
      for (let index = 0; index < rawHeaders.length; index += 2)
        headers.append(rawHeaders[index], rawHeaders[index + 1]);
      const location = REDIRECTS.includes(status) && request.redirect !== "manual" ? headers.get("location") : null;
      if (location === null) {
        let body =
          hop.method === "HEAD" || BODILESS.includes(status)
            ? null
            : new Body(null, streamOf(message, headers, signal));
        if (body === null) message.resume();
        if (request.integrity !== "")
          checkIntegrity((body = new Body((await body?.read()) ?? "", null)).source!, request.integrity);
        return receivedResponse(
          { status, statusText: message.statusMessage!, headers },
          body,
          hop.url.href,
          redirects > 0,
        );
      }
      if (request.redirect === "error") throw new Error("unexpected redirect");
      if (redirects === MAX_REDIRECTS) throw new Error("redirect count exceeded");
      hop = redirect(hop, status, location);
      // Nothing may wait for the rest of a body that never ends.
      if (message.complete) message.resume();
      else message.destroy();
    } catch (error) {
      message.destroy();
      throw error;
    }
  }
}

export async function fetch(input: unknown, init: RequestInit | undefined = undefined): Promise<Response> {
  const request = new Request(input, init);
  const signal = signalOf(request);
  signal?.throwIfAborted();
  try {
    return await follow(request, signal);
  } catch (cause) {
    signal?.throwIfAborted();
    throw new TypeError("fetch failed", { cause });
  }
}
