import * as processes from "node:child_process";
import { once } from "node:events";

if (process.argv[2] === "again") {
  console.log("the entry", process.argv.slice(2), import.meta.main);
} else {
  const run = (...args) => processes.spawnSync(process.execPath, args, { encoding: "utf8" });
  console.log(run(process.argv[1], "again", "x").stdout, run(`${import.meta.dirname}/absent.js`).status);

  const worker = processes.fork(new URL("./worker.cjs", import.meta.url), ["argument"]);
  worker.send(20);
  console.log(await once(worker, "message"), await once(worker, "exit"));
}
