// Each builtin gives the same on values that take its fast path as on twins that cannot, for seeded random inputs.
// The first argument is the number of rounds. The checksums hold both paths to Node's results.
const ROUNDS = Number(process.argv[2] ?? 12);
let state = 1;
const below = (n) => (state = (state * 48271) % 2147483647) % n;
const pick = (...choices) => choices[below(choices.length)];
const several = (most, make) => Array.from({ length: below(most + 1) }, make);

const integer = () => below(9) - 3;
const number = () => pick(integer(), integer(), 0.5, -0, NaN, 2 ** 31, -Infinity);
const anything = () => pick(number(), "a", "1", undefined, null, true);
const position = () => pick(integer(), below(12), below(4), undefined, -Infinity, 1.5, "2");
const text = (most = 30) => several(most, () => pick("a", "a", "b", "B", " ", "1", "é", "\n", '"')).join("");

function show(value) {
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : typeof value + String(value);
  return `{${Reflect.ownKeys(value).map((key) => `${String(key)}:${show(value[key])}`)}}`;
}

function outcome(operation, subject, seed) {
  state = seed;
  try {
    return show([operation(subject), typeof subject === "object" ? subject : 0]);
  } catch (error) {
    return error.name;
  }
}

/** `make` gives a subject, and each of `twins` turns one into another that must behave alike. */
function check(name, make, twins, operations) {
  let checksum = 0;
  for (const [index, operation] of operations.entries()) {
    for (let round = 1; round <= ROUNDS; round++) {
      const seed = index * 100003 + round * 7919;
      const fresh = () => ((state = seed), below(2), make());
      const fast = outcome(operation, fresh(), seed + 1);
      for (const twin of twins) {
        const general = outcome(operation, twin(fresh()), seed + 1);
        if (general !== fast) console.log(`${name}: ${operation} of ${show(fresh())}\n  ${fast}\n  ${general}`);
      }
      for (let i = 0; i < fast.length; i++) checksum = (checksum * 31 + fast.charCodeAt(i)) | 0;
    }
  }
  console.log(name, checksum);
}

const proxied = (value) => new Proxy(value, {});
const call = (key, ...makers) => Object.assign((subject) => subject[key](...makers.map((make) => make())), { toString: () => key });
const calls = (keys, ...makers) => keys.split(" ").map((key) => call(key, ...makers));

function array() {
  const items = several(pick(4, 20), pick(integer, number, anything));
  if (below(3) === 0) delete items[below(4)];
  if (below(5) === 0) items.length += 2;
  return items;
}
const order = () => (a, b) => (String(a) < String(b) ? -1 : String(a) > String(b) ? 1 : 0);
const test = () => (item, index) => (item > 0) !== (index === 2);
/** A callback that changes the array under the builtin. */
const meddler = () => (item, index, whole) => {
  if (index === 1) pick(() => whole.pop(), () => (whole[2] = anything()), () => (whole.length = 0), () => whole.push(0.5))();
  return item;
};
check("arrays", array, [proxied], [
  ...calls("pop shift reverse toReversed sort toSorted join flat"),
  ...calls("push unshift", anything, number),
  ...calls("indexOf lastIndexOf includes", anything, position),
  ...calls("at slice splice toSpliced", position, position),
  ...calls("splice toSpliced", position, position, anything, number),
  ...calls("sort toSorted", order),
  ...calls("map filter some every find findIndex findLast findLastIndex flatMap forEach", () => pick(test, meddler)()),
  ...calls("reduce reduceRight", () => (sum, item) => `${sum}${item}`),
  call("fill", anything, position, position),
  call("copyWithin", position, position, position),
  call("with", position, anything),
  call("concat", array, anything),
  (items) => [[...items], Array.from(items), [...items.entries()], [...new Set(items)], Object.entries(items)],
  ([first, second = 1, ...rest]) => [first, second, rest],
  (items) => [Math.max(...items), Array.of.apply(null, items), JSON.stringify(items), [0].concat(items)],
  (items) => [new Int8Array(items), Float32Array.from(items), new Uint8ClampedArray(items)],
]);

const KEYS = ["x", "y", "z", "0", "7", "4294967295", "-1", "toString", "é"];
const key = () => pick(...KEYS);
function object() {
  const made = pick({}, { x: 1, y: 0.5 }, Object.create({ z: 1 }));
  for (const name of several(6, key)) made[name] = pick(anything, array)();
  return made;
}
function dictionary(made) {
  for (let i = 0; i < 200; i++) made["padding" + i] = i;
  for (let i = 0; i < 200; i++) delete made["padding" + i];
  return made;
}
check("objects", object, [proxied, dictionary], [
  (o) => [Object.keys(o), Object.values(o), Object.entries(o), Object.getOwnPropertyDescriptors(o)],
  (o) => [{ ...o }, { y: 1, ...o, x: 2 }, Object.assign({ z: 0.5 }, o), Object.fromEntries(Object.entries(o))],
  (o) => Object.assign(o, object()),
  ({ x, y = 3, ...rest }) => [x, y, rest],
  (o) => [o.x, (o.y = anything()), o[key()] === undefined, key() in o, Object.hasOwn(o, key()), delete o[key()]],
  (o) => {
    const seen = [];
    for (const name in o) seen.push(name, Object.hasOwn(o, name));
    return seen;
  },
  (o) => [Reflect.set(pick(Object.freeze, Object.seal, Object.preventExtensions)(o), key(), 1), Object.isFrozen(o)],
  (o) => [JSON.stringify(o), JSON.stringify([o], null, 1), JSON.parse(JSON.stringify(o))],
]);

const wide = (s) => ("語" + s).slice(1);
const rope = (s) => [...s].reduce((whole, unit) => whole + unit, "");
const sliced = (s) => `${"<".repeat(40)}${s}>`.slice(40, -1);
const needle = () => pick(wide, String)(text(2));
check("strings", text, [wide, rope, sliced], [
  ..."toUpperCase toLowerCase trim trimStart trimEnd normalize isWellFormed".split(" ").map((key) => call(key)),
  ...calls("at charAt charCodeAt codePointAt slice substring substr", position, position),
  ...calls("indexOf lastIndexOf includes startsWith endsWith split", needle, position),
  ...calls("replace replaceAll", needle, () => pick("", "$&$`", "語")),
  ...calls("padStart padEnd", () => below(40), needle),
  (s) => [s < text(), s === rope(s), new Map([[wide(s), 1]]).get(s), { [s]: 1 }[sliced(s)], [...s]],
  (s) => [Number(s), parseInt(s, 16), parseFloat(s), JSON.stringify(s), encodeURIComponent(s), s.match(/[ab]+\b/gi)],
]);

class Observed extends RegExp {
  exec(subject) {
    return super.exec(subject);
  }
}
function pattern() {
  const source = pick("a", "(a)|(b)", "(?<n>a*)", "\\b", "[^a]+?", "^.", "", "(?<=a)B");
  return Object.assign(new RegExp(source, pick("", "g", "y", "gi", "gm", "gy", "gu", "dg")), { lastIndex: below(3) });
}
check("patterns", pattern, [(re) => Object.assign(new Observed(re), { lastIndex: re.lastIndex })], [
  ...calls("test exec", text),
  (re) => [text().match(re), text().search(re), [...text().matchAll(re)]],
  (re) => text().split(re, pick(undefined, 2)),
  (re) => text().replace(re, pick("", "[$1$<n>$']", (...parts) => show(parts))),
]);

/** A map as a list of entries, in which a deleted one leaves a gap. */
class ListMap {
  #entries = [];
  #find = (key) => this.#entries.findIndex((entry) => entry && [entry[0]].includes(key));
  get size() {
    return this.#entries.filter(Boolean).length;
  }
  get(key) {
    return this.#entries[this.#find(key)]?.[1];
  }
  set(key, value) {
    const index = this.#find(key);
    this.#entries[index < 0 ? this.#entries.length : index] = [key === 0 ? 0 : key, value];
  }
  delete(key) {
    return this.#find(key) >= 0 && delete this.#entries[this.#find(key)];
  }
  clear() {
    this.#entries.fill(undefined);
  }
  *entries() {
    for (const entry of this.#entries) if (entry) yield entry;
  }
}
check("maps", () => new Map(), [() => new ListMap()], [
  (map) => {
    const cursor = map.entries();
    const mapKey = () => pick(anything(), below(40), (below(40) + 0.5) - 0.5, BigInt(below(3)), rope(text(1)));
    const steps = [() => void map.set(mapKey(), below(9)), () => map.delete(mapKey()), () => map.get(mapKey())];
    const step = () => (below(60) ? pick(steps[0], ...steps) : pick(() => map.clear(), () => cursor.next().value))();
    return [several(150, step), map.size, [...cursor]];
  },
]);
