// stats default: visit_calls <= 40
// The methods that take a callback are inlined even where nothing shows that the receiver is an array.
const visitors = [
  (items) => {
    let count = 0;
    items.forEach(() => count++);
    for (const item of items) count += item === 2 ? 1 : 0;
    return count;
  },
  (items) => items.map((item) => item + 1).join(),
  (items) => items.filter((item) => item > 1).length,
  (items) => items.some((item) => item > 2),
  (items) => items.every((item) => item > 0),
  (items) => items.find((item) => item > 1),
  (items) => items.findLast((item) => item > 1),
  (items) => items.findIndex((item) => item > 1),
  (items) => items.reduce((sum, item) => sum + item),
];

function visit(items) {
  let results = "";
  for (const visitor of visitors) results += `${visitor(items)} `;
  return results;
}

for (const text of ["[1, 2, 3]", "[0.5, 2.5]", '["1", "2", null]']) {
  let result;
  for (let round = 0; round < 100; round++) result = visit(JSON.parse(text));
  console.log(result);
}
for (const items of [[1, , 3], new Uint8Array([1, 2]), new (class extends Array {})(1, 2, 3)]) console.log(visit(items));
