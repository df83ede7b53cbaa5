// The methods of `console`, and objects that have a form of their own.
console.group("outer"); console.log({ a: "line\nbreak" }, "x\ny"); console.groupEnd();
console.count(); console.count(); console.countReset(); console.count("other");
console.table([{ a: 1, b: "two" }, { a: [1, 2, 3, 4], c: { d: 1 } }, 5]);
console.table(new Map([["k", 1]])); console.table({ row: { a: 1, b: 2 } }, ["b"]);
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: null }); console.dir([1, "a", null], { colors: true });
console.log(new Proxy({ a: 1 }, {}), new Map([[1, 2]]).entries(), new Set([1]).values(), [][Symbol.iterator]());
console.log(Promise.resolve(4), new Promise(() => {}), (function* () {})(), Object(1n), Object(Symbol("s")), new Boolean(true));
console.log((function () { return arguments; })(1, 2), class A extends Map {}, Object.create(Object.create(null)));
class Stack extends Array {}
class Tagged { get [Symbol.toStringTag]() { return "Label"; } }
class Custom { [Symbol.for("nodejs.util.inspect.custom")](depth) { return `custom ${depth}`; } }
console.log(Stack.of(1, 2), new Tagged(), [new Custom()], Object.assign(() => {}, { a: 1 }), { ["__proto__"]: 1, "a-b": "'\"" });
console.log({ a: { b: { c: new Map([[1, 2]]), d: Object.create(null, { x: { value: 1, enumerable: true } }), e: Stack.of(1) } } });
const error = new RangeError("bad", { cause: 1 });
error.stack = "RangeError: bad"; error.code = "E";
console.log(error, ["a".repeat(70) + "\n" + "b".repeat(30), "\ud800\x00"]);
console.log("%s|%s|%s|%d|%o|%c|%x", { a: { b: 1 } }, -0, 5n, "0x10", [1], "css", "rest");
