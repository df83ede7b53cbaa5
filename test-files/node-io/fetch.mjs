// `fetch` and its classes.
import { once } from "node:events";
import http from "node:http";
import zlib from "node:zlib";

const fails = async (f) => { try { await f(); console.log("no error"); } catch (e) { console.log(e.name, e.message, e.cause?.code ?? e.cause?.message); } };

const headers = new Headers([["B", " 1 "], ["set-cookie", "x"], ["a", "2"], ["Set-Cookie", "y"], ["b", "3"]]);
console.log([...headers], headers.get("set-cookie"), headers.getSetCookie(), new Headers({ Key: "value" }));
for (const f of [
  () => headers.set("a b", ""), () => headers.append("a", "x\ny"), () => new Headers([["a"]]), () => new Request("nowhere"),
  () => new Request("http://a/", { body: "x" }), () => new Request("http://a/", { method: "TRACE" }), () => new Response("", { status: 99 }),
  () => new Response("x", { status: 204 }), () => Response.error().headers.set("a", "b"), () => Response.redirect("http://a/", 200),
  () => new Request("http://a/", { method: "POST", body: new ReadableStream() }), () => new Response("x").formData(),
]) await fails(f);
const first = new Request("http://a/b?c", { method: "post", body: new URLSearchParams({ k: "v w" }) });
const [copy, second] = [first.clone(), new Request(first, { redirect: "manual" })];
console.log(first.bodyUsed, second.method, second.redirect, await second.text(), [...(await copy.formData())]);
const json = Response.json({ a: 1 }, { status: 201 });
console.log(json.headers.get("content-type"), await json.clone().json(), await Array.fromAsync(json.body), json.bodyUsed);
await fails(() => json.text());
const { code, reason, wasClean } = new CloseEvent("close", { code: 1000, reason: "done" });
console.log(code, reason, wasClean, new MessageEvent("message", { data: 1 }).data, new ErrorEvent("error", { message: "m" }) instanceof Event);

const server = http.createServer(async (req, res) => {
  const [, route, argument] = req.url.split("/");
  const body = Buffer.concat(await req.toArray());
  if (route === "echo") res.end(JSON.stringify([req.method, req.rawHeaders.slice(2).join(" "), String(body)]));
  else if (route === "mirror") res.writeHead(200, { "content-type": req.headers["content-type"] }).end(body);
  else if (route === "redirect") res.writeHead(+argument, { location: "/echo" }).end("moved");
  else if (route === "loop") res.writeHead(302, { location: "/loop" }).end();
  else if (route === "squeezed") res.writeHead(200, { "content-encoding": "br" }).end(Buffer.from("5b2f57855fc04396ea73352445dc16091c772ab8bc06", "hex"));
  else if (route === "packed") res.writeHead(200, { "content-encoding": argument }).end(zlib[`${argument}Sync`]("packed ".repeat(50000)));
  else if (route === "cut") res.write("some", () => res.destroy());
  else if (route === "slow") res.write("start");
});
await once(server.listen(0, "127.0.0.1"), "listening");
const base = `http://127.0.0.1:${server.address().port}`;
const print = async (path, init) => {
  const response = await fetch(base + path, init);
  console.log(response.status, response.type, response.redirected, response.url.slice(base.length), await response.text());
};

await print("/echo#fragment", { headers: { "X-Case": "Kept" } });
await print("/echo", { method: "PUT", body: ReadableStream.from([Buffer.from("a"), Buffer.from("b")]), duplex: "half" });
for (const status of [302, 303, 307]) await print(`/redirect/${status}`, { method: "POST", body: "é" });
await print("/redirect/301", { redirect: "manual" });
await print("/echo", { method: "HEAD" });
for (const coding of ["gzip", "deflate"]) console.log((await (await fetch(`${base}/packed/${coding}`)).bytes()).length);
console.log((await (await fetch(`${base}/squeezed`)).text()).length);
const form = new FormData();
form.append("text", "two\nlines");
form.append('a "file"', new Blob(["contents"], { type: "text/x" }), "name.txt");
for (const [name, value] of await (await fetch(`${base}/mirror`, { method: "POST", body: form })).formData()) {
  console.log(name, typeof value === "string" ? JSON.stringify(value) : [value.name, value.type, await value.text()]);
}
console.log(await (await fetch("data:text/plain;base64,aGk=")).text());

await fails(() => fetch(`${base}/redirect/302`, { redirect: "error" }));
await fails(() => fetch(`${base}/loop`));
await fails(() => fetch(`${base}/never`, { signal: AbortSignal.timeout(20) }));
await fails(() => fetch("other://a/"));
await fetch(`${base}/cut`).then((response) => response.text()).catch((error) => console.log(error.name, error.message));
const controller = new AbortController();
const reader = (await fetch(`${base}/slow`, { signal: controller.signal })).body.getReader();
console.log(await reader.read());
controller.abort();
await fails(() => reader.read());
await (await fetch(`${base}/slow`)).body.cancel();
server.closeAllConnections();
await new Promise((done) => server.close(done));
await new Promise((done) => setTimeout(done, 20));
await fails(() => fetch(base));
