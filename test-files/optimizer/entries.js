// stats default: guard_exits <= 8
// A loop takes the key and the value of an entry without an array, unless the program could tell.
function list(entries, during = () => {}) {
  const seen = [];
  for (const [key, value] of entries) {
    seen.push(`${key}=${value}`);
    during(key);
  }
  return seen.join(" ");
}
const letters = () => new Map(Object.entries({ a: 1, b: 2.5, c: "x", d: undefined }));
for (let round = 0; round < 2; round++) {
  console.log(list(letters()), "|", list(letters().entries()), "|", list(new Set("pq").entries()));
  console.log(list(["x", , 3].entries()), "|", list([0.5, 1].entries()), "|", list(new Uint8Array(2).entries()));
  console.log(list(new Map([["kv", "lw"]]).keys()), "|", list(["ab", "c"].values()), "|", list([[1], "yz"]));
}

const changing = letters();
const change = (key) => {
  if (key === "a") for (let index = 0; index < 12; index++) changing.set(index, index);
  if (key === "b") changing.delete("c");
  if (key === 3) changing.clear();
};
console.log(list(changing, change));
const growing = [1, 2];
console.log(list(growing.entries(), (index) => index < 3 && growing.push(index + 0.5)));

const shared = letters().entries();
for (let round = 0; round < 2; round++) {
  for (const [key] of shared) {
    console.log(key, shared.next().value);
    break;
  }
}

const custom = letters().entries();
custom.next = () => ({ done: custom.calls++ > 1, value: ["own", custom.calls] });
custom.calls = 0;
console.log(list(custom));

const original = Array.prototype[Symbol.iterator];
const reverse = () => {
  Array.prototype[Symbol.iterator] = function () {
    return original.call(this.toReversed());
  };
};
const reversed = list(letters(), (key) => key === "b" && reverse());
Array.prototype[Symbol.iterator] = original;
console.log(reversed);
