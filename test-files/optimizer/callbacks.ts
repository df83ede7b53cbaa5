// Inlined callbacks of array methods see holes, changes and exceptions as the builtins' do.
export {};
function all(a: number[]) {
  const visited: number[] = [];
  a.forEach((n, i) => visited.push(i));
  let folded: unknown;
  try { folded = a.reduce((x, y) => x + y); } catch (e) { folded = (e as Error).message; }
  return [visited, a.map((n) => n * 2), a.filter((n) => n > 1), a.some((n) => n > 2), a.every((n) => n > 0), a.find((n) => n > 1), a.findIndex((n) => n === undefined), a.reduce((x, y) => x + y, 0.5), folded];
}
for (const a of [[1, 2, 3], [], [1, , 3] as number[], new Array<number>(2), [1.5]]) console.log(JSON.stringify(all(a)));
for (let round = 0; round < 2; round++) {
  const a = [1, 2, 3, 4];
  console.log(a.map((n) => { a.pop(); return n; }), a.filter((n) => a.push(n) < 4), a);
  try { a.forEach((n) => { if (n === 2) throw new Error("stop at " + n); }); } catch (e) { console.log((e as Error).message); }
  console.log(a.map(function (this: any, n) { return this.by * n; }, { by: 3 }));
}
