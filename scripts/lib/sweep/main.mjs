// Times builtins one by one, and prints a line of JSON for each. `scripts/bench --builtins` runs it under each engine.
// Arguments: the milliseconds to spend on a row, then parts of the names to run.

import { language } from "./language.mjs";
import { platform } from "./platform.mjs";

const SIZES = { small: 8, large: 4096 };
const [budget, ...filters] = process.argv.slice(2);

// Each result is kept, so that no engine can drop the work.
const results = [undefined, undefined];

async function time(work, isAsync, count) {
  const start = performance.now();
  if (isAsync) for (let index = 0; index < count; index++) results[index & 1] = await work();
  else for (let index = 0; index < count; index++) results[index & 1] = work();
  return performance.now() - start;
}

/** Nanoseconds per call. The batches double until one fills half the budget, and the earlier ones warm the engine up. */
async function measure(work, isAsync) {
  for (let count = 1; ; count *= 2) {
    const elapsed = await time(work, isAsync, count);
    if (elapsed >= Number(budget) / 2) return (elapsed * 1e6) / count;
  }
}

/** A short stand-in for a result, by which the engines are compared. */
function digest(result) {
  const text = typeof result === "object" ? JSON.stringify(result[Symbol.iterator] ? [...result] : result) : String(result);
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

for (const [builtin, prepare] of Object.entries({ ...language, ...platform })) {
  for (const [label, size] of Object.entries(SIZES)) {
    const name = `${builtin} (${label})`;
    if (filters.length > 0 && !filters.some((part) => name.includes(part))) continue;
    const work = prepare(size);
    const first = work();
    const result = digest(await first);
    console.log(JSON.stringify({ name, result, nanoseconds: await measure(work, first instanceof Promise) }));
  }
}
