// Operations on values that evidence cannot follow: site caches, operators on Smis, and `arguments`.
const hide = (value) => JSON.parse("[]").concat([value])[0];
const repeat = (work) => {
  let last;
  for (let i = 0; i < 300; i++) last = work(i);
  return last;
};

// A cached method, a cached absence and a cached addition all end when the prototype changes.
function Base() {}
Base.prototype.name = function () { return "first"; };
const instance = hide(new Base());
const log = [];
repeat((i) => {
  if (i === 100) Base.prototype.name = () => "second";
  if (i === 150) Base.prototype.missing = "found";
  if (i === 200) Object.defineProperty(Base.prototype, "added", { set(v) { log.push(v); } });
  if (i === 250) Object.setPrototypeOf(instance, { name: () => "third" });
  const fresh = hide(new Base());
  fresh.added = i;
  if (i % 50 === 0) console.log(i, instance.name(), instance.missing, Object.keys(fresh), log.length);
});

// `new` and `instanceof` notice another prototype, and another `Symbol.hasInstance`.
function Point(x) { this.x = x; }
const before = new Point(0);
repeat((i) => {
  const Hidden = hide(Point);
  if (i === 100) Point.prototype = { kind: "replaced" };
  if (i === 200) Object.defineProperty(Point, Symbol.hasInstance, { value: (v) => v === 1 });
  const point = new Hidden(i === 150 ? "text" : i);
  if (i % 50 === 0) console.log(point.x, point.kind, point instanceof Hidden, before instanceof Hidden, 1 instanceof Hidden);
});

// A global that is replaced or deleted.
globalThis.tool = { version: 1 };
repeat((i) => {
  if (i === 100) globalThis.tool = { version: 2 };
  if (i === 200) delete globalThis.tool;
  if (i % 100 === 50) console.log(typeof tool === "undefined" ? "gone" : tool.version);
});

// Functions of all kinds share a shape, but not a prototype.
for (const fn of [function () {}, function* () {}, async () => {}, () => {}]) {
  console.log(repeat(() => hide(fn).constructor.name), repeat(() => typeof hide(fn).call));
}

const operands = [0, -0, 1, -1, 2147483647, -2147483648, 2 ** 53, 0.5, NaN, "7", null, undefined, true, [2]];
for (const a of operands) {
  const x = hide(a);
  console.log(repeat(() => {
    let y = x;
    return [x + 1, x - 1, x * 3, x * 0, -x, x % 2, ++y, y--, x < 1, x >= 0, x == 0, x === 0, x === 1, x === x, x | 0, x >>> 0];
  }).map((v) => (Object.is(v, -0) ? "-0" : String(v))).join(" "));
  console.log(operands.map((b) => repeat(() => `${x + hide(b)},${x % hide(b)},${x <= hide(b)},${x === hide(b)}`)).join(" "));
}
console.log(["abc", "", "π"].flatMap((s) => [0, 2, -1, 3, 0.5, "1", undefined].map((i) => repeat(() => hide(s).charCodeAt(hide(i))))).join());

function optional(a) { return arguments.length > 1 && arguments[1] !== undefined ? arguments[1] : a; }
function read(key) { return arguments[key]; }
function aliased(a) { a = "changed"; return arguments[0]; }
function forward() { "use strict"; return this.apply(null, arguments); }
function forwardTwice() { "use strict"; this.apply(null, arguments); return arguments[0]; }
console.log(repeat(() => [optional(1), optional(1, 2), optional(1, undefined), aliased("given")]));
console.log(repeat(() => [read(0), read(1, "b"), read(5), read("length"), read("push"), read("callee") === read]));
console.log(repeat(() => forward.call(Math.max, 1, 5, 3)));
const impostor = { apply(_, list) { list[0] = "written"; return [Array.isArray(list), String(list)]; } };
console.log(repeat(() => [forward.call(impostor, 1), forwardTwice.call(impostor, 1)]));
Array.prototype[5] = "inherited by arrays alone";
console.log(repeat(() => read(5)));
delete Array.prototype[5];

// Keys that other functions add during construction.
function Parent(a) { this.a = a; this.b = 0.5; }
function Child(a) { Parent.call(this, a); if (a % 2) this.odd = true; this.c = a; }
Child.prototype = Object.create(Parent.prototype);
console.log(repeat((i) => JSON.stringify([new Child(i), new Child(i + 1)])));
console.log(repeat(() => { try { return hide({ call: Function.prototype.call }).call(null); } catch (error) { return error.name; } }));
