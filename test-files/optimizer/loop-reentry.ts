// After an exit, a long loop goes back to its optimised body; one that keeps failing is tried only now and then.
// stats default: guard_exits >= 5
// stats default: guard_exits <= 1000
export {};
function rarely() {
  let count = 0;
  for (let i = 0; i < 5000; i++) { const n = i % 1000 === 999 ? 2 ** 51 : 1; if (n + n + n + n + n > 5) count++; }
  return count;
}
function always() {
  let sum = 2 ** 51;
  for (let i = 0; i < 5000; i++) sum += 2 ** 51;
  return sum;
}
console.log(rarely(), always());
