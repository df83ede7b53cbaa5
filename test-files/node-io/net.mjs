// TCP and Unix sockets, lookups, and child processes.
import { exec, execFileSync, spawn, spawnSync } from "node:child_process";
import dns from "node:dns";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { promisify } from "node:util";

const plain = (text) => text.replace(/:\d{4,5}/g, ":PORT");
const listen = async (server, ...args) => (await once(server.listen(...args), "listening"), server);
const fails = (f) => { try { f(); } catch (e) { console.log(e.code, e.message); } };
const trace = (emitter, names, log = []) => (names.forEach((name) => emitter.on(name, () => log.push(name))), log);
const closed = (emitter) => new Promise((done) => emitter.on("close", (...args) => done(args)));

console.log(["1.2.3.4", "01.2.3.4", "::1", "fe80::1%lo", "x", 5].map(net.isIP), await dns.promises.lookup("127.0.0.1"), await promisify(dns.lookup)("localhost", 4));
const blocked = new net.BlockList();
blocked.addSubnet("10.0.0.0", 8);
blocked.addRange("::1", "::9", "ipv6");
console.log(blocked.rules, blocked.check("10.1.2.3"), blocked.check("11.0.0.0"), blocked.check("::ffff:10.0.0.1", "ipv6"));
fails(() => net.connect({ port: 70000 }));
fails(() => net.connect({}));
fails(() => net.createServer().listen(-1));

const echo = await listen(net.createServer((socket) => socket.on("error", () => {}).pipe(socket)), 0, "127.0.0.1");
const { port } = echo.address();
const client = net.connect(port, "127.0.0.1");
const log = trace(client, ["connect", "ready", "finish", "end", "close"]);
console.log(client.readyState, client.pending, client.write(Buffer.alloc(3e6, 1)));
let received = 0;
client.on("data", (chunk) => (received += chunk.length)).end("é");
console.log(await closed(client), log, received, client.bytesRead, client.bytesWritten, client.readyState);

const [inUse] = await once(net.createServer().listen(port, "127.0.0.1"), "error");
console.log(plain(inUse.message), inUse.code, inUse.syscall, inUse.address);
const idle = net.connect({ port, host: "localhost", family: 4 });
await Promise.all([once(idle, "connect"), once(echo, "connection")]);
await once(idle.setTimeout(20), "timeout");
console.log(idle.remoteAddress, idle.remoteFamily, idle.remotePort === port, await promisify(echo.getConnections).call(echo));
idle.destroy();
await promisify(echo.close).call(echo);
const [refused] = await once(net.connect(port, "127.0.0.1"), "error");
console.log(plain(refused.message), refused.errno, await new Promise((done) => echo.close((error) => done(error.code))));

const rude = await listen(net.createServer((socket) => socket.once("data", () => socket.resetAndDestroy())), 0, "127.0.0.1");
const victim = net.connect(rude.address().port, "127.0.0.1", () => victim.write("x")).on("error", (error) => console.log(error.message));
console.log(await closed(victim));
rude.close();

const halfOpen = await listen(net.createServer({ allowHalfOpen: true }, async (socket) => {
  let text = "";
  socket.on("data", (chunk) => (text += chunk)).on("end", () => setTimeout(() => socket.end(text.toUpperCase()), 5));
}), "local.sock");
console.log(halfOpen.address(), String(await net.connect("local.sock").end("late reply").toArray()));
halfOpen.close();
console.log(fs.existsSync("local.sock"), (await once(net.connect("local.sock"), "error"))[0].message);
await listen(net.createServer().unref(), 0, "127.0.0.1");

console.log(execFileSync("printf", ["%s|", "$HOME", "a b", "; true", "*"], { encoding: "utf8" }));
fails(() => spawn("echo", ["a\0b"]));
fails(() => spawn("echo", [], { stdio: "what" }));
console.log(spawnSync("sleep", ["5"], { timeout: 20 }).error.code, spawnSync("yes", { maxBuffer: 10 }).error.code, spawnSync("pwd", { cwd: "/", encoding: "utf8" }).stdout);
console.log("before the child");
spawnSync("echo", ["in the child"], { stdio: "inherit" });
console.log("after the child");

const missing = spawn("no-such-program", ["x"]).on("error", (error) => console.log(error.message, error.path, error.spawnargs));
console.log(await closed(missing), missing.pid);
const extra = spawn("sh", ["-c", "cat >&3; exit 2"], { stdio: ["pipe", "ignore", "ignore", "pipe"] });
const order = trace(extra, ["spawn", "exit", "close"]);
extra.stdin.end("by the fourth descriptor");
console.log(await Promise.all([extra.stdio[3].toArray().then(String), closed(extra)]), order, extra.stdout, extra.kill());
await promisify(exec)("echo out; echo err >&2; exit 3").catch((e) => console.log(e.message, e.code, e.killed, e.signal, e.cmd, e.stdout));
await promisify(exec)("exec yes", { maxBuffer: 4 }).catch((e) => console.log(e.code, e.message, e.stdout));
await promisify(exec)("exec sleep 5", { timeout: 10 }).catch((e) => console.log(e.code, e.killed, e.signal));
await promisify(exec)("exec sleep 5", { signal: AbortSignal.timeout(10) }).catch((e) => console.log(e.name, e.code));
const talker = spawn("sh", ["-c", 'read line <&$NODE_CHANNEL_FD; echo "[$line]" >&$NODE_CHANNEL_FD'], { stdio: ["ignore", "ignore", "ignore", "ipc"] });
talker.send({ hello: 1 });
console.log((await once(talker, "message"))[0]);
