// stats: key_lookups <= 3000
// A string that is used as a key again is not looked up again, and objects with ever new keys stay right.
const names = Array.from({ length: 6 }, (_, index) => ["field", index].join("_"));
const record = { field_0: 0, field_1: 1, field_2: 2, field_3: 3, field_4: 4, field_5: 5 };
let sum = 0;
for (let index = 0; index < 60_000; index++) sum += record[names[index % 6]];
console.log(sum);

const singles = Array.from({ length: 700 }, (_, index) => {
  const object = {};
  object[`key${index}`] = index;
  object.last = true;
  return object;
});
console.log(singles[0], singles[511], singles[699], singles.filter((object) => object.last).length);

const middle = { a: 1, b: 2.5, c: "three", d: 4 };
delete middle.b;
middle.b = 5;
for (const key in middle) {
  delete middle.d;
  console.log(key, middle[key]);
}

function marked(index) {
  const closure = (a, b) => a + b;
  closure.index = index;
  return closure;
}
for (const closure of [0, 1, 2].map(marked)) console.log(Reflect.ownKeys(closure), closure.length, closure);
