// An operand keeps the value that it had when it was evaluated.
function run() {
  let a = 1, b = 2;
  console.log(a + (a = 10), a, [b, b++, b], (b += (b = 100)));
  [a, b] = [b, a];
  console.log(a, b);
  let list = [0, 0, 0], i = 0;
  list[i++] = i;
  list[i] = i = 2;
  console.log(list);
  let node = { next: { next: null, id: 2 }, id: 1 }, id;
  ({ next: node, id } = node);
  console.log(node.id, id);
  let kept = "old";
  try { kept = 0 || fail(); } catch { console.log(kept); }
  kept = { inner: kept, ...{} };
  console.log(kept);
  let n = 1;
  console.log(n + class { static { n = 5; } static valueOf() { return n; } });
}
function fail() { throw new Error(); }
run();
