// A guard that fails halfway through inlined constructors leaves an object with the fields so far.
// stats default: guard_exits >= 1
export {};
class Base {
  first: number; doubled: number;
  constructor(n: number) { this.first = n; this.doubled = n + n + n; }
}
class Derived extends Base {
  label = "d";
  again: number;
  constructor(n: number) { super(n); this.again = this.doubled + this.doubled; }
}
class Forwarding extends Derived {}
const spread = (from: { a: number; b: number }, n: number) => ({ ...from, c: n + n + n, a: 0 });
for (const n of [1, 2 ** 51 + 1, 2 ** 52 - 1, 2]) console.log(new Derived(n), new Forwarding(n), spread({ a: 1, b: 2 }, n));
