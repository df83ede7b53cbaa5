// The errors that programs meet most often have V8's wording.
const id = (x) => x;
class Secret { #x = 1; #m() {} static read(o) { return o.#x; } static call(o) { o.#m(); } }
const cases = [
  () => id(undefined).x, () => (id(null).x = 1), () => id(null)[0], () => id({}).missing(), () => new (id(() => {}))(),
  () => (Object.freeze({ a: 1 }).a = 2), () => (Object.freeze({}).b = 2), () => Object.freeze([1]).push(2),
  () => (Object.freeze([1])[0] = 2), () => Object.freeze([1]).pop(), () => delete Object.seal({ a: 1 }).a,
  () => ({ get a() { return 1; } }).a = 1, () => (id("text").x = 1), () => Object.defineProperty(1, "a", {}),
  () => Object.defineProperty(Object.freeze({ a: 1 }), "a", { value: 2 }), () => Object.create(1),
  () => Object.keys(null), () => [].reduce((a) => a), () => [1].map(3), () => [1].map("s"), () => [1].map(), () => [1].map({}),
  () => [1].map(null), () => [2, 1].sort(1), () => new Array(-1), () => ([].length = 1.5), () => [].with(1, 1),
  () => Array.from(null), () => Array.prototype.map.call(null), () => Array.prototype.push.call(undefined),
  () => new Map([1]), () => new Set(5), () => new Set({}), () => Map(), () => Map.prototype.get.call({}),
  () => `${id(Symbol())}`, () => id(1n) + 1, () => id(1n) / 0n, () => `${Object.create(null)}`, () => "a" in id("b"),
  () => ({}) instanceof id(1), () => ({}) instanceof id({}), () => Secret.read({}), () => Secret.call({}), () => Secret(),
  () => class extends id(1) {}, () => new Promise(1), () => new Proxy(1, {}), () => Reflect.ownKeys(1), () => new Symbol(),
  () => id.apply(null, 1), () => { const a = {}; Object.setPrototypeOf(a, a); }, () => Object.fromEntries(),
  () => { function* g() { it.next(); } const it = g(); it.next(); }, () => setTimeout(1),
];
for (const run of cases) {
  try {
    console.log("no error", run());
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}
