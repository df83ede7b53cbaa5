// Integer arithmetic keeps the sign of zero wherever it can be seen.
export {};
const values = [-4, -1, 0, 1, 4];
const box = { product: 0, rest: 0 };
for (const a of values) {
  const row: unknown[] = [];
  for (const b of values) {
    box.product = a * b;
    box.rest = b === 0 ? 0 : a % b;
    row.push(box.product, box.rest, a * b + a * b, a * b - 0, a * b * 3, -(a * b), 0 - a * b, a * b - b * a, 1 / (a * b), (a * b) | 0);
  }
  console.log(row.map((n) => (Object.is(n, -0) ? "-0" : n)).join(" "));
}
for (const n of [-1.5, -0.5, -0.2, 0, 0.2, 2.5]) console.log(Math.round(n), Math.ceil(n), Math.trunc(n), Math.floor(n), Math.abs(-0), Math.max(n, -0));
