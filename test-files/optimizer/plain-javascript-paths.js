// stats: property_misses <= 2000
// stats: instance_walks <= 2000
// stats: arguments_objects == 0
// stats default: guard_exits == 0
// Sites with many shapes, statics, `instanceof` and `arguments` stay on their fast paths.
"use strict";

function Shape(sides) {
  this.reset();
  if (sides > 4) this.label = "many";
  else this.label = "few";
  this.sides = sides;
}
Shape.prototype.reset = function () {
  this.uses = 0;
};
Shape.weigh = (shape) => shape.sides + shape.label.length;

function rest() {
  return Array.prototype.slice.call(arguments, 1);
}

const items = ["a", "b", "c", "d", "e", "f"].map((key, size) => JSON.parse(`{"${key}": 0, "size": ${size}}`));
const constructors = [Shape, Map];
let total = 0;
for (let i = 0; i < 30000; i++) {
  const item = items[i % items.length];
  total += item.size + Shape.weigh(new Shape(i % 8)) + rest(i, i, i).length;
  if (item instanceof constructors[i % 2]) total++;
}
console.log(total);
