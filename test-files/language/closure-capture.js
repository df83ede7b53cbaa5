// Closures see the right value whether they copy a binding or share it.
function perIteration() {
  const copied = [], shared = [], inUpdate = [];
  for (let i = 0; i < 3; i++) copied.push(() => i);
  for (let i = 0; i < 6; i++) { shared.push(() => i); i++; }
  for (let i = 0; i < 3; inUpdate.push(() => i), i++);
  return [copied, shared, inUpdate].map((list) => list.map((read) => read()).join());
}
console.log(perIteration());

function hoisting() {
  const seen = [];
  try { early(); } catch (error) { seen.push(error.message); }
  const limit = 3;
  seen.push(early(), even(limit), typeof unreachedUntilNow);
  function early() { return limit; }
  function even(n) { return n === 0 || odd(n - 1); }
  function odd(n) { return n !== 0 && even(n - 1); }
  function unreachedUntilNow() {}
  return seen;
}
console.log(hoisting());

function variables() {
  const before = () => late;
  const first = before();
  var late = 1;
  const after = () => late;
  return [first, before(), after()];
}
console.log(variables());

function renamed() {
  function original() { return original; }
  const kept = original;
  original = "replaced";
  return kept();
}
console.log(renamed());

function cases(value) {
  switch (value) {
    case 0: let bound = "zero";
    case 1: try { return bound; } catch (error) { return error.name; }
  }
}
console.log(cases(0), cases(1));

// Of two functions that call each other, one lives in a cell. A closure inside it still finds the function itself.
function flatteners() {
  function deep(value) {
    return Array.isArray(value) ? value.flatMap((item) => deep(item)) : shallow(value);
  }
  function shallow(value) {
    return value?.items ? value.items.flatMap((item) => [(() => shallow(item))(), deep([])]).flat() : [value];
  }
  return [deep, shallow];
}
for (const flatten of flatteners()) console.log(flatten([[1, { items: [2, { items: [3] }] }]]), flatten({ items: [4] }));
