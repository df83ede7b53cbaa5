// stats default: sort_calls <= 40
// A comparator sees the same pairs in the same order as in Node, whether it is inlined or called.
let seed = 1;
function random(bound) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed >>> 8) % bound;
}

let trace = 0;
function note(a, b) {
  trace = (Math.imul(trace, 31) + a * 7 + b) >>> 0;
}

function keys(length, style) {
  const list = [];
  for (let i = 0, run = 0, base = 0; i < length; i++, run--) {
    if (run <= 0) [run, base] = [random(150), random(1000)];
    list.push([random(1000), random(4), base + run, base + 200 - run, i + random(40)][style]);
  }
  return list;
}

const digest = (list) => list.reduce((hash, item) => (Math.imul(hash, 31) + item) >>> 0, 0);

function numbers(length, style) {
  return digest(keys(length, style).sort((a, b) => (note(a, b), a - b)));
}
function records(length, style) {
  const list = keys(length, style).map((key, id) => ({ key, id }));
  const ranked = list.toSorted((a, b) => (note(a.id, b.id), b.key - a.key));
  return digest(ranked.map(({ id }) => id)) + (list[0]?.id ?? 0);
}
function shuffled(length, style) {
  return digest(keys(length, style).sort(() => random(3) - 1));
}
// Bound, each stays a function of its own, with room to inline its sort.
const sorters = [numbers, records, shuffled].map((sorter) => sorter.bind());
const inlined = (length, style) => digest(sorters.map((sorter) => sorter(length, style)));

for (const length of [0, 1, 2, 9, 63, 64, 65, 500, 3000]) {
  const results = [];
  for (let style = 0; style < 5; style++) results.push(inlined(length, style));
  console.log(length, results.join(" "), trace);
}

const sort = Array.prototype["sort"];
for (let style = 0; style < 5; style++) {
  const called = [(a, b) => (note(a, b), a - b), () => random(3) - 1].map((compare) => Reflect.apply(sort, keys(2000, style), [compare]));
  console.log(called.map(digest), digest(keys(300, style).sort()), trace);
}

function unusual(items, compare) {
  try {
    console.log(items.toSorted((a, b) => compare(a, b, items)), items.sort((a, b) => compare(a, b, items)));
  } catch (error) {
    console.log(error.name, items);
  }
}
for (let round = 0; round < 2; round++) {
  unusual([3, , undefined, 1.5, , 2], (a, b) => a - b);
  unusual([3, 1, 2], (a, b) => `${a - b}`);
  unusual([3, 1, 2], (a, b) => BigInt(a - b));
  unusual([3, 1, 2], (a, b, items) => (items.push("more") && items.length > 5 ? ((items.length = 1), a - b) : NaN));
}
console.log(new Float32Array([3, -0, NaN, 0, -2]).sort(), new Int16Array([3, -1, 2]).sort((a, b) => b - a));
