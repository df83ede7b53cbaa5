// The cases in which a shortcut for `arguments`, dictionaries or short numerals must give way.
"use strict";
const attempt = (run) => { try { return run(); } catch (error) { return `${error.name}: ${error.message}`; } };
const list = (...values) => values;
const slice = Array.prototype.slice;

function strict() { return arguments; }
const mapped = new Function("a", "a = 'assigned'; return arguments");
const changes = [
  () => {},
  (args) => delete args[0],
  (args) => delete args[1],
  (args) => (args[0] = "stored"),
  (args) => (args.length = 2),
  (args) => (args.length = 4),
  (args) => (args.length = -1),
  (args) => Object.defineProperty(args, "length", { get: () => 1 }),
  (args) => Object.defineProperty(args, 1, { get: () => "getter" }),
  (args) => delete Object.setPrototypeOf(args, { 1: "inherited" })[1],
];
for (const make of [strict, mapped]) {
  for (const change of changes) {
    const args = make(1, "b", 2.5);
    change(args);
    console.log(slice.call(args), slice.call(args, 1), list.apply(null, args), list.apply(null, args), Reflect.apply(list, null, args));
  }
}
console.log(list.apply(null, [1, , 3]), list.apply(null, strict(..."abcdefghij")).join(""), list.apply(null, /(b)(c)?/.exec("ab")));
console.log(attempt(() => strict().callee).slice(0, 9), Object.isFrozen(Object.freeze(strict(1))), Object.isFrozen(strict(1)));

const parent = Object.defineProperties({ plain: "inherited" }, {
  fixed: { value: "fixed" },
  accessor: { get() { return this.k1; }, set(value) { this.k1 = value; } },
});
for (const prototype of [parent, new Proxy(parent, {}), null]) {
  const table = Object.create(prototype);
  for (const key of ["k0", "k1", "k2", Symbol("s")]) table[key] = 0;
  delete table.k0;
  Object.defineProperty(table, "hidden", { value: "hidden" });
  for (const key of ["plain", "fixed", "accessor", "hidden", "new", "__proto__", "7"]) {
    const state = () => [typeof table[key], key in table, Object.hasOwn(table, key)].join();
    console.log(key, state(), attempt(() => (table[key] = key)).slice(0, 9), state(), Object.keys(table).join(), Reflect.deleteProperty(table, key));
  }
  Object.preventExtensions(table);
  console.log(["k1", "late"].map((key) => attempt(() => (table[key] = key)).slice(0, 9)));
}

const match = /(a)(x)?/.exec("a");
console.log([0, 1, 2, 3].map((index) => match[index]));
console.log(["", "0", "007", "999999999", "4294967296", "1 ", "-0", "1a", "0x1"].map(Number));
console.log([0, -1, -2147483648, 2 ** 31, -0, 0.5].map((number) => `<${number}>`).join(""));
console.log([[], Object.create([]), new Proxy([], {}), Object.create(new Proxy([], {})), {}].map((value) => value instanceof Array));
