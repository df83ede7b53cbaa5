// Properties keep their values and their order as objects and arrays change how they are stored.
const grown = { a: 0.5 };
for (let i = 0; i < 80; i++) grown["k" + i] = i;
delete grown.k3; grown.k3 = "again"; grown[7] = "index"; grown[2] = "lower";
console.log(Object.keys(grown).join(), grown.a, grown.k79);
const spread = {};
for (let i = 300; i > 0; i--) spread[i * 2] = i;
spread[4e9] = "far"; spread[2 ** 32] = "name";
console.log(Object.keys(spread).slice(-4), spread[600], spread[599]);
const kinds = [1, 2];
kinds.push(2.5); kinds[5] = "text"; kinds.unshift(-0); delete kinds[1];
console.log(kinds, kinds.slice(2, 4), kinds.indexOf(0), kinds.concat([1e21]));
const sparse = [];
sparse[5000] = 1;
for (let i = 4999; i >= 10; i--) sparse[i] = i;
Object.defineProperty(sparse, 20, { configurable: false });
console.log(Reflect.set(sparse, "length", 0), sparse);
const queue = Array.from({ length: 100 }, (_, i) => ({ i }));
for (let i = 0; i < 1000; i++) queue.push(queue.shift());
console.log(queue[0], queue[99], queue.splice(0, 3, "one"), queue.length, queue[0]);
const map = new Map(Array.from({ length: 100 }, (_, i) => [i, i])), seen = [];
for (const [key] of map) {
  seen.push(key);
  for (let i = 1; i < 20; i++) map.delete(key + i);
  if (key === 80) map.set("late", 0);
}
console.log(seen);
