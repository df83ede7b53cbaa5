// The program of `scripts/stress pauses`: a gigabyte of small objects, a part of which is replaced all the time.
const tree = (depth) => ({ left: depth && tree(depth - 1), right: depth && tree(depth - 1), depth, weight: 1 });
const size = (node) => (node ? node.weight + size(node.left) + size(node.right) : 0);

const trees = Array.from({ length: 200000 }, () => tree(6));
let total = 0;
for (let round = 0; round < 1500000; round++) {
  const fresh = tree(6);
  total += size(fresh);
  if (round % 10 === 0) trees[(round * 7919 + total) % trees.length] = fresh;
}
console.log(total, size(trees[0]));
