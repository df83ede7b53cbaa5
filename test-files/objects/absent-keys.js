// stats: key_lookups <= 1000
// A new string that a dictionary lacks is looked for in the prototypes, and is not interned to be read or deleted.

const parent = { inherited1: "data", get getter1() { return this.key1; } };
const table = Object.create(parent);
for (let index = 0; index < 300; index++) table["key" + index] = index;
table[17] = "element";

let absent = 0;
for (let index = 300; index < 5000; index++) absent += (table["key" + index] === undefined) + delete table["key" + index];
console.log(absent);
for (const [start, end] of [["inherited", 1], ["getter", 1], ["1", 7], ["to", "String"], ["__pro", "to__"], ["key", 2]]) {
  console.log(table[start + end], delete table[start + end], table[start + end]);
}
Object.setPrototypeOf(parent, new Proxy({}, { get: (_, key) => `trapped ${key}` }));
console.log(table["key" + absent]);
