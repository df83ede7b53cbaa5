// Jumps run each finalizer and close each iterator on their way, innermost first.
const log = [];
const iterable = (name) => ({
  [Symbol.iterator]: () => ({ next: () => ({ done: false }), return: () => (log.push(`close ${name}`), {}) }),
});
const resource = (name) => ({ [Symbol.dispose]() { log.push(`dispose ${name}`); } });
function leave(how) {
  outer: for (const _ of iterable("outer")) {
    try {
      using held = resource("held");
      for (const _ of iterable("inner")) {
        if (how === "break") break outer;
        if (how === "return") return log.push("value");
        throw how;
      }
    } finally {
      log.push("finally");
    }
  }
}
for (const how of ["break", "return", "throw"]) {
  try { leave(how); } catch { log.push("caught"); }
  console.log(log.splice(0).join(", "));
}

function* pattern() { const [first = yield] = iterable("pattern"); }
const suspended = pattern();
suspended.next();
suspended.return();
again: for (using head = resource("head"); log.push("turn") < 4; ) continue again;
console.log(log.join(", "));
