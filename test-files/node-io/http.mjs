// The HTTP server against raw sockets, and the client against raw servers.
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";

const listen = async (server) => (await once(server.listen(0, "127.0.0.1"), "listening"), server);
const closed = (emitter) => new Promise((done) => emitter.on("close", done));
const fails = (f) => { try { f(); } catch (e) { console.log(e.code, e.message); } };
const textOf = async (stream) => (await stream.toArray()).join("");

const routes = {
  "/": (req, res) => res.end("héllo"),
  "/chunks": (req, res) => {
    res.writeHead(200, "Fine", { Trailer: "Sum", "Set-Cookie": ["a=1", "b=2"] }).write("one");
    res.addTrailers({ Sum: 3 });
    setTimeout(() => res.end(Buffer.from("two")), 5);
  },
  "/echo": (req, res) => req.toArray().then((parts) => res.end(JSON.stringify([parts.join(""), req.headers, req.trailers])), () => {}),
  "/empty": (req, res) => res.writeHead(204).end("dropped"),
  "/misuse": (req, res) => {
    fails(() => res.setHeader("a b", "c"));
    fails(() => res.setHeader("a", "b\r\nInjected: 1"));
    fails(() => res.setHeader("a", undefined));
    fails(() => res.writeHead(200, "OK\r\nInjected: 1"));
    fails(() => res.writeHead(42));
    fails(() => res.write(5));
    res.setHeader("X-One", 1).appendHeader("x-one", "2").removeHeader("Date");
    console.log(res.getHeaders(), res.getRawHeaderNames(), res.hasHeader("X-ONE"));
    res.writeHead(201, "Made", { "X-Two": "2" }).end();
    fails(() => res.setHeader("late", "1"));
  },
  "/large": async (req, res) => {
    let waits = 0;
    for (let i = 0; i < 40; i++) if (!res.write(Buffer.alloc(100000, 97))) waits++, await once(res, "drain");
    res.end(String(waits));
  },
  "/events": (req, res) => {
    const log = [];
    for (const name of ["end", "close", "aborted", "error"]) req.on(name, () => log.push(`req ${name}`));
    for (const name of ["finish", "close"]) res.on(name, () => log.push(`res ${name}`));
    res.on("close", () => setTimeout(() => server.emit("log", log), 20));
    if (req.method === "GET") res.end();
    else req.socket.write("go on");
  },
};
const server = await listen(http.createServer({ connectionsCheckingInterval: 20 }, (req, res) => routes[req.url](req, res)));
const { port } = server.address();

async function raw(request) {
  const socket = net.connect(port, "127.0.0.1").on("error", () => {});
  let reply = "";
  socket.on("data", (chunk) => (reply += chunk)).write(request.replaceAll("|", "\r\n"));
  await closed(socket);
  console.log(JSON.stringify(reply.replace(/Date: .* GMT/g, "Date").replaceAll("\r\n", "|")));
}
const LAST = "Host: h|Connection: close||";
await raw(`GET /chunks HTTP/1.1|Host: h||HEAD / HTTP/1.1|Host: h||GET /empty HTTP/1.1|Host: h||GET / HTTP/1.1|${LAST}`);
await raw("GET / HTTP/1.0||");
await raw(`GET /misuse HTTP/1.1|${LAST}`);
await raw(`POST /echo HTTP/1.1|Transfer-Encoding: chunked|Cookie: a|cookie: b|Age: 1|Age: 2|X: 1|X: 2|${LAST}2;x=y|ab|1|c|0|T: 1||`);
await raw(`POST /echo HTTP/1.1|Expect: 100-continue|Content-Length: 2|${LAST}ab`);
await raw(`GET / HTTP/1.1|Expect: magic|${LAST}`);
await raw("GET / HTTP/1.1||");
server.headersTimeout = 50;
await raw("GET / HTTP/1.1|Host: h|");
server.headersTimeout = 60000;
for (const fields of [
  "Content-Length: 1|Content-Length: 1", "Content-Length: 1|Transfer-Encoding: chunked", "Content-Length: -1", "Content-Length : 1",
  "A: b| folded", "A: b\nB: c", "A: \0", `A: ${"a".repeat(20000)}`,
]) await raw(`POST /echo HTTP/1.1|${fields}|${LAST}`);
await raw(`POST /echo HTTP/1.1|Transfer-Encoding: chunked|${LAST}g|`);
await raw("\x16\x03\x01 not http");
server.keepAliveTimeout = server.keepAliveTimeoutBuffer = 10;
await raw("GET / HTTP/1.1|Host: h||");
server.keepAliveTimeout = 60000;
server.once("clientError", (error, socket) => socket.end(`${error.code} ${error.message}`));
await raw(`WHAT / HTTP/1.1|${LAST}`);
server.once("upgrade", (req, socket, head) => socket.end(`${req.headers.upgrade} ${head}`));
await raw("GET / HTTP/1.1|Host: h|Connection: Upgrade|Upgrade: chat||early");

const cut = net.connect(port, "127.0.0.1").once("data", () => cut.destroy());
cut.write("POST /events HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\nabc");
console.log(...(await once(server, "log")));
http.get({ port, host: "127.0.0.1", path: "/events", agent: false });
console.log(...(await once(server, "log")));

const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
const call = (path, options, body) => http.request(`http://127.0.0.1:${port}${path}`, { agent, ...options }).end(body);
const storage = new AsyncLocalStorage();
for (const path of ["/chunks", "/large", "/"]) {
  const request = storage.run(path, () => call(path)).on("response", () => console.log(storage.getStore()));
  const [response] = await once(request, "response");
  const text = await textOf(response);
  console.log(response.statusCode, response.statusMessage, response.headers["set-cookie"], response.trailers, text.length, text.slice(-6), request.reusedSocket);
  await closed(request.closed ? { on: (_, done) => done() } : request);
}
console.log(await Promise.all([1, 2, 3].map(async (n) => JSON.parse(await textOf((await once(call("/echo", { method: "PUT" }, `n${n}`), "response"))[0]))[0])));
fails(() => call("/", { method: "A B" }));
fails(() => http.request({ path: "/a b" }));
fails(() => http.request("https://127.0.0.1/"));
fails(() => call("/", { headers: { a: "b\n" } }));
agent.destroy();
server.close();

async function answer(reply, options = {}) {
  let sent;
  const peer = await listen(net.createServer((socket) => socket.on("error", () => {}).once("data", (chunk) => {
    sent = String(chunk).replace(/:\d{4,5}/, "").replaceAll("\r\n", "|");
    if (reply === null) request.setTimeout(20);
    else socket.end(reply.replaceAll("|", "\r\n"));
  })));
  const log = [];
  const request = http.request({ host: "127.0.0.1", port: peer.address().port, agent: false, ...options }).end();
  for (const name of ["socket", "finish", "continue", "close"]) request.on(name, () => log.push(name));
  request.on("error", (error) => log.push(error.code)).on("timeout", () => request.destroy());
  request.on("upgrade", (response, socket, head) => (log.push(`upgrade ${head}`), socket.destroy()));
  request.on("response", (response) => response.on("data", (chunk) => log.push(`${chunk}`)).on("end", () => log.push("end")).on("error", (error) => log.push(error.message)));
  await closed(request);
  await new Promise((done) => peer.close(done));
  console.log(sent, log.join());
}
await answer("HTTP/1.1 100 Continue||HTTP/1.1 200 OK|Content-Length: 2||hi", { method: "POST", auth: "a:b" });
await answer("HTTP/1.0 200 OK||until the end");
await answer("HTTP/1.1 200 OK|Content-Length: 9||short");
await answer("HTTP/1.1 101 Switching|Connection: upgrade|Upgrade: x||rest");
await answer("nonsense||");
await answer("");
await answer(null);
