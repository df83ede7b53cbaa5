// Code that looks past the end on purpose stays optimised.
// stats default: guard_exits == 0
export {};
const grid = [[1, 0, 1], [0, 1, 0], [1, 1, 0]], memo: number[] = [], bytes = new Uint8Array([1, 2]);
function neighbours(x: number, y: number) {
  let n = 0;
  for (let dy = -1; dy <= 1; dy++) for (let dx = -1; dx <= 1; dx++) if (grid[y + dy]?.[x + dx] === 1) n++;
  return n;
}
function fib(n: number): number { return n < 2 ? n : (memo[n] ??= fib(n - 1) + fib(n - 2)); }
function digits(text: string) { let i = 0; while (text.charCodeAt(i) >= 48 && text.charCodeAt(i) <= 57) i++; return i; }
function letters(text: string) { let i = 0; while (text[i] >= "a" && text[i] <= "z") i++; return i; }
function drain(stack: number[]) { let sum = 0; for (let top = stack.pop(); top !== undefined; top = stack.pop()) sum += top; return sum; }
const counts = new Map<number, number>();
const plusOne = (n = 0) => n + 1;
for (let i = 0; i < 9; i++) counts.set(i % 4, plusOne(counts.get(i % 4)));
for (const [key, count] of counts) console.log(key, count / 2, Number.MAX_SAFE_INTEGER + count);
for (let i = 0; i < 4; i++) {
  const [first = -1, second = -2] = [5, 6].slice(i);
  console.log(neighbours(i % 3, 2 - (i % 3)), fib(10 * i), digits("123".slice(i)), letters("abc".slice(i)), drain([i, 2]), bytes[i] ?? "none", first, second);
}
