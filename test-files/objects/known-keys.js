// stats baseline: computed_misses <= 200
// stats baseline: delete_searches <= 20
// stats baseline: spread_copies <= 10
// stats baseline: bigint_calls <= 60
// What is done again and again takes the short way, and the cases beside that way keep their results.
const [first, second] = "the-first the-second".split(" ");
const sum = (a, b) => a + b;
const relay = (...values) => sum(...values);
let [total, hash] = [0, 7n];
for (let i = 1; i <= 2000; i++) {
  const object = { "the-first": "", "the-second": "" };
  object[first] = i;
  total += object[first] + Reflect.get(object, "the-second").length;
  total += Object.hasOwn(object, "the-first") + object.hasOwnProperty("the-second");
  total += Object.defineProperty(object, "third", { value: 1, enumerable: true }).third;
  const bag = Object.create(null);
  bag.name = "";
  delete bag.name;
  total += relay(i, Object.keys(bag).length);
  hash = ((hash * 31n + 5n) % 1000003n) | 1n;
}
console.log(total, hash);

const top = 2n ** 64n - 1n;
console.log(top + 1n, 3n - 5n, 3n - 3n, top * 2n, 2n / 3n, 6n % 3n, top >> 63n, top >> 64n, 5n >> top, 4n & 3n, -7n / 2n);

const layered = Object.create({ inherited: 1, missing: undefined }, { fixed: { value: 2 }, computed: { get: () => 3 } });
for (let round = 0; round < 2; round++) {
  const keys = ["inherited", "missing", "fixed", "computed", "absent"];
  console.log(keys.map((key) => `${layered[key]} ${Object.hasOwn(layered, key)} ${Reflect.get(layered, key)}`).join());
  const descriptor = Object.create({ value: undefined, enumerable: true });
  console.log(Object.defineProperty({ a: 1 }, "a", descriptor), Object.defineProperty({ a: 1 }, "a", { writable: true }));
}

const sealed = Object.seal({ last: "" });
const shrunk = { [first]: "", [second]: "", 0: "" };
console.log(Reflect.deleteProperty(sealed, "last"), delete shrunk[second], delete shrunk["0"], delete shrunk.none, shrunk);

const shared = ["a", "b"];
function meddle(a, b) {
  shared.length = 0;
  return [a, b, arguments.length];
}
console.log(meddle(...shared), relay(...["a", , "c"]));

const table = Object.create({ set guarded(value) { console.log("set", value); } });
for (let i = 0; i < 200; i += 50) Object.assign(table, Object.fromEntries(Array.from({ length: 50 }, (_, j) => [`k${i + j}`, j])));
table[["guarded"][0]] = 1;
console.log(Object.hasOwn(table, "guarded"), table[["toString"][0]] === Object.prototype.toString);
