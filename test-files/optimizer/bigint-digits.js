// stats: large_bigint_operations <= 0
// Sums, products and quotients of a few digits are worked out in place.
const DIGITS = [0n, 1n, 2n, 0x7fffffffffffffffn, 0x8000000000000000n, 0xfffffffffffffffen, 0xffffffffffffffffn, 0x123456789abcdef1n];
let seed = 7;
function random(bound) {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return (seed >>> 8) % bound;
}

function number(length) {
  let value = DIGITS[1 + random(7)];
  while (--length > 0) value = value * 0x10000000000000000n + DIGITS[random(8)];
  return value;
}

const PRIME = 0x1fffffffffffffffffffffffffffffffffffen;
for (let length = 1; length < 8; length++) {
  let hash = 0n;
  for (let round = 0; round < 300; round++) {
    const [x, y] = [number(length), number(length === 1 ? 1 : 2 + random(4))];
    const [a, b] = [random(2) ? x : -x, random(2) ? y : -y];
    for (const result of [a + b, a - b, a * b, a / b, a % b, a - a, x & y, x >> BigInt(random(100))]) hash = (hash * 31n + result) % PRIME;
  }
  console.log(length, hash);
}
