import { createSecretKey, generateKeyPairSync } from "node:crypto";
import { open } from "node:fs/promises";
import { BlockList, SocketAddress } from "node:net";
import { createHistogram } from "node:perf_hooks";

const blob = new Blob(["ab", "c"], { type: "text/plain" });
const copy = structuredClone({ blob, again: blob, file: new File(["x"], "name", { lastModified: 5 }) });
console.log(copy, copy.blob !== blob, copy.blob === copy.again, await copy.blob.text(), await copy.file.text());

for (const key of [createSecretKey("secret"), ...Object.values(generateKeyPairSync("ed25519"))]) {
  console.log(structuredClone(key).type, structuredClone(key).equals(key));
}
const key = await crypto.subtle.importKey("raw", new Uint8Array(8), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
const signature = await crypto.subtle.sign("HMAC", structuredClone(key), new Uint8Array(1));
console.log(structuredClone(key).usages, Buffer.from(signature).toString("hex"));

const [list, histogram] = [new BlockList(), createHistogram()];
list.addAddress("10.0.0.1");
histogram.record(7);
const [rules, counts, address] = structuredClone([list, histogram, new SocketAddress({ port: 80 })]);
console.log(rules.check("10.0.0.1"), counts.max, address.port);

const [channel, handle] = [new MessageChannel(), await open("/dev/null")];
const refused = [new Headers(), new Request("http://a/"), new Response(), new FormData(), new MessageEvent("a")];
for (const object of [...refused, new ReadableStream(), new WritableStream(), new TransformStream(), channel, handle]) {
  try {
    structuredClone([object]);
  } catch (error) {
    console.log(object.constructor.name, error.name, error.message);
  }
}
await handle.close();

const readable = ReadableStream.from([{ a: 1 }, 2]);
const moved = structuredClone(readable, { transfer: [readable] });
console.log(readable.locked, await Array.fromAsync(moved));

const inner = new MessageChannel();
inner.port1.postMessage(blob);
channel.port1.postMessage({ port: inner.port2 }, [inner.port2]);
const { port } = await new Promise((done) => channel.port2.once("message", done));
console.log(port !== inner.port2, await new Promise((done) => port.once("message", done)));
port.close();
channel.port1.close();
process.stdout.write("", () => process.exit());
