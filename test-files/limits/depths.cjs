// Ways to go `n` levels deep, through the program's code or through the runtime alone.
const assert = require("node:assert");
const util = require("node:util");

function nest(n, wrap, value = 0) {
  while (n-- > 0) value = wrap(value);
  return value;
}
const arrays = (n) => nest(n, (inner) => [inner]);
const objects = (n) => nest(n, (inner) => ({ inner }));
const proxies = (n, target) => nest(n, (inner) => new Proxy(inner, {}), target);
const bound = (n, target) => nest(n, (f) => Object.defineProperty(f.bind(null), "name", { value: "" }), target);
const brackets = (n, open, middle, close) => open.repeat(n) + middle + close.repeat(n);

/** Recurses by way of `step`, which calls its argument. */
const through = (step) => (n) => {
  const again = () => (n-- > 0 ? (step(again), 1) : 0);
  again();
};

module.exports = {
  call: through((f) => f()),
  apply: through((f) => f.apply(null, [1, 2])),
  construct: through((f) => new (class { field = f(); })()),
  getter: through((f) => ({ get x() { return f(); } }).x),
  valueOf: through((f) => ({ valueOf: f }) * 2),
  map: through((f) => [1].map(f)),
  sort: through((f) => [2, 1].sort(f)),
  "typed sort": through((f) => new Int8Array(2).sort(f)),
  replace: through((f) => "a".replace(/a/, f)),
  trap: through((f) => new Proxy({}, { get: f }).x),
  generator: through((f) => [...(function* () { yield f(); })()]),
  toJSON: through((f) => JSON.stringify({ toJSON: f })),
  reviver: through((f) => JSON.parse("1", f)),
  "inspect.custom": through((f) => util.inspect({ [util.inspect.custom]: f })),
  "direct eval": through((f) => eval("f()")),
  "interpreted function": (n) => new Function("n", "const f = (n) => n > 0 ? f(n - 1) + 1 : 0; f(n)")(n),

  "JSON.parse": (n) => JSON.parse(brackets(n, "[", "", "]")),
  "JSON.parse with a reviver": (n) => JSON.parse(brackets(n, '{"a":', "1", "}"), (_, value) => value),
  "JSON.stringify": (n) => JSON.stringify(objects(n)),
  "JSON.stringify with a replacer": (n) => JSON.stringify(arrays(n), (_, value) => value),
  join: (n) => String(arrays(n)),
  toLocaleString: (n) => nest(n, (inner) => [inner], "").toLocaleString(),
  flat: (n) => arrays(n).flat(Infinity),
  structuredClone: (n) => structuredClone(objects(n)),
  "structuredClone of maps": (n) => structuredClone(nest(n, (inner) => new Map([[0, inner]]))),
  deepStrictEqual: (n) => assert.deepStrictEqual(objects(n), objects(n)),
  inspect: (n) => util.inspect(arrays(n), { depth: null, compact: true, breakLength: Infinity }),
  "inspect of proxies": (n) => util.inspect(proxies(n, {})),
  "inspect of prototypes": (n) => util.inspect(nest(n, Object.create, null)),
  "proxy get": (n) => proxies(n, {}).x,
  "proxy set": (n) => (proxies(n, {}).x = 1),
  "proxy has": (n) => "x" in proxies(n, {}),
  "proxy delete": (n) => delete proxies(n, {}).x,
  "proxy keys": (n) => Object.keys(proxies(n, {})),
  "proxy prototype": (n) => Object.getPrototypeOf(proxies(n, {})),
  "proxy freeze": (n) => Object.freeze(proxies(n, {})),
  "proxy call": (n) => proxies(n, () => 1)(),
  "proxy construct": (n) => new (proxies(n, class {}))(),
  "proxy isArray": (n) => Array.isArray(proxies(n, [])),
  "proxy handler": (n) => nest(n, (handler) => new Proxy({}, handler), {}).x,
  "bound call": (n) => bound(n, () => 1)(),
  "bound construct": (n) => new (bound(n, class {}))(),
  "bound instanceof": (n) => ({}) instanceof bound(n, class {}),
  "call of call": (n) => Function.prototype.call.apply(Function.prototype.call, Array(n).fill(Function.prototype.call).concat(() => 1)),
  "derived classes": (n) => new (nest(n, (base) => class extends base {}, Object))(),
  "iterator helpers": (n) => nest(n, (inner) => inner.drop(0), [1].values()).next(),
  "iterator return": (n) => nest(n, (inner) => inner.map(Number), [1].values()).return(),
  "yield*": (n) => nest(n, (inner) => (function* () { yield* inner; })(), [1]).next(),
  "disposable stacks": (n) => nest(n, (inner) => { const stack = new DisposableStack(); stack.use(inner); return stack; }, null)?.dispose(),
  "regexp groups": (n) => new RegExp(brackets(n, "(?:", "a", "b?)")).test("a"),
  "regexp lookaheads": (n) => new RegExp(brackets(n, "(?=", "a", ")")).test("a"),
  "regexp classes": (n) => new RegExp(brackets(n, "[", "a", "]"), "v").test("a"),
  "eval of parentheses": (n) => (0, eval)(brackets(n, "(", "1", ")")),
  "eval of arrays": (n) => (0, eval)(brackets(n, "[", "1", "]")),
  "eval of blocks": (n) => (0, eval)(brackets(n, "{", "1", "}")),
  "eval of arrows": (n) => (0, eval)(brackets(n, "a=>", "1", "")),
  "eval of members": (n) => (0, eval)(brackets(n, "", "Object", ".constructor")),
};
