// Members of a union are told apart by shape, until a tag is overwritten.
export {};
type Expr = { kind: "num"; value: number } | { kind: "neg"; of: Expr } | { kind: "abs"; of: Expr } | { kind: "add"; left: Expr; right: Expr };
function run(e: Expr): number {
  switch (e.kind) {
    case "num": return e.value;
    case "neg": return -run(e.of);
    case "abs": return Math.abs(run(e.of));
    case "add": return run(e.left) + run(e.right);
  }
}
const minus: Expr = { kind: "neg", of: { kind: "num", value: 3 } };
const sum: Expr = { kind: "add", left: minus, right: { kind: "abs", of: minus } };
const Limits = { low: 1, high: 9 };
const change = (o: any, key: string, value: unknown) => Reflect.set(o, key, value);
for (const step of [() => {}, () => change(minus, "kind", "abs"), () => change(Limits, "high", 2), () => change(minus, "kind", "other")]) {
  step();
  console.log(run(sum), Limits.high - Limits.low);
}
