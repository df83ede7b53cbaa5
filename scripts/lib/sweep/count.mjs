// Runs each row of the sweep a fixed number of times, and prints its name. `scripts/gate` counts the instructions
// between the two calls of `getrusage` that `process.cpuUsage` makes. Arguments: parts of the names to run.

import { collect } from "ingot:internals";
import { rows } from "./rows.mjs";

const LEAST_ITEMS = 256;

for await (const { name, size, repeat } of rows(process.argv.slice(2))) {
  // After this, the collections in a row are its own.
  collect();
  process.cpuUsage();
  await repeat(Math.ceil(LEAST_ITEMS / size));
  process.cpuUsage();
  console.log(name);
}
