// stats default: argument_lists <= 12
// A call that ends in a short spread makes no list of its arguments, and one that passes on a rest parameter no array.
"use strict";
const show = function (...values) {
  return `${this?.name}(${values.map(String)})`;
};
const forward = (first, ...rest) => show.call({ name: first }, first, ...rest);
function changed(...rest) {
  rest.push("added");
  return show(...rest);
}
const kept = [];
function leaked(...rest) {
  kept[0] = rest;
  return show(...rest);
}
const spread = (callee, items) => callee("first", ...items);
let results;
for (let index = 0; index < 500; index++) {
  results = [forward("a"), forward("b", index, 0.5), changed(index), leaked(1, index), spread(show, [index, "x"])];
}
console.log(results, kept);
console.log([new Set("st"), "uv", [, 1], Array.from({ length: 12 }, (_, i) => i)].map((items) => spread(show, items)));
for (const [callee, items] of [[show, 5], [undefined, []], [undefined, null]]) {
  try {
    spread(callee, items);
  } catch (error) {
    console.log(error.name);
  }
}

const original = Array.prototype[Symbol.iterator];
Array.prototype[Symbol.iterator] = function* () {
  yield "patched";
};
for (let index = 0; index < 2; index++) results = forward("c", 1, 2) + spread(show, [3]);
Array.prototype[Symbol.iterator] = original;
console.log(results);
