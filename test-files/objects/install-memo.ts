// stats baseline: memo_installs <= 4
// stats baseline: memo_hits >= 126
// Outlined constructions of a literal and of a class find their shapes in the memo.
class Point {
  x: number;
  y: number;
  constructor(x: number, y: number) {
    this.x = x;
    this.y = y;
  }
}
let sum = 0;
for (let i = 0; i < 64; i++) sum += { v: i + 0.5, w: i }.v + new Point(i, 0.25).y;
console.log(sum);
