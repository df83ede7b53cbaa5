// `yield*` of a generator steps the innermost one directly, and must behave as if it went through each.
function* leaf(log) {
  try {
    log.push(yield 1, yield 2);
  } catch (error) {
    log.push(`caught ${error}`);
    yield "recovered";
  } finally {
    log.push("leaf done");
  }
  return "result";
}

function* nest(depth, inner, log) {
  try {
    const result = yield* depth === 0 ? inner : nest(depth - 1, inner, log);
    yield `after ${depth}`;
    return result;
  } catch (error) {
    log.push(`level ${depth} saw ${error.message ?? error}`);
    if (depth === 0) throw error;
  } finally {
    log.push(`level ${depth} done`);
  }
}

for (const steps of ["nnnnnnnn", "nntnnnnn", "nrn", "nttnn", "ninnn", "niiinn", "tn"]) {
  const log = [];
  const inner = leaf(log);
  const outer = nest(2, inner, log);
  const actions = { n: (i) => outer.next(i), t: (i) => outer.throw(i), r: (i) => outer.return(i), i: (i) => inner.next(i) };
  for (const [index, step] of [...steps].entries()) {
    try {
      log.push(JSON.stringify(actions[step](index)));
    } catch (error) {
      log.push(`threw ${error}`);
    }
  }
  console.log(steps, log.join(" "));
}

const log = [];
const reentered = nest(2, (function* () { yield 0; yield reentered.next(); })(), log);
console.log([...reentered], log);

const result = { value: 5, done: false, own: true };
console.log(nest(3, { [Symbol.iterator]: () => ({ next: () => result }) }, []).next() === result);

function* empty() {}
function* many() {
  for (let i = 0; i < 100_000; i++) yield* empty();
  yield "end";
}
console.log([...many()]);
