// The rows of the sweep for the `node:` modules and the globals of the web.

import { createHash, createHmac } from "node:crypto";
import { EventEmitter } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import querystring from "node:querystring";
import { Readable } from "node:stream";
import { format, inspect, isDeepStrictEqual } from "node:util";
import { gunzipSync, gzipSync } from "node:zlib";

import { bytes, dictionary, integers, on, onEach, records, text, wideText, words } from "./inputs.mjs";

const scratch = mkdtempSync(path.join(tmpdir(), "sweep-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function file(size) {
  const name = path.join(scratch, String(size));
  writeFileSync(name, text(size));
  return name;
}

const paths = (size) => words(size).map((word) => `/usr/${word}/../lib/${word}.js`);
const query = (size) => querystring.stringify(dictionary(size));
const twice = (make) => (size) => [make(size), make(size)];
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export const platform = {
  "Buffer.from, UTF-8": on(wideText, (input) => Buffer.from(input)),
  "Buffer.from, base64": on((size) => bytes(size).toString("base64"), (input) => Buffer.from(input, "base64")),
  "Buffer.alloc": on(Number, (size) => Buffer.alloc(size)),
  "Buffer.byteLength": on(wideText, (input) => Buffer.byteLength(input)),
  "Buffer.concat": on(twice(bytes), (parts) => Buffer.concat(parts)),
  "Buffer toString, UTF-8": on(bytes, (buffer) => buffer.toString()),
  "Buffer toString, hex": on(bytes, (buffer) => buffer.toString("hex")),
  "Buffer toString, base64": on(bytes, (buffer) => buffer.toString("base64")),
  "Buffer indexOf": on(bytes, (buffer) => buffer.indexOf("omega")),
  "Buffer equals": on(twice(bytes), ([a, b]) => a.equals(b)),
  "Buffer readUInt32LE": on(bytes, (buffer) => {
    let sum = 0;
    for (let offset = 0; offset + 4 <= buffer.length; offset += 4) sum += buffer.readUInt32LE(offset);
    return sum;
  }),
  "TextEncoder encode": on(wideText, (input) => encoder.encode(input)),
  "TextDecoder decode": on(bytes, (buffer) => decoder.decode(buffer)),
  "URL": onEach(paths, (name) => new URL(`https://example.com${name}?a=1`).pathname),
  "URLSearchParams": on(query, (input) => new URLSearchParams(input).toString()),
  "querystring.parse": on(query, (input) => querystring.parse(input)),
  "path.join": onEach(paths, (name) => path.join(name, "..", "index.js")),
  "path.relative": onEach(paths, (name) => path.relative("/usr/share", name)),
  "util.format": onEach(records, ({ id, name }) => format("%d: %s", id, name)),
  "util.inspect": onEach(records, (record) => inspect(record)),
  "util.isDeepStrictEqual": on(twice(records), ([a, b]) => isDeepStrictEqual(a, b)),
  "crypto.createHash": on(bytes, (buffer) => createHash("sha256").update(buffer).digest("hex")),
  "crypto.createHmac": on(bytes, (buffer) => createHmac("sha1", "key").update(buffer).digest("hex")),
  // The compressed bytes differ from one implementation to the next.
  "zlib.gzipSync": on(bytes, (buffer) => gzipSync(buffer).length > 0),
  "zlib.gunzipSync": on((size) => gzipSync(bytes(size)), (buffer) => gunzipSync(buffer)),
  "fs.readFileSync": on(file, (name) => readFileSync(name, "utf8")),
  "fs.writeFileSync": on(text, (input) => writeFileSync(path.join(scratch, "written"), input)),
  "fs.statSync": on(file, (name) => statSync(name).size),
  "fs.promises.readFile": on(file, (name) => readFile(name)),
  "EventEmitter emit": on(integers, (items) => {
    let sum = 0;
    const emitter = new EventEmitter().on("item", (item) => (sum += item));
    for (const item of items) emitter.emit("item", item);
    return sum;
  }),
  "Readable.from": on(words, (items) => Readable.from(items).toArray()),
  "setImmediate": on(integers, (items) => Promise.all(items.map((item) => new Promise((done) => setImmediate(done, item))))),
};
