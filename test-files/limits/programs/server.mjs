// The server of `scripts/stress soak`. It prints its port, and serves the file that its argument names.
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";

async function answer(req, res) {
  if (req.url === "/file") return pipeline(createReadStream(process.argv[2]), res);
  if (req.url === "/later") return res.end(await sleep(1, "later"));
  if (req.url !== "/sum") return res.end(`${req.method} ${req.url}`);
  const chunks = [];
  for await (const chunk of req) chunks.push(chunk);
  const [[key, numbers]] = Object.entries(JSON.parse(Buffer.concat(chunks).toString()));
  res.end(`${key}=${numbers.reduce((sum, number) => sum + number)}`);
}

const limits = { headersTimeout: 2000, requestTimeout: 2000, connectionsCheckingInterval: 500 };
const server = createServer(limits, (req, res) => answer(req, res).catch(() => res.destroy()));
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
