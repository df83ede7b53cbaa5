// stats default: guard_exits >= 3
// An index that passes 2^53 on its way is rounded as a float, also where the bounds check is the only check.

const items = Int32Array.from({ length: 64 }, (_, index) => index + 100);
const weights = [1, 2, 3];
let reads = 0;

function scaled(row: number, column: number, tap: number) {
  reads++;
  const at = (row + column) * 4 + 1;
  const weight = weights[tap];
  return [weight, items[at], at];
}

function cancelled(row: number, column: number) {
  return items[row * 3 - column];
}

const LIMIT = 9007199254740991;
let last;
for (let index = 0; index < 200; index++) last = [scaled(index % 7, index % 5, index % 3), cancelled(index % 9, 0)];
console.log(last);
for (const [row, column, tap] of [[LIMIT, 2, 0], [LIMIT, LIMIT, 1], [-LIMIT, -4, 2], [LIMIT, 2, 7], [LIMIT, 3 - LIMIT, 1], [2, 2, 9]]) {
  console.log(scaled(row, column, tap), reads);
}
for (const row of [3002399751580330, 3002399751580331, 3002399751580333]) console.log(cancelled(row, LIMIT));
