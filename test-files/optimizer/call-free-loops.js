// A loop that seldom calls anything reads its properties once, and sees each change that one of its calls makes.
const hide = (value) => new Map([[0, value]]).get(JSON.parse("0")) ?? JSON.parse("null");
const unknown = (text) => JSON.parse(text);
const numbers = unknown(JSON.stringify(Array.from({ length: 40 }, (_, index) => index)));

function total(items, options, interrupt, at) {
  let sum = 0;
  for (let index = 0; index < items.length; index++) {
    if (index === at) interrupt(options, items);
    if (options.limits === undefined) continue;
    sum += items[index] * options.limits.factor + (options.extra ?? 0);
  }
  return sum;
}
const interruptions = {
  nothing() {},
  assign: (options) => (options.limits.factor = 5),
  replace: (options) => (options.limits = { other: 1, factor: 0.5 }),
  add: (options) => (options.extra = 100),
  remove: (options) => delete options.limits,
  inherit: (options) => Object.setPrototypeOf(options, { extra: 7 }),
  getter(options) {
    let calls = 0;
    Object.defineProperty(options.limits, "factor", { get: () => calls++ });
  },
  text: (options) => (options.extra = "!"),
  shorten: (_, items) => (items.length = 25),
  widen: (_, items) => (items[30] = 0.25),
  fail: (options) => (options.limits = null),
};
for (const [name, interrupt] of Object.entries(interruptions)) {
  const results = [0, 1, 2, 20, 39].map((at) => {
    try {
      return total(numbers.slice(), unknown('{"limits":{"factor":2}}'), interrupt, at);
    } catch (error) {
      return error.message;
    }
  });
  console.log(name, ...results);
}

// The loop itself writes the property, through an object that it knows and one that it does not.
class Counter {
  count = 0;
}
function aliased(known, other, times) {
  let sum = 0;
  for (let index = 0; index < times; index++) {
    sum += other.count;
    known.count = index;
  }
  return sum;
}
for (let round = 0; round < 3; round++) {
  const counter = new Counter();
  console.log(aliased(counter, hide(counter), 50), aliased(counter, unknown('{"count":3}'), 50));
}

// What the loop has made or loaded before a call is still right after it, and after the loop.
function mixed(bytes, items, report) {
  let last;
  for (let index = 0; index < items.length; index++) {
    const point = { x: bytes[index & 7], y: items[index] };
    if (point.y % 13 === 12) report(point);
    bytes[index & 7] += point.y;
    if (point.y === 37) return [last, point];
    last = point.x;
  }
}
for (let round = 0; round < 2; round++) console.log(mixed(new Uint8Array(8), numbers, hide(console.log)));
