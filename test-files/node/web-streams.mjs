import { Duplex, PassThrough, Readable, Writable } from "node:stream";
import { finished, pipeline } from "node:stream/promises";
import web from "node:stream/web";

const failure = (error) => console.log("rejected:", error?.code ?? error);
const all = (stream) => Array.fromAsync(stream);
console.log(
  web.ReadableStream === ReadableStream,
  new ReadableStream(),
  new WritableStream(),
  `${new TransformStream()}`,
);

let count = 0;
const counter = new ReadableStream(
  {
    pull: (controller) => (console.log("pull", controller.desiredSize), controller.enqueue(count++)),
    cancel: (why) => console.log("cancel", why),
  },
  new CountQueuingStrategy({ highWaterMark: 2 }),
);
const reader = counter.getReader();
console.log(await reader.read(), await reader.read(), counter.locked);
await counter.cancel().catch(failure);
await reader.cancel("enough");
console.log(await reader.read(), await reader.closed);
reader.releaseLock();
await reader.read().catch(failure);

const [left, right] = ReadableStream.from(["a", Promise.resolve("b")]).tee();
console.log(await all(left), await all(right));

const writable = new WritableStream({
  write: (chunk) => console.log("write", chunk),
  close: () => console.log("close"),
});
const writer = writable.getWriter();
writer.write(1);
console.log(writer.desiredSize);
await writer.ready;
await Promise.all([writer.write(2), writer.close()]);
await writer.write(3).catch(failure);
const aborted = new WritableStream({
  start: ({ signal }) => signal.addEventListener("abort", () => console.log("signal")),
  abort: console.log,
}).getWriter();
await Promise.allSettled([aborted.write(1).catch(failure), aborted.abort("stop"), aborted.closed.catch(failure)]);

const twice = new TransformStream({
  transform: (chunk, controller) => controller.enqueue(chunk + chunk),
  flush: (controller) => controller.enqueue("\ud83d"),
});
console.log(
  await all(
    ReadableStream.from(["é", "b"])
      .pipeThrough(twice)
      .pipeThrough(new TextEncoderStream())
      .pipeThrough(new TextDecoderStream()),
  ),
);
await new ReadableStream({
  pull: (controller) => controller.enqueue(1),
  cancel: (why) => console.log("cancelled by", why),
})
  .pipeTo(new WritableStream({ write: () => Promise.reject("sink") }))
  .catch(failure);
await new ReadableStream({ pull: () => Promise.reject("source") })
  .pipeTo(new WritableStream({ abort: (why) => console.log("aborted by", why) }))
  .catch(failure);
await new ReadableStream().pipeTo(new WritableStream(), { signal: AbortSignal.abort("signal") }).catch(failure);
await all(
  ReadableStream.from([1]).pipeThrough(new TransformStream({ transform: () => Promise.reject("transform") })),
).catch(failure);

let next = 1;
const bytes = new ReadableStream({
  type: "bytes",
  pull(controller) {
    const request = controller.byobRequest;
    if (next === 1) controller.enqueue(new Uint8Array([next++, 0, 9]));
    else if (next < 5) ((request.view[0] = next++), request.respond(1));
    else (controller.close(), request.respond(0));
  },
}).getReader({ mode: "byob" });
console.log(
  await bytes.read(new Uint16Array(4)),
  await bytes.read(new Uint8Array(8), { min: 4 }),
  await bytes.read(new Uint8Array(1)),
);

console.log(await all(Readable.toWeb(Readable.from([Buffer.from("hi")], { objectMode: false }))));
console.log(await Readable.fromWeb(ReadableStream.from(["x", "y"]), { objectMode: true }).toArray());
const through = new PassThrough({ encoding: "utf8" });
through.on("data", console.log);
await ReadableStream.from(["to ", "node"]).pipeTo(Writable.toWeb(through));
console.log(await Duplex.fromWeb(new TransformStream(), { encoding: "hex" }).end("a").toArray());
const last = new WritableStream({ write: (chunk) => console.log("piped", chunk) });
await Promise.all([finished(last), pipeline(Readable.from([1, 2]), new TransformStream(), last)]);
