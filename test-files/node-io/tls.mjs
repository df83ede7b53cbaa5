// TLS and HTTPS: what is trusted, what is refused, and what flows afterwards.
import { once } from "node:events";
import https from "node:https";
import net from "node:net";
import tls from "node:tls";
import { authority, expired, leaf, leafKey, selfSigned, selfSignedKey } from "./certificates.mjs";

const listen = async (server) => (await once(server.listen(0, "127.0.0.1"), "listening"), server);
const identity = { cert: leaf, key: leafKey };

async function attempt(serverOptions, clientOptions) {
  let heard = "";
  const server = await listen(tls.createServer(serverOptions, (socket) => {
    socket.on("error", () => {}).once("data", (chunk) => socket.end(`${(heard = chunk)} ${socket.servername} ${socket.authorized}`));
  }));
  const socket = tls.connect({ port: server.address().port, host: "127.0.0.1", ...clientOptions });
  let facts = [];
  socket.on("secureConnect", () => (facts = [socket.authorized, socket.authorizationError, socket.getProtocol(), socket.alpnProtocol])).write("secret");
  const outcome = await socket.toArray().then(String, (error) => error.code.replace(/^(EPROTO|ERR_SSL_.*)$/, "no agreement"));
  await new Promise((done) => server.close(done));
  console.log(outcome, ...facts, `heard: ${heard}`);
}
await attempt(identity, { ca: authority });
await attempt(identity, {});
await attempt(identity, { rejectUnauthorized: false });
await attempt({ cert: leaf + "\n" + authority, key: leafKey }, {});
await attempt({ cert: expired, key: leafKey }, { ca: authority });
await attempt(identity, { ca: authority, servername: "one.wild.test", maxVersion: "TLSv1.2" });
await attempt(identity, { ca: authority, servername: "two.one.wild.test" });
await attempt(identity, { ca: authority, checkServerIdentity: () => Object.assign(new Error("pinned"), { code: "PIN" }) });
await attempt({ cert: selfSigned, key: selfSignedKey }, { servername: "localhost" });
await attempt({ cert: selfSigned, key: selfSignedKey }, { servername: "localhost", ca: [selfSigned] });
await attempt({ ...identity, ALPNProtocols: ["b", "c"] }, { ca: authority, ALPNProtocols: ["a", "c"] });
await attempt({ ...identity, ca: authority, requestCert: true }, { ...identity, ca: authority });
await attempt({ ...identity, requestCert: true, rejectUnauthorized: false }, { ca: authority });
await attempt({ ...identity, minVersion: "TLSv1.3" }, { ca: authority, maxVersion: "TLSv1.2" });
await attempt({ SNICallback: (name, done) => setTimeout(done, 1, null, tls.createSecureContext(identity)) }, { ca: authority, servername: "localhost" });
try { tls.createSecureContext({ cert: leaf, key: selfSignedKey }); } catch (error) { console.log(error.code); }

const server = await listen(https.createServer(identity, (req, res) => req.pipe(res.setHeader("x-encrypted", req.socket.encrypted))));
const { port } = server.address();
for (const size of [5, 2e6]) {
  const request = https.request(`https://127.0.0.1:${port}/`, { method: "POST", ca: authority }).end("x".repeat(size));
  const [response] = await once(request, "response");
  const { subject, issuer, subjectaltname, valid_to, fingerprint256, serialNumber } = response.socket.getPeerCertificate();
  if (size === 5) console.log(subject, issuer, subjectaltname, valid_to, fingerprint256, serialNumber);
  console.log(response.headers["x-encrypted"], Buffer.concat(await response.toArray()).length, request.reusedSocket);
  await new Promise((done) => setTimeout(done, 10));
}
await fetch(`https://127.0.0.1:${port}/`).catch((error) => console.log(error.message, error.cause.code));
tls.setDefaultCACertificates([authority]);
console.log(await (await fetch(`https://127.0.0.1:${port}/`, { method: "POST", body: "trusted now" })).text(), tls.rootCertificates.length > 100);
const stranger = net.connect(port, "127.0.0.1").on("error", () => {}).end("GET / HTTP/1.1\r\n\r\n").resume();
console.log((await once(server, "tlsClientError"))[0].code.startsWith("ERR_SSL_"));
stranger.destroy();
server.close();
server.closeAllConnections();
