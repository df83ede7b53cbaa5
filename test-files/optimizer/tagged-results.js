// Sums of Smis at the edge of 32 bits, and a `map` whose source has holes or changes under it.
const cells = JSON.parse("[[2147483647, 1], [-2147483648, -1], [2147483646, 1], [-2147483648, 2147483647], [0, -2147483648]]");
const results = new Set();
function combine(cell) {
  cell.sum = cell[0] + cell[1];
  cell.difference = cell[0] - cell[1];
  cell.next = cell[0] + 1;
}
const wrap = (items, work) => items.map((item, index) => [work(item, index, items)]);
for (let round = 0; round < 50; round++) {
  cells.forEach(combine);
  results.add(cells.map(({ sum, difference, next }) => [sum, difference, next].join()).join(" "));
  for (const source of [["a", "b", "c"], ["a", , "c", ,], []]) {
    for (const work of [(item) => item, (item, index, items) => (items.length = index)]) {
      const mapped = wrap(source.slice(), work);
      results.add(`${mapped.length} ${Object.keys(mapped)} ${mapped.includes(undefined)} ${mapped.push(0)} ${mapped}`);
    }
  }
}
console.log([...results].join("\n"));
