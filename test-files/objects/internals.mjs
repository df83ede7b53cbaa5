// Shapes as `ingot:internals` shows them.
import { collect, debugPrint, haveSameShape, isSmi, verifyHeap } from "ingot:internals";

class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}
const cold = new Point(0.5, 1.5);
let hot;
for (let i = 0; i < 1000; i++) hot = new Point(i + 0.5, 1.5);
console.log(haveSameShape(cold, hot), haveSameShape(cold, { x: 0.5, y: 1.5 }));
console.log(isSmi(1), isSmi(1.5), isSmi(2 ** 31), isSmi("1"));
collect();
console.log(verifyHeap(), debugPrint(hot) === hot, "homeObject" in Symbol);

// The objects of a prototype learn from the first how many slots they need.
const parent = {};
const [first, second, third] = [1, 2, 3].map((n) => Object.assign(Object.create(parent), { a: n, b: n, c: n, d: n, e: n }));
console.log(haveSameShape(first, second), haveSameShape(second, third));

// A small literal that loses a property is no dictionary, whose shapes do not tell their keys.
const [withoutA, withoutB] = ["a", "b"].map((key) => {
  const object = { a: 1.5, b: parent, c: 3 };
  delete object[key];
  return object;
});
console.log(haveSameShape(withoutA, withoutB), JSON.stringify([withoutA, withoutB]));
