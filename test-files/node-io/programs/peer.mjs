// One side of a conversation, for compiler/cli/tests/network.rs. The other is curl, a raw socket, or this under Node.
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { authority, leaf, leafKey } from "../certificates.mjs";

function answer(req, res) {
  if (req.url === "/echo") req.on("error", () => {}).pipe(res);
  else if (req.url === "/endless")
    fs.createReadStream("/dev/zero")
      .on("error", () => {})
      .pipe(res)
      .on("unpipe", (source) => source.destroy());
  else res.end(`${req.method} ${req.url}`);
}

const [mode, ...urls] = process.argv.slice(2);
if (mode === "serve") {
  fs.writeFileSync("authority.pem", authority);
  for (const server of [http.createServer(answer), https.createServer({ cert: leaf, key: leafKey }, answer)]) {
    await new Promise((done) => server.listen(0, "127.0.0.1", done));
    console.log(server.address().port);
  }
} else {
  for (const url of urls) {
    const body = "é".repeat(300000);
    const fetched = await fetch(`${url}/echo`, { method: "POST", body }).then(
      async (response) => (await response.text()) === body,
      (error) => error.cause.code,
    );
    const got = await new Promise((done) =>
      (url.startsWith("https") ? https : http).get(`${url}/path`, { ca: authority }, (response) =>
        done(response.toArray()),
      ),
    );
    console.log(fetched, String(got));
  }
}
