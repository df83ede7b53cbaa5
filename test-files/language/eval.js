// Direct and indirect `eval`, and the `Function` constructors.
function direct(parameter) {
  let local = 1;
  const fixed = 2;
  eval("local += parameter; var added = fixed; function declared() { return added + arguments.length; }");
  return [local, added, declared(0), delete added, typeof added];
}
console.log(direct(10), direct(20));
console.log((0, eval)("typeof direct"), eval("1; if (true) { 2; } else 3; var unused"), eval(7));
console.log(eval("'use strict'; var inner = 1; eval('inner + 1')"), typeof inner);

class Secret { #value = 4; read() { return eval("() => this.#value")(); } }
console.log(new Secret().read());

for (const text of ["let twice; let twice;", "new.target = 1", "break;"]) {
  try { eval(text); } catch (error) { console.log(error.name); }
}

const add = new Function("a", "b = 2", "return a + b");
console.log(add(1), add.name, add.length, String(add));
try { new Function("/*", "*/) {"); } catch (error) { console.log(error.name); }
const Generator = Object.getPrototypeOf(function* () {}).constructor;
console.log([...Generator("limit", "for (let i = 0; i < limit; i++) yield i")(3)]);
