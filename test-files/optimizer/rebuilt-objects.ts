// An exit rebuilds the objects, arrays, closures and bindings whose allocation was removed.
// stats default: guard_exits >= 4
export {};
class Vec {
  x: number; y: number;
  constructor(x: number, y: number) { this.x = x; this.y = y; }
  plus(o: Vec) { return new Vec(this.x + o.x, this.y + o.y); }
}
const grow = (n: number) => n + n;
function carried(steps: number, start: number) {
  let p = new Vec(0, 0), big = start;
  for (let i = 0; i < steps; i++) {
    const q = p.plus(new Vec(1, 2));
    big = grow(big);
    p = q;
  }
  return [p, big];
}
function mutated(start: number) {
  const counter = { hits: 0, last: 0 };
  const same = counter;
  let big = start;
  for (let i = 0; i < 8; i++) { counter.hits++; big = grow(big); counter.last = i; }
  same.hits += 100;
  return counter.hits + ":" + counter.last + ":" + big;
}
function closures(start: number) {
  let total = 0, big = start;
  const add = (n: number) => { total += n; big = grow(big); };
  for (let i = 0; i < 8; i++) add(i);
  return total + ":" + big;
}
function tuple(start: number) {
  const pair = [1, 2];
  const big = grow(grow(start));
  const [a, b] = pair;
  return a + ":" + b + ":" + big;
}
for (const start of [1, 3, 2 ** 51 + 1, 5]) console.log(carried(8, start), mutated(start), closures(start), tuple(start));
