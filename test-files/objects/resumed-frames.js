// A generator's frame is old by the time it stores new objects, and collections happen while it runs.
function* inner(n) {
  for (let kept = [{ n }]; ; ) {
    for (let i = 0; i < 40; i++) kept = [{ n: kept[0].n + 1 }, new Array(50).fill(i)];
    yield kept[0].n;
  }
}
function* outer() {
  const source = inner(0);
  for (let before = { sum: 0 }; ; ) {
    before = { sum: before.sum + 1 };
    before = { sum: source.next().value + before.sum };
    yield before.sum;
  }
}
let last;
for (let i = 0, sums = outer(); i < 500; i++) last = sums.next().value;
console.log(last);
