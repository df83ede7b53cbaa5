import assert from "node:assert";

import channels from "node:diagnostics_channel";
import path from "node:path";
import { PerformanceObserver, createHistogram, performance } from "node:perf_hooks";
import querystring from "node:querystring";
import readline from "node:readline";
import { createInterface } from "node:readline/promises";
import { PassThrough, Readable } from "node:stream";
import timers from "node:timers/promises";
import url from "node:url";
import util, { MIMEType, inspect, parseArgs, types } from "node:util";

function show(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.name, error.code, JSON.stringify(error.message));
  }
}
const line = (...values) =>
  console.log(values.map((value) => inspect(value, { breakLength: Infinity, compact: true, depth: 5 })).join(" "));

const sample = {
  z: 1234567.1234,
  get a() {
    return 1;
  },
  get b() {
    return { c: 2n ** 40n };
  },
  list: [1, { deep: { deeper: "x".repeat(70) } }],
  map: new Map([["k", null]]),
};
for (const options of [
  { compact: true },
  { compact: false, depth: 0 },
  { sorted: true, getters: true, numericSeparator: true },
  { colors: true, depth: 1 },
  { compact: 1, maxStringLength: 3 },
]) {
  console.log(inspect(sample, options));
}
console.log(
  inspect(new Proxy([1], {}), { showProxy: true }),
  inspect(sample, false, 0),
  util.formatWithOptions({ colors: true }, "%s %O", 1, 2),
);
console.log(
  inspect(
    {
      [inspect.custom]: (depth, options, inner) =>
        `${depth} ${options.mine} ${options.stylize("s", "special")} ${inner([1], options)}`,
    },
    { colors: true, mine: 7 },
  ),
);
console.log("%s %s", Buffer.from("bytes"), new URL("http://a"), new Proxy({ [inspect.custom]: () => "target" }, {}));
inspect.defaultOptions.depth = 0;
console.log({ a: { b: 1 } });
inspect.defaultOptions = { depth: 2 };

const values = [
  new Map(),
  new Set().values(),
  async function* () {},
  Object(1n),
  new Date(),
  /a/,
  new Proxy({}, {}),
  new Error(),
  Buffer.of(),
  new SharedArrayBuffer(),
  new DataView(new ArrayBuffer()),
  (function* () {})(),
  Promise.resolve(),
  Object.create(Map.prototype),
];
for (const value of values)
  console.log(
    Object.keys(types)
      .filter((name) => types[name](value))
      .join(),
  );
const cyclic = () => {
  const object = { set: new Set([{ a: [1] }]) };
  return (object.self = object);
};
line(
  ...[
    [cyclic(), cyclic()],
    [
      [, 1],
      [undefined, 1],
    ],
    [new Map([[{}, 1]]), new Map([[{}, 2]])],
    [new Date(1), new Date(1)],
    [Object.create(null), {}],
    [Buffer.of(1), Buffer.of(1)],
    [new Error("a"), new Error("b")],
    [Object(1), Object(2)],
  ].map(([a, b]) => util.isDeepStrictEqual(a, b)),
);

const options = {
  all: { type: "boolean", short: "a" },
  file: { type: "string", short: "f", multiple: true },
  color: { type: "boolean", default: true },
};
line(
  parseArgs({
    args: ["-afx", "--file", "y", "--no-color", "--", "-a"],
    options,
    allowPositionals: true,
    allowNegative: true,
    tokens: true,
  }),
);
line(parseArgs({ args: ["--x=1", "-yz", "w"], strict: false }));
for (const args of [["-x"], ["w"], ["-f"], ["--file", "-a"], ["--all=1"]]) show(() => parseArgs({ args, options }));
line(
  util.parseEnv("B = 1 # note\n# C=2\nexport A=\"x\\ny\"\nD='a\n#b'\nE="),
  util.diff(["a", "b"], ["b", "c"]),
  util.getSystemErrorName(-2),
  util.toUSVString("\ud800"),
);
const styled = util.styleText(["bold", "red"], `a${util.styleText("blue", "b", { validateStream: false })}c`, {
  validateStream: false,
});
line(
  styled,
  util.stripVTControlCharacters(`${styled}\x1b]8;;http://a\x07link\x1b]8;;\x07`),
  util.styleText("red", "piped"),
);
const mime = new MIMEType(' Text/HTML ; Charset="utf\\"8" ; a=b;a=c;bad');
line(`${mime}`, mime.essence, [...mime.params]);
show(() => new MIMEType("a/b c"));
util.callbackify(async () => Promise.reject(null))((error) => console.log(error.code));
console.log(
  await util.promisify(setTimeout)(1, "slept"),
  await timers.setImmediate("next"),
  util.getCallSites(1)[0].lineNumber,
);
await timers
  .setTimeout(1e6, 0, { signal: AbortSignal.timeout(1) })
  .catch((error) => console.log(error.name, error.cause.name));
for await (const tick of timers.setInterval(1, "tick")) {
  console.log(tick);
  break;
}

process.noDeprecation = true;
for (const text of [
  "HTTP://u%20:p@Ex.COM:80/a b\\c?x=1&x=2#h",
  "/p?q",
  "//host/p",
  "mailto:a@b.c",
  "http://[::1]:8",
  "http://é.com",
  "file:///a",
  "a/b#c",
  "javascript:a b",
  "git+ssh://git@h:22/r",
  " http://a?b ",
]) {
  line(Object.values(url.parse(text)));
}
line(
  url.parse("/?a=1&b", true),
  url.format({ protocol: "https", hostname: "::1", port: 1, pathname: "a?", query: { a: [1, 2] }, hash: "h" }),
);
for (const base of ["http://a/b/c/d;p?q", "/x/y", "x/y", "foo:a/b"]) {
  line(
    ...["g", "../../../g", "./", "?y", "#s", "//g", "/g/./h/..", "", "https://o/p", "..", "http:g"].map((relative) =>
      url.resolve(base, relative),
    ),
  );
}
line(
  url.pathToFileURL("/a b%#?\\~/é/").href,
  url.fileURLToPath("file:///a%20b"),
  url.domainToASCII("é.com"),
  url.domainToUnicode("xn--9ca.com"),
  { ...url.urlToHttpOptions(new URL("http://u:p@[::1]:8/a?b")) },
);
for (const action of [
  () => url.fileURLToPath("http://a"),
  () => url.fileURLToPath("file://a/b"),
  () => url.parse("http://a:b/"),
  () => url.format(new URL("http://u@a/?q#h"), { auth: false, search: false }),
])
  show(action);
line(
  querystring.parse("a=1&a=2&b&&=c&d=%E2%82%AC+%zz%41"),
  querystring.parse("a:1;b:2", ";", ":", { maxKeys: 1 }),
  querystring.stringify({ "a b": [1, null], c: "é!", d: {}, e: [] }),
);

const { win32 } = path;
for (const text of [
  "C:\\a\\..\\b/c.txt",
  "c:a",
  "//server/share/x/",
  "\\a\\.\\b",
  "a//b/..",
  "",
  "C:\\",
  "\\\\?\\C:\\a",
]) {
  line(
    win32.normalize(text),
    win32.isAbsolute(text),
    win32.dirname(text),
    win32.basename(text),
    Object.values(win32.parse(text)),
  );
}
line(
  win32.join("a", "", "..\\..", "b"),
  win32.join("//s", "h"),
  win32.resolve("C:\\a", "D:\\b", "c"),
  win32.relative("C:\\A\\b", "c:\\a\\d"),
  win32.relative("C:\\a", "D:\\a"),
  win32.toNamespacedPath("C:\\a"),
  win32.format({ dir: "a", name: "b", ext: "c" }),
);
line(
  path.matchesGlob("a/b/c.js", "a/**/*.{js,ts}"),
  path.matchesGlob("a/.b", "a/*"),
  path.posix === path,
  win32.posix === path,
);

const long = (odd) => Array.from({ length: 30 }, (_, index) => (index === odd || index === odd + 6 ? "x" : index));
const raise = (error) => () => {
  throw error;
};
for (const action of [
  () => assert.strictEqual(1, 2),
  () => assert.strictEqual("hello world", "hello there"),
  () => assert.strictEqual(0, -0),
  () => assert.strictEqual({}, {}),
  () => assert.strictEqual({ a: 1 }, 1, "mine"),
  () => assert.deepStrictEqual({ a: 1 }, { a: 1, b: 2 }),
  () => assert.deepStrictEqual(long(10), long(40)),
  () => assert.deepStrictEqual(new Error("a"), new Error("b")),
  () => assert.notStrictEqual(1, 1),
  () => assert.notDeepStrictEqual({ a: 1 }, { a: 1 }),
  () => assert.deepEqual({ a: 1 }, { a: 2 }),
  () => assert.deepEqual([1, new Set([2])], ["1", new Set(["2"])]),
  () => assert.strict.equal(1, "1"),
  () => assert.equal(1, 2),
  () => assert.ok(1 > ")".length),
  () => assert(null, "why"),
  () => assert.fail(),
  () => assert.match("a", /b/),
  () => assert.ifError(0),
  () => assert.partialDeepStrictEqual({ a: [1, 2, 3], b: 1 }, { a: [1, 3] }),
  () => assert.throws(() => {}, TypeError),
  () => assert.throws(raise(new Error("e")), TypeError),
  () => assert.throws(raise(new Error("e")), { message: /e/, code: 1 }),
  () => assert.throws(raise(new Error("e")), /x/),
  () => assert.doesNotThrow(raise(new Error("e"))),
])
  show(action);
await assert.rejects(async () => {}).catch((error) => console.log(error.message, Object.keys(error)));

line(
  await Array.fromAsync(readline.createInterface({ input: Readable.from(["a\r", "\nb\n\nc"]), crlfDelay: Infinity })),
);
const [input, output] = [new PassThrough(), new PassThrough({ encoding: "utf8" })];
const terminal = createInterface({ input, output, terminal: true, completer: (typed) => [["hello"], typed] });
for (const keys of ["ac\x1b[Db\r", "x y\x17\x1b[A\x1b[A\x01-\r"]) {
  const answer = terminal.question("? ");
  input.write(keys);
  line(await answer, terminal.history);
}
terminal.close();
await terminal.question("? ").catch((error) => console.log(error.code));
const keyboard = new PassThrough();
readline.emitKeypressEvents(keyboard);
keyboard.on("keypress", (text, key) => line(text, Object.values(key))).write("A\x03\x1b[1;5C\x1bb\x1b[3~\x1bOP€");
await timers.setImmediate();

const logged = new PassThrough({ encoding: "utf8" });
const own = new console.Console(logged);
own.group("%d items", 2);
own.count();
own.table([{ a: 1 }]);
own.assert(false, "no");
console.log(logged.read());

const tracing = channels.tracingChannel("job");
tracing.subscribe(
  Object.fromEntries(
    ["start", "end", "asyncEnd", "error"].map((phase) => [phase, (context, name) => line(name, context)]),
  ),
);
await tracing.tracePromise(async () => 5, { id: 1 });

const histogram = createHistogram();
for (const value of [1, 2, 9]) histogram.record(value);
line(histogram.count, histogram.max, histogram.mean, histogram.percentile(50));
const observed = new Promise((resolve) =>
  new PerformanceObserver((list) => resolve(list.getEntries().map(({ name }) => name))).observe({
    entryTypes: ["mark"],
  }),
);
performance.mark("a");
console.log(await observed);

const { port1, port2 } = new MessageChannel();
port1.postMessage({ a: [1] });
console.log(await new Promise((resolve) => (port2.onmessage = ({ data }) => resolve(data))));
port1.postMessage(2);
console.log((await new Promise((resolve) => (port2.onmessage = resolve))) instanceof MessageEvent);
port2.close();
