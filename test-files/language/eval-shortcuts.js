// The interpreter has shorter ways for tests of type, comparisons with constants, and literals.
const values = [undefined, null, true, 0, -0, NaN, 1.5, 1n, "", "number", Symbol.iterator, {}, Math.abs];
const tests = [
  ...["undefined", "object", "boolean", "number", "bigint", "string", "symbol", "function", "other"].flatMap((name) => [
    `if (typeof x == "${name}") return 1; return 0;`,
    `return typeof x !== "${name}" ? 0 : 1;`,
    `let type, is; if ((is = (type = typeof x) === "${name}")) return type[0] + is; return +is;`,
  ]),
  ...["undefined", "null", "true", "0", "1n", '"number"'].flatMap((constant) => [
    `return +(x === ${constant});`,
    `if (x == ${constant}) return 1; return 0;`,
    `typeof x; return +(x === ${constant});`,
  ]),
];
for (const text of tests) console.log(values.map(new Function("x", text)).join(""), text);

const build = new Function("x", "x = { left: x, right: x, left: [x], __proto__x: 1 }; return x;");
for (const value of [1, 0.5, "text", build(null)]) console.log(build(value));
