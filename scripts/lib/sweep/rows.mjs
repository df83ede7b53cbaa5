// All rows of the sweep, each with a small and a large input.

import { language } from "./language.mjs";
import { platform } from "./platform.mjs";

const SIZES = { small: 8, large: 4096 };

// Each result is kept, so that no engine can drop the work.
const results = [undefined, undefined];

/** Prepares the rows whose name has one of `filters` in it, or all if there is none, and runs each once. */
export async function* rows(filters) {
  for (const [builtin, prepare] of Object.entries({ ...language, ...platform })) {
    for (const [label, size] of Object.entries(SIZES)) {
      const name = `${builtin} (${label})`;
      if (filters.length > 0 && !filters.some((part) => name.includes(part))) continue;
      const work = prepare(size);
      const first = work();
      const repeat = async (count) => {
        if (first instanceof Promise) for (let index = 0; index < count; index++) results[index & 1] = await work();
        else for (let index = 0; index < count; index++) results[index & 1] = work();
      };
      yield { name, size, result: await first, repeat };
    }
  }
}
