import cluster from "node:cluster";
import { Console } from "node:console";
import { O_RDONLY, ENOENT } from "node:constants";
import { constants, Http2ServerRequest } from "node:http2";
import punycode from "node:punycode";
import vm from "node:vm";
import { isMainThread, parentPort, threadId } from "node:worker_threads";

console.log(cluster.isPrimary, isMainThread, parentPort, threadId, O_RDONLY, ENOENT, global === globalThis);
console.log(Object.keys(constants).length, constants.HTTP2_HEADER_PATH, {} instanceof Http2ServerRequest);
console.log(navigator.userAgent, navigator.hardwareConcurrency > 0, navigator instanceof Navigator, "navigator" in globalThis);

for (const name of ["mañana.com", "例え。テスト", "a@bücher.de", "💩.la", "plain", "ليهمابتكلموشعربي؟"]) {
  console.log(punycode.toASCII(name), punycode.toUnicode(punycode.toASCII(name)));
}
for (const bad of ["a-!", "é-a", "99999999999"]) {
  try {
    punycode.decode(bad);
  } catch (error) {
    console.log(error.message);
  }
}

console.log(vm.runInThisContext("1 + 1"), new vm.Script("[typeof require]").runInThisContext(), vm.compileFunction("return a", ["a"])(3));

const [out, errors] = [[], []];
const own = new Console({ stdout: { write: (text) => out.push(text) }, stderr: { write: (text) => errors.push(text) }, ignoreErrors: false });
const { group, log, count, warn, table } = own;
console.count();
group("group");
log("%d", 1, { a: [1] });
count();
table([1]);
warn("warning");
console.log(out, errors, own instanceof console.Console);
