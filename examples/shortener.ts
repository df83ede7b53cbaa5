// An HTTP service that shortens links, and keeps them in memory. It listens on 127.0.0.1, at $PORT or 8080.
//
//   POST /links       Takes {"url": "..."} and answers with the link
//   GET  /links/CODE  The link, with the number of its visits
//   GET  /CODE        Redirects

import { createServer } from "node:http";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

interface Link {
  code: string;
  url: string;
  visits: number;
}

const MAX_BODY_BYTES = 4096;
const links = new Map<string, Link>();

class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.statusCode = status;
  response.setHeader("Content-Type", "application/json");
  response.end(`${JSON.stringify(body)}\n`);
}

async function readJson(request: IncomingMessage): Promise<{ url?: unknown } | null> {
  const chunks: Buffer[] = [];
  let size = 0;
  // Leaving the loop early would destroy the connection before the answer is sent.
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new HttpError(413, "the body is too large");
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    throw new HttpError(400, "the body is not JSON");
  }
}

function addLink(target: unknown): Link {
  const url = typeof target === "string" ? URL.parse(target) : null;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") throw new HttpError(400, "url must be an HTTP URL");
  const link = { code: (links.size + 1).toString(36), url: url.href, visits: 0 };
  links.set(link.code, link);
  return link;
}

async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [path] = request.url!.split("?");
  if (request.method === "POST" && path === "/links") {
    return sendJson(response, 201, addLink((await readJson(request))?.url));
  }
  const [, prefix, code] = /^(\/links)?\/(\w+)$/.exec(path) ?? [];
  const link = request.method === "GET" && code ? links.get(code) : undefined;
  if (!link) throw new HttpError(404, "not found");
  if (prefix) return sendJson(response, 200, link);
  link.visits++;
  response.writeHead(302, { Location: link.url }).end();
}

const server = createServer((request, response) => {
  handle(request, response).catch((error: unknown) => {
    if (error instanceof HttpError) return sendJson(response, error.status, { error: error.message });
    console.error(error);
    sendJson(response, 500, { error: "internal error" });
  });
});
server.listen(Number(process.env.PORT ?? 8080), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
process.once("SIGTERM", () => server.close());
