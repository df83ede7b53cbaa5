// Optimised generators keep their registers across suspensions, exits and exceptions.
export {};
function* doubling(n: number) { for (let i = 0; i < 5; i++) { if (i % 2) yield n; n += n; } return n; }
function* guarded() {
  for (let i = 0; i < 3; i++) { try { const sent: unknown = yield { i }; console.log("sent", sent); } catch (e) { console.log("caught", e); } finally { console.log("end", i); } }
}
for (const start of [1, 2 ** 50 + 1]) console.log([...doubling(start)]);
const g = guarded();
console.log(g.next(), g.next(1), g.throw("x"), g.return(undefined as any), g.next());
async function total(values: number[]) { let sum = 0; for (const v of values) sum += await v; return sum; }
for (const values of [[1, 2], [2 ** 52, 2 ** 52, 1]]) console.log(await total(values));
