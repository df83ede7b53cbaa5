// stats: sort_calls <= 4
// Many narrow strings are sorted by their bytes, which must give the order of comparing them.
let seed = 7;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const word = (units) => String.fromCharCode(...Array.from({ length: random(11) }, () => units[random(units.length)]));
const lists = [
  Array.from({ length: 3000 }, () => word([0, 97, 255])),
  Array.from({ length: 200 }, () => "commonprefix" + word([0, 1])),
  Array.from({ length: 60 }, (_, index) => (index % 7 ? "same" : undefined)),
  Array.from({ length: 200 }, () => word([0, 97, 0x2192])),
  ["b", "a"],
];
for (const list of lists) {
  const sorted = list.toSorted();
  const isInOrder = sorted.every((text, index) => index === 0 || text === undefined || sorted[index - 1] <= text);
  const digest = [...sorted.join()].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 1000003, 0);
  console.log(isInOrder, sorted.length, digest, list.sort().join() === sorted.join() && "in place");
}
