// Files in their three forms, handles, streams, trees and watchers.
import { once } from "node:events";
import fs from "node:fs";
import fsp from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";

const show = (e) => console.log(e.name, e.code, e.errno, e.syscall, e.message.replaceAll(process.cwd(), "."));
const fails = (f) => { try { f(); console.log("no error"); } catch (e) { show(e); } };

console.log(fs.mkdirSync("t/a/b", { recursive: true }), fs.mkdirSync("t/a", { recursive: true }));
for (const name of ["t/x.js", "t/.hidden.js", "t/a/y.ts", "t/a/b/z.js"]) fs.writeFileSync(name, name);
fs.symlinkSync("x.js", "t/link");
for (const f of [
  () => fs.openSync("none"), () => fs.renameSync("none", "other"), () => fs.readdirSync("t/x.js"), () => fs.closeSync(999),
  () => fs.unlinkSync("t"), () => fs.readlinkSync("t"), () => fs.copyFileSync("t/x.js", "t/a/y.ts", fs.constants.COPYFILE_EXCL),
  () => fs.mkdirSync("t/x.js", { recursive: true }), () => fs.rmSync("none"), () => fs.accessSync("none"),
  () => fs.readFileSync("a\0b"), () => fs.readFileSync("t/x.js", "nope"), () => fs.openSync("t/x.js", "q"), () => fs.writeFileSync("t/n", 5),
  () => fs.chmodSync("t", "9"), () => fs.readFile("t/x.js"), () => fs.fstatSync(-1), () => fs.readSync(0, Buffer.alloc(2), 1, 5),
  () => fs.statSync(new URL("http://example.com/")), () => fs.watch("none"),
]) fails(f);
await fsp.rm("t").catch((e) => console.log(e.code));
await fsp.stat(5).catch(show);
await fsp.readFile("t/x.js", { signal: AbortSignal.abort() }).catch((e) => console.log(e.name, e.code));

fs.utimesSync("t/x.js", 1.5, new Date(2000));
fs.chmodSync("t/x.js", "640");
const stats = await promisify(fs.stat)("t/link");
console.log(stats instanceof fs.Stats, stats.atimeMs, stats.mtime, stats.mode.toString(8), fs.lstatSync("t/link").isSymbolicLink(), Object.keys(stats));
console.log(fs.statSync("t/x.js", { bigint: true }).mtimeNs, fs.statfsSync(".").bsize > 0, fs.readlinkSync("t/link", "buffer"), fs.realpathSync.native("t/link").endsWith("/t/x.js"));
console.log(fs.readdirSync("t"), fs.readdirSync("t", { recursive: true }).sort(), fs.readdirSync("t/a", { recursive: true, withFileTypes: true }).map((d) => [d.parentPath, d.name, d.isFile()]).sort());
const names = [];
for await (const entry of await fsp.opendir("t/a")) names.push(entry.name);
console.log(names.sort(), await promisify(fs.exists)("t"), fs.existsSync(null), fs.readFileSync(Buffer.from("t/x.js"), "base64"));
for (const pattern of ["**/*.js", "*", "a/**", "{a,a/b}/*.{js,ts}", "*/", ".*", "[w-y].@(js|ts)", "a/b/z.js"]) console.log(pattern, fs.globSync(pattern, { cwd: "t" }).sort());
console.log((await Array.fromAsync(fsp.glob("t/**/*.?s", { exclude: ["**/b/*"] }))).sort());

fs.cpSync("t", "copy/one", { recursive: true, verbatimSymlinks: true });
await fsp.cp("t", "copy/two", { recursive: true, filter: async (path) => !path.endsWith(".js") });
console.log(fs.readdirSync("copy", { recursive: true }).sort(), fs.readlinkSync("copy/one/link"));
for (const args of [["t", "t/a/in", { recursive: true }], ["t", "u"], ["t/x.js", "t/a"]]) await fsp.cp(...args).catch((e) => console.log(e.code));

const file = await fsp.open("data", "w+");
console.log(await file.write("héllo wörld"), await file.writev([Buffer.from("1"), Buffer.from("23")]), await file.read(Buffer.alloc(4), 1, 3, 0));
const views = [Buffer.alloc(2), Buffer.alloc(3)];
console.log(fs.readvSync(file.fd, views, 11), views, (await file.stat()).size, await promisify(fs.read)(file.fd, Buffer.alloc(2), { position: 1n }));
await file.truncate(6);
await file.close();
await file.stat().catch(show);
await fsp.appendFile("data", (async function* () { yield "\nsecond"; yield Buffer.from("\nthird"); })());
for await (const line of (await fsp.open("data")).readLines()) console.log("line", line);

const events = [];
const output = fs.createWriteStream("big");
for (const name of ["open", "ready", "finish", "close"]) output.on(name, () => events.push(name));
await pipeline(async function* () { for (let i = 0; i < 50; i++) yield String(i % 10).repeat(10000); }, output);
const sizes = (await fs.createReadStream("big", { start: 9995, end: 150000 }).toArray()).map((chunk) => chunk.length);
console.log(events, output.bytesWritten, sizes, await fs.createReadStream("big", { encoding: "utf8", start: 9998, end: 10001 }).toArray());

const watcher = fs.watch("t/a");
fs.writeFileSync("t/a/new", "");
console.log(await once(watcher, "change"));
watcher.close();
await once(watcher, "close");
const changed = new Promise((done) => fs.watchFile("later", { interval: 5 }, (now) => (now.size > 0 ? done(now.size) : fs.writeFileSync("later", "abc"))));
console.log(await changed);
fs.unwatchFile("later");

{
  using temporary = fs.mkdtempDisposableSync("tmp-");
  console.log(temporary.path.length, fs.existsSync(temporary.path));
}
await Promise.all(["t", "copy", "none"].map((path) => fsp.rm(path, { recursive: true, force: true })));
console.log(fs.readdirSync("."));
