// A bounds check that is moved out of its loop fails no earlier than the program can tell.
export {};
function addInto(target: number[], source: number[], from: number, to: number, shift: number) {
  for (let i = from; i < to; i++) target[i] += source[i + shift];
  return target;
}
function upTo(limit: number) { let n = 0; for (let i = -2; i <= limit; i++) if (++n > 20) break; return n; }
function below(limit: number) { let n = 0; for (let i = -2; i < limit; i++) if (++n > 20) break; return n; }
for (const [from, to, shift] of [[0, 4, 0], [0, 4, 1], [0, 4, -1], [2, 2, 9], [3, 1, 9], [0, 6, 0], [-1, 2, 1]]) {
  console.log(addInto(new Array<number>(4).fill(1), [10, 20, 30, 40], from, to, shift));
}
for (const limit of [2.5, 2, -2, -2.5, -0, NaN, Infinity, -Infinity, 1e300]) console.log(limit, upTo(limit), below(limit));
