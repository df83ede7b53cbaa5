// The rows of the sweep for the `node:` modules and the globals of the web.

import assert from "node:assert";
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash, createHmac, randomBytes, randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { existsSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, statSync, unlinkSync, writeFileSync, writeSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import querystring from "node:querystring";
import { PassThrough, Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { StringDecoder } from "node:string_decoder";
import { format, inspect, isDeepStrictEqual, promisify } from "node:util";
import { gunzipSync, gzipSync } from "node:zlib";

import { bytes, dictionary, integers, json, on, onEach, records, text, wideText, words } from "./inputs.mjs";

const scratch = mkdtempSync(path.join(tmpdir(), "sweep-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function file(size) {
  const name = path.join(scratch, String(size));
  writeFileSync(name, text(size));
  return name;
}

const written = path.join(scratch, "written");
const paths = (size) => words(size).map((word) => `/usr/${word}/../lib/${word}.js`);
const query = (size) => querystring.stringify(dictionary(size));
const twice = (make) => (size) => [make(size), make(size)];
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

const [storage, later] = [new AsyncLocalStorage(), promisify((item, done) => done(null, item))];
const ignore = () => {};

function webStream(items) {
  let index = 0;
  return new ReadableStream({ pull: (stream) => (index < items.length ? stream.enqueue(items[index++]) : stream.close()) });
}

async function count(chunks) {
  let length = 0;
  for await (const chunk of chunks) length += chunk.length;
  return length;
}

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
  "Buffer writeUInt16BE": on(bytes, (buffer) => {
    for (let offset = 0; offset + 2 <= buffer.length; offset += 2) buffer.writeUInt16BE(offset & 0xffff, offset);
    return buffer;
  }),
  "Buffer subarray": on(bytes, (buffer) => buffer.subarray(1)),
  "Buffer copy": on(twice(bytes), ([a, b]) => a.copy(b)),
  "Buffer.allocUnsafe": on(Number, (size) => Buffer.allocUnsafe(size).length),
  "StringDecoder": on(bytes, (buffer) => new StringDecoder().write(buffer)),
  "btoa and atob": on(text, (input) => atob(btoa(input))),
  "TextEncoder encode": on(wideText, (input) => encoder.encode(input)),
  "TextDecoder decode": on(bytes, (buffer) => decoder.decode(buffer)),
  "URL": onEach(paths, (name) => new URL(`https://example.com${name}?a=1`).pathname),
  "URLSearchParams": on(query, (input) => new URLSearchParams(input).toString()),
  "querystring.parse": on(query, (input) => querystring.parse(input)),
  "path.join": onEach(paths, (name) => path.join(name, "..", "index.js")),
  "path.relative": onEach(paths, (name) => path.relative("/usr/share", name)),
  "path.resolve": onEach(paths, (name) => path.resolve("/srv", name)),
  "path.extname": onEach(paths, (name) => path.dirname(name) + path.extname(name)),
  "process.env": onEach(integers, () => process.env.TZ),
  "performance.now": onEach(integers, () => performance.now() > 0),
  "assert.deepStrictEqual": on(twice(records), ([a, b]) => assert.deepStrictEqual(a, b)),
  "util.promisify": on(integers, (items) => Promise.all(items.map((item) => later(item)))),
  "util.format": onEach(records, ({ id, name }) => format("%d: %s", id, name)),
  "util.inspect": onEach(records, (record) => inspect(record)),
  "util.isDeepStrictEqual": on(twice(records), ([a, b]) => isDeepStrictEqual(a, b)),
  "crypto.createHash": on(bytes, (buffer) => createHash("sha256").update(buffer).digest("hex")),
  "crypto.createHmac": on(bytes, (buffer) => createHmac("sha1", "key").update(buffer).digest("hex")),
  "crypto.randomBytes": on(Number, (size) => randomBytes(size).length),
  "crypto.randomUUID": onEach(integers, () => randomUUID().length),
  // The compressed bytes differ from one implementation to the next.
  "zlib.gzipSync": on(bytes, (buffer) => gzipSync(buffer).length > 0),
  "zlib.gunzipSync": on((size) => gzipSync(bytes(size)), (buffer) => gunzipSync(buffer)),
  "fs.readFileSync": on(file, (name) => readFileSync(name, "utf8")),
  "fs.writeFileSync": on(text, (input) => {
    // Some file systems wait for the disk when a file is written again.
    writeFileSync(written, input);
    unlinkSync(written);
  }),
  "fs.writeSync": on((size) => [openSync("/dev/null", "w"), text(size)], ([descriptor, input]) => writeSync(descriptor, input)),
  "fs.existsSync": on(file, (name) => existsSync(name)),
  "fs.readdirSync": on(file, () => readdirSync(scratch).length > 0),
  "fs.statSync": on(file, (name) => statSync(name).size),
  "fs.promises.readFile": on(file, (name) => readFile(name)),
  "EventEmitter emit": on(integers, (items) => {
    let sum = 0;
    const emitter = new EventEmitter().on("item", (item) => (sum += item));
    for (const item of items) emitter.emit("item", item);
    return sum;
  }),
  "EventEmitter on and off": on(words, (names) => {
    const emitter = new EventEmitter();
    for (const name of names) emitter.on(name, ignore).off(name, ignore);
    return emitter.eventNames();
  }),
  "EventEmitter once": on(integers, (items) => {
    const emitter = new EventEmitter();
    return items.map((item) => emitter.once("item", ignore).emit("item", item));
  }),
  "EventTarget dispatchEvent": on(integers, (items) => {
    const target = new EventTarget();
    target.addEventListener("item", ignore);
    return items.map(() => target.dispatchEvent(new Event("item")));
  }),
  "AbortController": onEach(integers, (item) => {
    const controller = new AbortController();
    controller.abort(item);
    return controller.signal.aborted;
  }),
  "AsyncLocalStorage": onEach(integers, (item) => storage.run(item, () => storage.getStore())),
  "stream.pipeline": on(words, (items) => {
    const sink = new Writable({ write: (_chunk, _encoding, done) => done() });
    return pipeline(Readable.from(items), new PassThrough(), sink);
  }),
  "ReadableStream": on(words, (items) => count(webStream(items))),
  "TransformStream": on(words, (items) => count(webStream(items).pipeThrough(new TransformStream()))),
  "Headers": on((size) => dictionary(Math.min(size, 100)), (fields) => new Headers(fields).get("alpha0")),
  "Response json": on(json, (body) => new Response(body).json()),
  "Blob text": on(words, (items) => new Blob(items).text()),
  "process.nextTick": on(integers, (items) => Promise.all(items.map((item) => new Promise((done) => process.nextTick(done, item))))),
  "queueMicrotask": on(integers, (items) => Promise.all(items.map(() => new Promise((done) => queueMicrotask(done))))),
  "setTimeout and clearTimeout": onEach(integers, (item) => clearTimeout(setTimeout(ignore, 1000 + (item % 4)))),
  "Readable.from": on(words, (items) => Readable.from(items).toArray()),
  "setImmediate": on(integers, (items) => Promise.all(items.map((item) => new Promise((done) => setImmediate(done, item))))),
};
