// Times builtins one by one, and prints a line of JSON for each. `scripts/bench --builtins` runs it under each engine.
// Arguments: the milliseconds to spend on a row, then parts of the names to run.

import { rows } from "./rows.mjs";

const [budget, ...filters] = process.argv.slice(2);

/** Nanoseconds per call in the quickest batch, which is the one with the warmest engine and the fewest interruptions. */
async function measure(repeat) {
  let [count, best] = [1, Infinity];
  for (const end = performance.now() + Number(budget); best === Infinity || performance.now() < end; ) {
    const start = performance.now();
    await repeat(count);
    const elapsed = performance.now() - start;
    // A batch must be long enough to pay for its share of collections.
    if (elapsed < Number(budget) / 8) count *= 2;
    else best = Math.min(best, (elapsed * 1e6) / count);
  }
  return best;
}

/** A short stand-in for a result, by which the engines are compared. */
function digest(result) {
  const text = typeof result === "object" ? JSON.stringify(result[Symbol.iterator] ? [...result] : result) : String(result);
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

for await (const { name, result, repeat } of rows(filters)) {
  console.log(JSON.stringify({ name, result: digest(result), nanoseconds: await measure(repeat) }));
}
