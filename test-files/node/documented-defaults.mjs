// modes: baseline
// The defaults and limits that Node's API reference states, and that the library has to repeat.
import buffer from "node:buffer";
import { spawnSync } from "node:child_process";
import dns from "node:dns";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import querystring from "node:querystring";
import readline from "node:readline";
import stream from "node:stream";
import util from "node:util";
import zlib from "node:zlib";

function show(name, object, keys) {
  console.log(name, keys.split(" ").map((key) => `${key}=${object[key]}`).join(" "));
}

const serverKeys = "requestTimeout headersTimeout keepAliveTimeout keepAliveTimeoutBuffer connectionsCheckingInterval";
show("server", http.createServer(), `${serverKeys} timeout maxRequestsPerSocket maxHeadersCount requireHostHeader noDelay`);
const agentKeys = "keepAlive keepAliveMsecs maxSockets maxFreeSockets maxTotalSockets scheduling defaultPort";
show("agent", new http.Agent(), agentKeys);
show("global agent", http.globalAgent, agentKeys);
show("http", http, "maxHeaderSize");
show("socket", new net.Socket(), "allowHalfOpen readableHighWaterMark writableHighWaterMark");
console.log(net.getDefaultAutoSelectFamily(), net.getDefaultAutoSelectFamilyAttemptTimeout(), dns.getDefaultResultOrder());
console.log(stream.getDefaultHighWaterMark(false), stream.getDefaultHighWaterMark(true), EventEmitter.defaultMaxListeners);
show("buffer", buffer, "kMaxLength kStringMaxLength INSPECT_MAX_BYTES");
show("Buffer", Buffer, "poolSize");
show("inspect", util.inspect.defaultOptions, "depth maxArrayLength maxStringLength breakLength compact sorted getters");
show("zlib", zlib.constants, "Z_DEFAULT_CHUNK Z_DEFAULT_LEVEL Z_DEFAULT_MEMLEVEL Z_DEFAULT_WINDOWBITS BROTLI_DEFAULT_QUALITY");

const lines = readline.createInterface({ input: new stream.PassThrough() });
show("readline", lines, "historySize crlfDelay escapeCodeTimeout tabSize");
console.log(JSON.stringify(lines.getPrompt()));
lines.close();

const query = Array.from({ length: 1200 }, (_, index) => `k${index}=1`).join("&");
console.log("maxKeys", Object.keys(querystring.parse(query)).length);
console.log("maxBuffer", ...[0, 1].map((more) => spawnSync("head", ["-c", 2 ** 20 + more, "/dev/zero"]).error?.code));
console.log("killSignal", spawnSync("sleep", ["9"], { timeout: 10 }).signal);

const writer = fs.createWriteStream("file");
show("write stream", writer, "writableHighWaterMark flags mode autoClose");
writer.end(() => show("read stream", fs.createReadStream("file").resume(), "readableHighWaterMark flags mode autoClose end"));
