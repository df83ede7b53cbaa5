// `at`, `Array.isArray` and `Boolean` are inlined, and still see holes, proxies and subclasses.
class Stack extends Array {}
const values: unknown[] = [[], [1.5], { length: 0 }, new Proxy([], {}), new Stack(), "text", 0, null, Object.create(null)];
const [numbers, sparse] = [[1, 2, 3], ["a", , "c"]];
for (let i = -4; i <= 4; i++) {
  console.log(numbers.at(i), sparse.at(i), Array.isArray(values[i + 4]), Boolean(values[i + 4]), values.filter(Boolean).length);
}
