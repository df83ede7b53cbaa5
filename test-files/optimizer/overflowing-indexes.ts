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

// A sum is expected to stay an integer, where a constant of this size would not be.
let half = 1;
for (let bit = 0; bit < 52; bit++) half += half;
const LIMIT = half + (half - 1);

let last;
for (let index = 0; index < 200; index++) last = [scaled(index % 7, index % 5, index % 3), cancelled(index % 9, 0)];
console.log(last);
console.log(scaled(LIMIT, 2, 0), scaled(LIMIT, LIMIT, 1), scaled(-1 - LIMIT, -3, 2), scaled(LIMIT, 2, 7), reads);
console.log(scaled(LIMIT, 3 - LIMIT, 1), scaled(half, 1, 1), scaled(2, 2, 9), reads);
console.log(cancelled(half - 1, LIMIT), cancelled(half + 1, LIMIT));
