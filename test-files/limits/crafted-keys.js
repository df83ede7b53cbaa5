// modes: default
// Keys that are made to collide under a hash with no seed. With such a hash, this takes minutes.
const COUNT = 150000;

// The mixer of the runtime's tables, a folded multiplication, as it is with the seed that it starts out with.
const MASK = 2n ** 64n - 1n;
function mix(word) {
  const product = (word ^ 0x243f6a8885a308d3n) * 0x9e3779b97f4a7c15n;
  const folded = (product ^ (product >> 64n)) & MASK;
  return (folded ^ (folded >> 32n)) & 0xffffffffn;
}

function fill(name, key) {
  const map = new Map();
  const object = {};
  for (let i = 0; i < COUNT; i++) {
    map.set(key(i), i);
    object[key(i)] = i;
  }
  console.log(name, map.size, map.get(key(COUNT - 1)), object[key(7)]);
}

// The high digit cancels whatever the low one has made of the hash.
const cancelling = Array.from({ length: COUNT }, (_, i) => BigInt(i) | ((mix(BigInt(i)) | (1n << 40n)) << 64n));
fill("BigInts", (i) => cancelling[i]);
fill("high bits", (i) => i * 2 ** 14);
fill("high bits of doubles", (i) => i * 2 ** 36 + 0.5);
// Each block has the same value under the polynomial hashes of many libraries.
fill("strings", (i) => i.toString(2).padStart(18, "0").replaceAll("0", "Aa").replaceAll("1", "BB"));
