// Prints in many ways, for compiler/cli/tests/output.rs.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";

const LINES = 30000;
function count() {
  for (let line = 0; line < LINES; line++) {
    if (line % 1000 === 1) console.error(String(line));
    else if (line % 1000 === 2) fs.writeSync(1, `${line}\n`);
    else if (line % 10000 === 3) spawnSync("echo", [line], { stdio: "inherit" });
    else if (line % 2 === 0) process.stdout.write(`${line}\n`);
    else console.log(String(line));
  }
}

const modes = {
  exit() {
    count();
    process.exit(3);
  },
  crash() {
    count();
    throw new Error("crashed");
  },
  signal() {
    count();
    process.kill(process.pid, "SIGTERM");
  },
  endless() {
    for (;;) console.log("y");
  },
  listening() {
    process.stdout.on("error", (error) => process.exit(error.code === "EPIPE" ? 5 : 1));
    setInterval(() => console.log("y"), 1);
  },
  copy() {
    const child = spawn("cat");
    process.stdin.pipe(child.stdin);
    child.stdout.pipe(process.stdout);
  },
  interrupted() {
    const timer = setInterval(() => {}, 1000);
    process.once("SIGINT", (name) => console.log(name) ?? clearInterval(timer));
    console.log("ready");
  },
  paused() {
    process.stdin.once("data", (chunk) => console.log(String(chunk)) ?? process.stdin.pause());
  },
};
modes[process.argv[2]]();
