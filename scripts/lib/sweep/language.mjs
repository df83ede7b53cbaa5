// The rows of the sweep for the builtins of the language.

import { dictionary, doubles, floats, integers, json, on, onEach, pairs, records, text, wideText, words } from "./inputs.mjs";

const numerals = (size) => floats(size).map(String);
const dates = (size) => integers(size).map((days) => new Date(days * 864e5));
const bigints = (size) => integers(size).map(BigInt);
const map = (size) => new Map(pairs(size));
const set = (size) => new Set(words(size));
const add = (a, b) => a + b;

function* each(items) {
  for (const item of items) yield item;
}

function* nested(items, depth) {
  yield* depth === 0 ? items : nested(items, depth - 1);
}

async function* eachLater(items) {
  for (const item of items) yield item;
}

class Failure extends Error {
  constructor(message) {
    super(message);
    this.name = "Failure";
  }
}

function rest() {
  return Array.prototype.slice.call(arguments, 1);
}

export const language = {
  "String +=": on(words, (items) => items.reduce(add, "").charCodeAt(9)),
  "String template": onEach(records, ({ id, name }) => `${id}: ${name}`),
  "String charCodeAt": on(text, (input) => {
    let sum = 0;
    for (let index = 0; index < input.length; index++) sum += input.charCodeAt(index);
    return sum;
  }),
  "String indexOf": on(text, (input) => input.indexOf("omega")),
  "String includes, UTF-16": on(wideText, (input) => input.includes("omega")),
  "String startsWith": onEach(words, (word) => word.startsWith("gam")),
  "String slice": onEach(words, (word) => word.slice(1, -1)),
  "String split": on(text, (input) => input.split(" ")),
  "String replaceAll": on(text, (input) => input.replaceAll("eta", "-")),
  "String toLowerCase": on(text, (input) => input.toLowerCase()),
  "String toUpperCase, UTF-16": on(wideText, (input) => input.toUpperCase()),
  "String trim": onEach((size) => words(size).map((word) => ` ${word} `), (word) => word.trim()),
  "String padStart": onEach(words, (word) => word.padStart(16)),
  "String repeat": on(Number, (size) => "ab".repeat(size).indexOf("c")),
  "String normalize": on(wideText, (input) => input.normalize("NFD")),
  "String localeCompare": onEach(words, (word) => word.localeCompare("delta")),
  "String iteration": on(wideText, (input) => [...input]),
  "String substring": onEach(words, (word) => word.substring(2)),
  "String at": onEach(words, (word) => word.at(-1)),
  "String codePointAt": onEach(words, (word) => word.codePointAt(1)),
  "String endsWith": onEach(words, (word) => word.endsWith("7")),
  "String lastIndexOf": on(text, (input) => input.lastIndexOf("omega")),
  "String replace": onEach(words, (word) => word.replace("eta", "-")),
  "String comparison": onEach(words, (word) => word < "delta5"),
  "String.fromCharCode": on(integers, (units) => String.fromCharCode(...units)),
  "encodeURIComponent": on(wideText, encodeURIComponent),
  "decodeURIComponent": on((size) => encodeURIComponent(wideText(size)), decodeURIComponent),

  "RegExp test": onEach(words, (word) => /^[a-z]+\d+$/.test(word)),
  "RegExp exec": onEach(words, (word) => /(\D+)(\d+)/.exec(word)[2]),
  "RegExp matchAll": on(text, (input) => [...input.matchAll(/\d+/g)]),
  "RegExp replace": on(text, (input) => input.replace(/(\d+)/g, "<$1>")),
  "RegExp replace, function": on(text, (input) => input.replace(/[A-Z]/g, (letter) => `_${letter}`)),
  "RegExp split": on(text, (input) => input.split(/\s+/)),

  "Number": onEach(numerals, (numeral) => Number(numeral)),
  "parseInt": onEach(numerals, (numeral) => parseInt(numeral, 10)),
  "parseFloat": onEach(numerals, (numeral) => parseFloat(numeral)),
  "Number toString": onEach(floats, (number) => String(number)),
  "Number toString(16)": onEach(integers, (number) => number.toString(16)),
  "Number toFixed": onEach(floats, (number) => number.toFixed(2)),
  "Math.round": onEach(floats, (number) => Math.round(number)),
  "Math.sin": onEach(floats, (number) => Math.fround(Math.sin(number))),
  "Math.max": on(floats, (numbers) => Math.max(...numbers)),
  "Math.pow": onEach(floats, (number) => Math.fround(Math.pow(number, 1.5))),
  "Math.log": onEach(floats, (number) => Math.fround(Math.log(number + 1))),
  "Math.hypot": onEach(floats, (number) => Math.fround(Math.hypot(number, 3))),
  "Math.random": onEach(integers, () => Math.random() < 1),
  "Number.isInteger": onEach(floats, (number) => Number.isInteger(number)),
  "Number toPrecision": onEach(floats, (number) => number.toPrecision(4)),
  "Number toLocaleString": onEach(floats, (number) => number.toLocaleString("en-US")),
  "BigInt from a number": onEach(integers, (number) => Number(BigInt(number) << 8n)),
  "BigInt arithmetic": on(bigints, (numbers) => numbers.reduce((hash, number) => (hash * 31n + number) % 1000003n)),
  "BigInt toString": on((size) => 7n ** BigInt(size), String),
  "Date toISOString": onEach(dates, (date) => date.toISOString()),
  "Date getFullYear": onEach(dates, (date) => date.getFullYear()),
  "Date.now": onEach(integers, () => Date.now() > 0),
  "Date from fields": onEach(integers, (day) => new Date(2020, 0, day).getTime()),
  "Date setDate": onEach(dates, (date) => new Date(date).setDate(date.getDate() + 40)),
  "Date toUTCString": onEach(dates, (date) => date.toUTCString()),
  "Date.parse": onEach((size) => dates(size).map((date) => date.toISOString()), Date.parse),
  "JSON.parse": on(json, JSON.parse),
  "JSON.stringify": on(records, JSON.stringify),

  "Array push": on(integers, (items) => {
    const copy = [];
    for (const item of items) copy.push(item);
    return copy;
  }),
  "Array shift": on(integers, (items) => {
    const queue = items.slice();
    let sum = 0;
    while (queue.length > 0) sum += queue.shift();
    return sum;
  }),
  "Array unshift and pop": on(integers, (items) => items.unshift(items.pop())),
  "Array forEach": on(integers, (items) => {
    let sum = 0;
    items.forEach((item) => (sum += item));
    return sum;
  }),
  "Array some": on(integers, (items) => items.some((item) => item < 0)),
  "Array findLast": on(records, (items) => items.findLast((item) => item.id < 0)),
  "Array flatMap": on(records, (items) => items.flatMap((item) => item.tags)),
  "Array reverse": on(words, (items) => items.reverse().length),
  "Array at": onEach(pairs, (pair) => pair.at(-1)),
  "Array entries": on(integers, (items) => {
    let sum = 0;
    for (const [index, item] of items.entries()) sum += index * item;
    return sum;
  }),
  "Array.isArray": onEach(pairs, (pair) => Array.isArray(pair)),
  "Array map": onEach(integers, (item) => item + 1),
  "Array filter": on(integers, (items) => items.filter((item) => item % 2 === 0)),
  "Array reduce": on(floats, (items) => items.reduce(add)),
  "Array find": on(records, (items) => items.find((item) => item.id < 0)),
  "Array indexOf": on(words, (items) => items.indexOf("omega")),
  "Array includes": on(integers, (items) => items.includes(-1)),
  "Array slice": on(words, (items) => items.slice(1)),
  "Array concat": on(words, (items) => items.concat(items)),
  "Array spread": on(words, (items) => [...items, "omega"]),
  "Array splice": on(words, (items) => items.splice(2, 1, items[2])),
  "Array join": on(words, (items) => items.join()),
  "Array flat": on(pairs, (items) => items.flat()),
  "Array fill": on(Number, (size) => new Array(size).fill(0)),
  "Array sort, numbers": on(floats, (items) => items.toSorted((a, b) => a - b)),
  "Array sort, strings": on(words, (items) => items.toSorted()),
  "Array sort, objects": on(records, (items) => items.slice().sort((a, b) => (a.name < b.name ? -1 : +(a.name > b.name)))),
  "Array.from a Set": on(set, (items) => Array.from(items)),
  "Array.from": on(Number, (length) => Array.from({ length }, (_, index) => index)),
  "TypedArray slice": on(doubles, (items) => items.slice()),
  "TypedArray construction": on(Number, (size) => new Uint8Array(size)),
  "TypedArray subarray": on(doubles, (items) => items.subarray(1)),
  "TypedArray set": on(doubles, (items) => items.set(items.subarray(4), 4)),
  "TypedArray fill": on(doubles, (items) => items.fill(1.5)),
  "TypedArray reduce": on(doubles, (items) => items.reduce(add)),
  "DataView getFloat64": on((size) => new DataView(doubles(size).buffer), (view) => {
    let sum = 0;
    for (let offset = 0; offset < view.byteLength; offset += 8) sum += view.getFloat64(offset, true);
    return sum;
  }),
  "TypedArray sort": on(doubles, (items) => items.toSorted()),
  "TypedArray from an array": on(integers, (items) => new Int32Array(items)),

  "Object.keys": on(dictionary, Object.keys),
  "Object.entries": on(dictionary, Object.entries),
  "Object.values": on(dictionary, Object.values),
  "Object.keys of records": onEach(records, (record) => Object.keys(record)),
  "Object.entries of records": onEach(records, (record) => Object.entries(record)),
  "Object.create": onEach(records, (record) => Object.create(record).id),
  "Object.freeze": onEach(integers, (id) => Object.freeze({ id, next: id + 1 })),
  "Object.defineProperty": onEach(integers, (value) => Object.defineProperty({}, "id", { value, enumerable: true })),
  "Object.getPrototypeOf": onEach(records, (record) => Object.getPrototypeOf(record) === Object.prototype),
  "Object hasOwnProperty": onEach(records, (record) => Object.prototype.hasOwnProperty.call(record, "name")),
  "Object rest": onEach(records, ({ id, ...others }) => others),
  "Object as a dictionary": on(words, (items) => {
    const counts = {};
    for (const word of items) counts[word] = (counts[word] ?? 0) + 1;
    return counts;
  }),
  "Object delete": onEach(integers, (id) => {
    const object = { id, a: 1, b: 2 };
    delete object.a;
    return object;
  }),
  "Reflect.ownKeys": onEach(records, (record) => Reflect.ownKeys(record)),
  "Symbol": onEach(words, (word) => Symbol(word).description),
  "Object.fromEntries": on(pairs, Object.fromEntries),
  "Object.assign": onEach(records, (record) => Object.assign({}, record)),
  "Object.hasOwn": on(dictionary, (object) => Object.keys(object).every((key) => Object.hasOwn(object, key))),
  "Object.groupBy": on(words, (items) => Object.groupBy(items, (word) => word[0])),
  "Object spread": onEach(records, (record) => ({ ...record, id: 0 })),
  "Object toString": onEach(records, (record) => Object.prototype.toString.call(record)),
  "Object for...in": on(dictionary, (object) => {
    let sum = 0;
    for (const key in object) sum += object[key];
    return sum;
  }),
  "Proxy get": onEach((size) => records(size).map((record) => new Proxy(record, { get: Reflect.get })), (proxy) => proxy.id),
  "structuredClone": on(records, structuredClone),
  "Map construction": on(pairs, (entries) => new Map(entries)),
  "Map get": on(map, (entries) => [...entries.keys()].map((key) => entries.get(key))),
  "Map set and delete": on(integers, (items) => {
    const open = new Map();
    for (const item of items) if (!open.delete(item % 100)) open.set(item % 100, item);
    return open.size;
  }),
  "Map iteration": on(map, (entries) => {
    let sum = 0;
    for (const [key, value] of entries) sum += key.length + value;
    return sum;
  }),
  "Map forEach": on(map, (entries) => {
    let sum = 0;
    entries.forEach((value) => (sum += value));
    return sum;
  }),
  "Map copy": on(map, (entries) => new Map(entries)),
  "Set spread": on(set, (items) => [...items]),
  "Set construction": on(integers, (items) => new Set(items)),
  "Set union": on(set, (items) => items.union(items)),
  "WeakMap set": on(records, (keys) => keys.reduce((weak, key) => weak.set(key, 1), new WeakMap()).has(keys[0])),

  "Function apply": onEach(pairs, (pair) => add.apply(null, pair)),
  "Function bind": onEach(integers, (item) => add.bind(null, item)(1)),
  "Function arguments": onEach(integers, (item) => rest(0, item, item)),
  "Generator": on(integers, (items) => [...each(items)]),
  "Generator yield*": on(integers, (items) => [...nested(items, 3)]),
  "Generator, async": on(integers, async (items) => {
    let sum = 0;
    for await (const item of eachLater(items)) sum += item;
    return sum;
  }),
  "Iterator helpers": on(integers, (items) => items.values().filter((item) => item % 2).map((item) => item + 1).toArray()),
  "Error throw and catch": onEach(words, (word) => {
    try {
      throw new Error(word);
    } catch (error) {
      return error.message;
    }
  }),
  "Error subclass": onEach(words, (word) => new Failure(word).message),
  "Error stack": onEach(words, (word) => new Error(word).stack.includes(word)),
  "Promise construction": on(integers, (items) => Promise.all(items.map((item) => new Promise((done) => done(item))))),
  "Promise.allSettled": on(integers, (items) => Promise.allSettled(items)),
  "Promise await": on(integers, async (items) => {
    let sum = 0;
    for (const item of items) sum += await item;
    return sum;
  }),
  "Promise then": on(integers, (items) => items.reduce((chain, item) => chain.then((sum) => sum + item), Promise.resolve(0))),
  "Promise.all": on(integers, (items) => Promise.all(items.map(async (item) => item))),
};
