// modes: baseline
// Whatever would make too long a string or array throws, before it asks for the memory.
const big = "x".repeat(2 ** 20);
let rope = big;
while (rope.length < 2 ** 28) rope += rope;
const endless = () => ({ length: 2 ** 53 - 1 });
const full = () => Object.assign([], { length: 2 ** 32 - 1 });
const attempts = {
  plus: () => rope + rope,
  template: () => `${rope}${rope}${rope}`,
  concat: () => rope.concat(rope, rope),
  padStart: () => "x".padStart(2 ** 30),
  repeat: () => big.repeat(2 ** 10),
  join: () => Array(2 ** 10).fill(big).join(""),
  "join of holes": () => Array(2 ** 11).join(big),
  replaceAll: () => "a".repeat(2 ** 10).replaceAll("a", big),
  replace: () => "a".repeat(2 ** 10).replace(/a/g, big),
  raw: () => String.raw({ raw: Array(2 ** 10).fill(big) }),
  stringify: () => JSON.stringify(Array(2 ** 10).fill(big)),
  push: () => full().push(1, 2),
  "array concat": () => full().concat([1, 2]),
  from: () => Array.from(endless()),
  toSorted: () => Array.prototype.toSorted.call(endless()),
  with: () => Array.prototype.with.call(endless(), 0, 0),
  slice: () => Array.prototype.slice.call(endless()),
  unshift: () => Array.prototype.unshift.call(endless(), 1),
  apply: () => Math.max.apply(null, { length: 2 ** 31 }),
  buffer: () => new ArrayBuffer(2 ** 53),
  "typed array": () => new Float64Array(2 ** 45),
  shift: () => 1n << (2n ** 40n),
  power: () => 3n ** (2n ** 40n),
  asUintN: () => BigInt.asUintN(2 ** 40, -1n),
};
for (const [name, attempt] of Object.entries(attempts)) {
  try {
    attempt();
    console.log(name, "returned");
  } catch (error) {
    console.log(name, error.name);
  }
}
