// modes: baseline
// A server answers malformed, oversized, slow and abandoned requests as Node's does, and goes on serving.
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";

const limits = { headersTimeout: 1500, requestTimeout: 1500, connectionsCheckingInterval: 50 };
const server = createServer(limits, (req, res) => {
  let length = 0;
  req.on("data", (chunk) => (length += chunk.length)).on("error", () => {});
  req.on("end", () => res.setHeader("connection", "close").end(`${length} bytes`));
});
await once(server.listen(0, "127.0.0.1"), "listening");

/** The status and the body of the answer to `text`. `then` does what the client does next. */
function send(text, then = () => {}) {
  return new Promise((resolve) => {
    let answer = "";
    const socket = connect(server.address().port, "127.0.0.1", () => socket.write(text, "latin1", () => then(socket)));
    socket.on("data", (chunk) => (answer += chunk)).on("error", () => {});
    socket.on("close", () => resolve(answer.slice(9, 12) + " " + (answer.split("\r\n\r\n")[1] ?? "no answer")));
  });
}

const get = (fields) => `GET / HTTP/1.1\r\nHost: h\r\n${fields}\r\n`;
const post = (fields, body) => `POST / HTTP/1.1\r\nHost: h\r\n${fields}\r\n\r\n${body}`;
const chunked = (body) => post("Transfer-Encoding: chunked", body);
const requests = {
  "binary": "\0\x01\xff\r\n\r\n",
  "a TLS greeting": "\x16\x03\x01\x02\0\x01\0\x01\xfc\x03\x03",
  "no such method": "FETCH / HTTP/1.1\r\nHost: h\r\n\r\n",
  "no such version": "GET / HTTP/9.9\r\nHost: h\r\n\r\n",
  "no host": "GET / HTTP/1.1\r\n\r\n",
  "bare line feeds": "GET / HTTP/1.1\nHost: h\n\n",
  "a space in a name": get("Bad Name: 1\r\n"),
  "a NUL in a value": get("A: b\0c\r\n"),
  "a folded field": get("A: b\r\n c\r\n"),
  "a long target": `GET /${"x".repeat(20000)} HTTP/1.1\r\nHost: h\r\n\r\n`,
  "a long field": get(`A: ${"x".repeat(20000)}\r\n`),
  "a field without end": `GET / HTTP/1.1\r\nA: ${"x".repeat(20000)}`,
  "too many fields": get("Name: value\r\n".repeat(3000)),
  "many fields": get("a: b\r\n".repeat(500)),
  "a negative length": post("Content-Length: -1", ""),
  "a length past 64 bits": post("Content-Length: 99999999999999999999999", ""),
  "two lengths": post("Content-Length: 1\r\nContent-Length: 2", "ab"),
  "a length and chunks": post("Content-Length: 3\r\nTransfer-Encoding: chunked", "0\r\n\r\n"),
  "a chunk size that is no number": chunked("zz\r\n"),
  "a chunk size past 64 bits": chunked("fffffffffffffffff\r\n"),
  "a chunk longer than its size": chunked("1\r\nabc\r\n0\r\n\r\n"),
  "a long chunk extension": chunked(`1;${"x".repeat(20000)}\r\na\r\n0\r\n\r\n`),
  "long trailers": chunked(`0\r\nA: ${"x".repeat(20000)}\r\n\r\n`),
  "tiny chunks": chunked("1\r\na\r\n".repeat(500) + "0\r\n\r\n"),
};
for (const [name, text] of Object.entries(requests)) console.log(name, await send(text));

function drip(socket) {
  const timer = setTimeout(() => socket.writable && socket.write("x", () => drip(socket)), 200);
  socket.once("data", () => clearTimeout(timer));
}
const slow = {
  "a head that stalls": send("GET / HTTP/1.1\r\nHo"),
  "a head that drips": send("GET / HTTP/1.1\r\nA: ", drip),
  "a body that stalls": send(post("Content-Length: 9007199254740991", "abc")),
};
for (const [name, answer] of Object.entries(slow)) console.log(name, await answer);

for (const text of ["GET / HT", post("Content-Length: 9", "abc"), chunked("5\r\nab")]) {
  console.log("half closed", await send(text, (socket) => socket.end()));
  console.log("reset", await send(text, (socket) => socket.resetAndDestroy()));
}
console.log("at last", await send(post("Content-Length: 4", "fine")));
await once(server.close(), "close");
console.log("no connection is left");
