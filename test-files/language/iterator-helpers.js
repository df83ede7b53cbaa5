// Iterator helpers are lazy, and disposable stacks unwind in reverse.
function* naturals() { try { for (let n = 1; ; n++) yield n; } finally { console.log("closed"); } }
console.log(naturals().filter((n) => n % 2).map((n, i) => n * i).drop(1).flatMap((n) => [n, -n]).take(3).toArray());
console.log(Iterator.concat([1, 2], new Set([3])).reduce((a, b) => a + b), naturals().find((n) => n > 2));
try {
  using stack = new DisposableStack();
  stack.defer(() => { throw "first"; });
  stack.adopt("second", (value) => { throw value; });
} catch (error) { console.log(error.name, error.error, error.suppressed); }
