import stream, {
  Duplex,
  PassThrough,
  Readable,
  Transform,
  Writable,
  addAbortSignal,
  compose,
  duplexPair,
  finished,
  pipeline,
} from "node:stream";
import * as promises from "node:stream/promises";
import { json, text } from "node:stream/consumers";

let log = [];
async function settle() {
  for (let turn = 0; turn < 30; turn++) await new Promise(setImmediate);
  await new Promise((resolve) => setTimeout(resolve, 5));
}
const describe = (value) =>
  value instanceof Error ? (value.code ?? value.message) : value instanceof stream ? "stream" : String(value);
const note =
  (name) =>
  (...args) =>
    void log.push(`${name}(${args.map(describe)})`);

function traced(name, emitter) {
  const { emit } = emitter;
  emitter.on("error", () => {});
  emitter.emit = function (event, ...args) {
    if (typeof event === "string" && (event !== "readable" || this.listenerCount(event) > 0))
      note(`${name}.${event}`)(...args.slice(0, 1));
    return emit.call(this, event, ...args);
  };
  return emitter;
}

async function scenario(name, run) {
  log = [];
  await Promise.try(run).catch(note("threw"));
  await settle();
  console.log(`${name}: ${log.join(" ")}`);
}

const source = (chunks, options) =>
  new Readable({
    ...options,
    read() {
      this.push(chunks.shift() ?? null);
    },
  });
const sink = (options) =>
  new Writable({ write: (chunk, _, done) => setImmediate(done, note("write")(chunk)), ...options });

await scenario("flowing", () => traced("r", source(["a", "b"])).on("data", () => {}));
await scenario("paused", () => {
  const readable = traced("r", source(["ab", "cde", "f"], { highWaterMark: 4 }));
  readable.on("readable", () => {
    for (let chunk; (chunk = readable.read(2)) !== null;) note("got")(chunk);
  });
});
await scenario("read all", () => {
  for (const encoding of [undefined, "utf8"]) {
    const readable = new Readable({ encoding, read() {} });
    for (const chunk of ["a", Buffer.of(0xc3), Buffer.of(0xa9)]) readable.push(chunk);
    readable.unshift("z");
    note("got")(readable.read(), readable.readableLength);
  }
});
await scenario("push after end", () => {
  const readable = traced("r", source([]));
  readable.push(null);
  readable.push("x");
});
await scenario("pressure", () => traced("r", source(["ab", "cd", "e"])).pipe(traced("w", sink({ highWaterMark: 2 }))));
await scenario("corked", () => {
  const writable = traced(
    "w",
    sink({ writev: (all, done) => done(note("writev")(all.length)), final: (done) => done(note("final")()) }),
  );
  writable.cork();
  writable.write("a", note("a"));
  writable.write("b", note("b"));
  writable.end("c", note("end"));
  writable.write("d", note("d"));
});
await scenario("ended", () => {
  const writable = traced(
    "w",
    new Writable({ write: (chunk, _, done) => done(), final: (done) => done(note("final")()) }),
  );
  writable.write("a", note("a"));
  writable.end("b", note("end")).on("finish", () => writable.end(note("again")));
  note("state")(writable.writableEnded, writable.writableFinished, writable.writable);
});
await scenario("failed write", () => {
  const writable = traced("w", new Writable({ write: (chunk, _, done) => done(new Error("full")) }));
  writable.write("a", note("a"));
  writable.write("b", note("b"));
  finished(writable, note("finished"));
});
await scenario("construct", () => {
  const duplex = new Duplex({
    construct: (done) => setImmediate(done),
    write: (chunk, _, done) => done(note("write")(chunk)),
    read() {
      this.push(null);
    },
  });
  traced("d", duplex).end("a").resume();
});
await scenario("transform", () => {
  const upper = new Transform({
    transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()),
    flush: (done) => done(null, "!"),
  });
  pipeline(source(["a", "b"]), traced("t", upper), traced("w", sink()), note("done"));
});
await scenario("broken pipeline", () => {
  const failing = new Transform({ transform: (chunk, _, done) => done(new Error("bad")) });
  pipeline(traced("r", source(["a", "b"])), traced("t", failing), traced("w", sink()), note("done"));
});
await scenario("premature", () => finished(traced("r", source([])).destroy(), note("finished")));
await scenario("aborted", () => traced("r", addAbortSignal(AbortSignal.abort(), source([]))));
await scenario("generators", async () => {
  const double = async function* (numbers) {
    for await (const number of numbers) yield number * 2;
  };
  note("sum")(
    await promises.pipeline([1, 2, 3], double, async (numbers) => (await Array.fromAsync(numbers)).join("+")),
  );
  note("composed")(await compose(Readable.from([1, 2]), double, new PassThrough({ objectMode: true })).toArray());
  note("from")(await Readable.from([4]).pipe(Duplex.from(double)).toArray());
  await promises.pipeline(new PassThrough(), sink(), { signal: AbortSignal.abort() }).catch(note("signal"));
});
await scenario("iteration", async () => {
  const readable = source([1, 2, 3], { objectMode: true });
  for await (const value of readable) if (value === 2) break;
  note("destroyed")(readable.destroyed);
  note("consumed")(await text(source([Buffer.of(0xc3), Buffer.of(0xa9)])), await json(source(["[1,", "2]"])));
  for await (const _ of new Readable({
    read() {
      this.destroy(new Error("lost"));
    },
  }));
});
await scenario("operators", async () => {
  const numbers = () => Readable.from([1, 2, 3, 4, 5]);
  const slowly = (number) => new Promise((resolve) => setTimeout(resolve, 5 - number, number * 10));
  note("map")(
    await numbers()
      .map(slowly, { concurrency: 3 })
      .filter((number) => number !== 20)
      .drop(1)
      .take(2)
      .toArray(),
  );
  note("others")(
    await numbers()
      .flatMap((number) => [number, 0])
      .reduce((a, b) => a + b),
    await numbers().some((n) => n > 4),
    await numbers().find((n) => n > 1),
  );
  await numbers().forEach(() => Promise.reject(new Error("step")));
});
await scenario("pair", async () => {
  const [left, right] = duplexPair();
  left.end("hello");
  note("got")(await text(right));
});
await scenario("functions", () => {
  function Old() {
    Readable.call(this, { objectMode: true });
  }
  Object.setPrototypeOf(Old.prototype, Readable.prototype);
  note("is")(new Old().readableObjectMode, PassThrough() instanceof Writable, new Old() instanceof stream.EventEmitter);
  const legacy = new stream();
  legacy.pipe(traced("w", sink()));
  legacy.emit("data", "old");
  legacy.emit("end");
  sink().write(5);
});
