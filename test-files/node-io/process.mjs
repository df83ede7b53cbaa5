// `process` as an emitter, its streams and signals, `os`, and the phases of the event loop.
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import proc, { env, cwd } from "node:process";
import { Readable, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import tty from "node:tty";

const fails = (f) => { try { f(); } catch (e) { console.log(e.name, e.code, e.message); } };
console.log(proc === process, env === process.env, cwd() === process.cwd(), process instanceof EventEmitter, String(process));
console.log(process.version.startsWith("v26."), process.release.name, typeof process.ppid, Object.keys(process.memoryUsage()), Object.keys(process.cpuUsage()));
console.log(process.umask(process.umask()) === process.umask(), process.kill(process.pid, 0), process.getuid() === os.userInfo().uid);
fails(() => process.chdir(5));
fails(() => process.kill(process.pid, "SIGNOPE"));
fails(() => process.kill(2 ** 30, 0));
fails(() => process.on("SIGKILL", () => {}));
fails(() => process.stdout.write(5));
fails(() => process.emitWarning(5));

console.log(os.EOL, os.type(), os.endianness(), os.constants.signals.SIGTERM, os.constants.errno.ENOENT, os.totalmem() > os.freemem());
console.log(Object.keys(os.cpus()[0]), os.loadavg().length, os.availableParallelism() > 0, os.networkInterfaces().lo[0]);
process.env.TMPDIR = "/some/where/";
console.log(os.tmpdir(), tty.isatty(0), tty.isatty("x"), process.stdout.isTTY, process.stdout.columns, process.stdout instanceof Writable);

const original = process.stdout.write;
const seen = [];
process.stdout.write = (text) => seen.push(text);
console.log("caught", 1);
console.table([1]);
process.stdout.write = original;
console.log(seen);
process.stdout.write("6869210a", "hex");
fs.writeSync(1, "through the descriptor\n");
process.stdout.write(Buffer.from("bytes\n"));
await pipeline(Readable.from(["piped ", "text\n"]), process.stdout, { end: false });

const alive = setInterval(() => {}, 1000);
const signalled = once(process, "SIGUSR2");
process.kill(process.pid, "SIGUSR2");
console.log(await signalled, process.listenerCount("SIGUSR2"));
clearInterval(alive);

process.removeAllListeners("warning");
process.emitWarning("careful", { type: "CustomWarning", code: "C1", detail: "more" });
const [warning] = await once(process, "warning");
console.log(warning.name, warning.message, warning.code, warning.detail);

let input = "";
for await (const chunk of process.stdin) input += chunk;
console.log("input", JSON.stringify(input), process.stdin.fd);

await new Promise((done) => fs.stat(".", () => {
  setTimeout(() => done(console.log("timer")), 0);
  setImmediate(() => console.log("immediate"));
  Promise.resolve().then(() => console.log("microtask"));
  process.nextTick(() => console.log("tick"));
}));

process.on("uncaughtExceptionMonitor", (error, origin) => console.log("monitor", error.message, origin));
process.once("uncaughtException", (error) => console.log("handled", error.message));
fs.access(".", () => { throw new Error("from a callback"); });
process.once("beforeExit", (code) => { console.log("beforeExit", code); fs.access(".", () => (process.exitCode = 4)); });
process.on("exit", (code) => console.log("exit", code));
