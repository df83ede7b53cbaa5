// Node's modules go on using the builtins that a program has replaced.
import assert from "node:assert";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import querystring from "node:querystring";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import util from "node:util";

function broken() {
  throw new Error("a replaced builtin was used");
}

const iterators = Object.getPrototypeOf([].values());
const saved = { iterator: Array.prototype[Symbol.iterator], next: iterators.next };
Array.prototype[Symbol.iterator] = iterators.next = broken;
Array.prototype.toSpliced = Array.prototype.findLastIndex = String.prototype.padEnd = broken;
delete Array.prototype.every;
Object.defineProperty(Object, "hasOwn", { value: broken });
globalThis.setTimeout = globalThis.Map = broken;

const emitter = new EventEmitter();
const listeners = [1, 2, 3].map((number) => (...args) => console.log(number, args.length));
listeners.forEach((listener) => emitter.prependListener("event", listener));
emitter.off("event", listeners[1]).emit("event", 1, 2, 3, 4);
console.log(querystring.stringify({ a: [1, 2], b: "c" }));
fs.writeFileSync("patched.txt", "text");
console.log(fs.readFileSync("patched.txt", "utf8"), await sleep(1, "slept"));
fs.unlinkSync("patched.txt");

Array.prototype[Symbol.iterator] = saved.iterator;
iterators.next = saved.next;
assert.deepStrictEqual({ list: [1, { a: 2 }] }, { list: [1, { a: 2 }] });
console.log(util.isDeepStrictEqual([new Set().add({})], [new Set().add({})]));
await once(Readable.from(["a"]).on("data", console.log), "end");
