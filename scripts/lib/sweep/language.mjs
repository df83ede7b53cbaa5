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
  "BigInt arithmetic": on(bigints, (numbers) => numbers.reduce((hash, number) => (hash * 31n + number) % 1000003n)),
  "BigInt toString": on((size) => 7n ** BigInt(size), String),
  "Date toISOString": onEach(dates, (date) => date.toISOString()),
  "Date getFullYear": onEach(dates, (date) => date.getFullYear()),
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
  "Array.from": on(Number, (length) => Array.from({ length }, (_, index) => index)),
  "TypedArray slice": on(doubles, (items) => items.slice()),
  "TypedArray sort": on(doubles, (items) => items.toSorted()),
  "TypedArray from an array": on(integers, (items) => new Int32Array(items)),

  "Object.keys": on(dictionary, Object.keys),
  "Object.entries": on(dictionary, Object.entries),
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
  "Set construction": on(integers, (items) => new Set(items)),
  "Set union": on(set, (items) => items.union(items)),
  "WeakMap set": on(records, (keys) => keys.reduce((weak, key) => weak.set(key, 1), new WeakMap()).has(keys[0])),

  "Function apply": onEach(pairs, (pair) => add.apply(null, pair)),
  "Function bind": onEach(integers, (item) => add.bind(null, item)(1)),
  "Function arguments": onEach(integers, (item) => rest(0, item, item)),
  "Generator": on(integers, (items) => [...each(items)]),
  "Iterator helpers": on(integers, (items) => items.values().filter((item) => item % 2).map((item) => item + 1).toArray()),
  "Error throw and catch": onEach(words, (word) => {
    try {
      throw new Error(word);
    } catch (error) {
      return error.message;
    }
  }),
  "Promise await": on(integers, async (items) => {
    let sum = 0;
    for (const item of items) sum += await item;
    return sum;
  }),
  "Promise then": on(integers, (items) => items.reduce((chain, item) => chain.then((sum) => sum + item), Promise.resolve(0))),
  "Promise.all": on(integers, (items) => Promise.all(items.map(async (item) => item))),
};
