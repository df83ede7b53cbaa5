// What the interpreter remembers at a site must follow every change, and its handlers must cover the right code.
const show = (...values) => console.log(...values);
const attempt = (run) => { try { return run(); } catch (error) { return `${error.name}: ${error.message}`; } };

const read = new Function("o", "return o.x");
const write = new Function("o", "v", "'use strict'; o.x = v; return o");
const parent = { x() {} };
const child = Object.create(parent);
for (let round = 0; round < 3; round++) show(typeof read(child), read({ y: 0, x: round }), read("text"), read(1));
parent.x = "replaced";
show(read(child));
Object.defineProperty(parent, "x", { get: () => "getter", set(value) { show("setter", value); } });
show(read(child), write(child, 1), write({}, 2), write({}, 3));
show(attempt(() => write(Object.freeze({ x: 0 }), 4)), attempt(() => read(null)));

// Shapes die here, and later ones take their ids.
let wrong = 0;
for (let round = 0; round < 300; round++) {
  const object = {};
  for (let index = 0; index <= round % 3; index++) object[`key${round}.${index}`] = -1;
  if (read(write(object, round)) !== round) wrong++;
}
show(wrong);

const readGlobal = new Function("return typeof shared === 'undefined' ? 'missing' : shared");
show(readGlobal());
for (const value of [{ a: 1 }, { b: 2 }, 3]) {
  globalThis.shared = value;
  show(readGlobal(), readGlobal());
}
delete globalThis.shared;
show(readGlobal());

const operate = new Function("a", "b", `
  const less = a < b;
  let path = less ? "<" : "";
  if (a <= b) path += "l";
  if (a > b) path += ">";
  if (a >= b) path += "g";
  if (a == b) path += "=";
  if (a !== b) path += "!";
  return [less, path, a + b, a - b, a * b, a % b, a & b, a | b, !a, a++, --b, a];
`);
for (const pair of [[1, 2], [2147483647, -2147483648], [0, -1], [NaN, 1], ["2", 2], [3n, 2n]]) show(operate(...pair).join(), 1 / Number(operate(...pair)[4]));

const guarded = new Function("fail", `
  const log = [];
  for (let step = 0; step < 4; step++) {
    try {
      try { if (fail < step) continue; } finally { log.push("finally"); }
      try {} finally {}
      if (step === 1) early;
      let early;
    } catch (error) { log.push(error.message); }
  }
  return log;
`);
show(guarded(2));
let comparisons = 0;
show(guarded({ valueOf() { throw new Error(`comparison ${comparisons++}`); } }));

const wide = new Function("f", "return [f(1, 2, 3, 4, 5, 6, 7, 8, 9, 'ten'), { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 'nine' }, new Date(0), {}]");
show(wide((...values) => values.join("")));
const steps = (0, eval)("(function* () { for (const [a, b = 5] of [[1], [2, 3]]) try { yield a + b; } catch (e) { yield e; } })")();
show(steps.next(), steps.throw("thrown"), steps.next(), steps.next());
