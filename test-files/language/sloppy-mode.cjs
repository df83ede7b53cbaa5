// `with`, mapped `arguments` and functions in blocks.
function mapped(a, b) { a = "changed"; arguments[1] = "too"; return [arguments[0], b, arguments.length]; }
console.log(mapped(1, 2), mapped());

var outside = "variable";
with ({ outside: "property", self() { return this.outside; }, hidden: 1, [Symbol.unscopables]: { hidden: true } }) {
  console.log(outside, self(), typeof hidden);
}

function blocks() {
  const before = typeof leaked;
  { function leaked() {} }
  let blocked = "lexical";
  { function blocked() {} }
  return [before, typeof leaked, blocked];
}
console.log(blocks());
