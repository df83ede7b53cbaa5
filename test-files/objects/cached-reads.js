// What the caches of reads and of `instanceof` hold must end when it turns false.
const repeat = (work) => {
  const seen = new Set();
  for (let i = 0; i < 600; i++) seen.add(work(i));
  return [...seen].join(" ");
};

// One site, many shapes: inline, overflowing, raw, inherited, missing, and lengths.
const base = { length() {} };
const wide = {};
for (const key of ["a", "b", "c", "d", "e", "f", "g", "h", "i", "length"]) wide[key] = key;
const bytes = new Uint8Array(7);
const receivers = [{ length: 1.5 }, { x: 0, length: 2 ** 40 }, wide, Object.create(base), {}, "text", [1, 2], bytes];
const lengths = () => repeat((i) => String(receivers[i % receivers.length].length).slice(0, 13));
console.log(lengths());
base.length = "replaced";
Object.prototype.length = "root";
wide.length = "wider";
bytes.buffer.transfer();
console.log(lengths());
delete Object.prototype.length;
Object.defineProperty(Object.getPrototypeOf(Uint8Array.prototype), "length", { get: () => "patched" });
console.log(lengths());

// The statics of a constructor, read so often that the site holds them.
function Tool() {}
new Tool();
Tool.make = () => "first";
const make = () => repeat(() => Tool.make?.());
console.log(make());
Tool.make = () => "second";
console.log(make());
Object.defineProperty(Tool, "make", { get: () => () => "getter", configurable: true });
console.log(make());
delete Tool.make;
console.log(make());
Object.setPrototypeOf(Tool, { make: () => "inherited" });
console.log(make());
console.log(repeat((i) => ((Tool.make = () => i % 3), Tool.make())));

// Two functions that started with one shape.
const [left, right] = ["left", "right"].map((name) => {
  function Side() {}
  new Side();
  return Object.assign(Side, { get: () => name });
});
const read = (side) => side.get();
console.log(repeat(() => read(left)), repeat(() => read(right)), repeat((i) => read(i % 2 ? left : right)));

function Animal() {}
function Dog() {}
Dog.prototype = Object.create(Animal.prototype);
const pets = [new Dog(), new Animal(), {}, "dog", 1, function () {}, new Proxy({}, { getPrototypeOf: () => Animal.prototype })];
const kinds = [Animal, Dog];
const classify = () => repeat((i) => pets.map((pet) => +(pet instanceof kinds[i % 2])).join(""));
console.log(classify());
Object.setPrototypeOf(Dog.prototype, Object.prototype);
console.log(classify());
Object.setPrototypeOf(pets[2], Animal.prototype);
Dog.prototype = Object.prototype;
console.log(classify());
Object.defineProperty(Animal, Symbol.hasInstance, { value: (pet) => typeof pet === "string" });
console.log(classify());

// Keys that the program makes up.
const table = {};
for (let i = 0; i < 20; i++) table["key" + i] = i;
const behindProxy = Object.create(new Proxy({}, { get: (_, key) => "trap " + key }));
console.log(table["key" + 19], table["key" + 20], behindProxy["made" + table.key3], Object.keys(table).join());
console.log(((f) => f["proto" + ["type"][0]].constructor === f)(function () {}));

function tail() {
  "use strict";
  return Array.prototype.slice.call(arguments, 1);
}
function show(method) {
  "use strict";
  return method.call(arguments);
}
console.log(repeat((i) => tail(i, 2, 3).join()), show(Object.prototype.toString), show(String.prototype.slice));
Array.prototype.slice = function () {
  return Array.isArray(this);
};
console.log(tail(1, 2));

// Later objects of a prototype have more slots than the first.
const made = [1, 2, 3].map((n) => Object.assign(Object.create(base), { a: n, b: n, c: n, d: n, e: n, f: n }));
console.log(JSON.stringify(made));
