const EventEmitter = require("node:events");
const { AsyncLocalStorage, AsyncResource } = require("node:async_hooks");

function Legacy() {
  EventEmitter.call(this);
}
Object.setPrototypeOf(Legacy.prototype, EventEmitter.prototype);
const emitter = new Legacy();
const first = (...args) => console.log("first", args);
emitter.on("removeListener", (name, listener) => console.log("removed", name, listener === first));
emitter.once("a", first).prependListener("a", () => emitter.on("a", () => console.log("added while emitting")));
console.log(
  emitter.listenerCount("a"),
  emitter.listeners("a")[1] === first,
  emitter.rawListeners("a")[1].listener === first,
);
console.log(emitter.emit("a", 1, 2), emitter.emit("b"), emitter.eventNames(), emitter._eventsCount);
emitter.removeAllListeners();
console.log(emitter.eventNames(), Object.assign({}, EventEmitter.prototype).on("x", first).emit("x", "mixed in"));
for (const action of [
  () => emitter.emit("error", { a: 1 }),
  () => emitter.on("a", 5),
  () => emitter.setMaxListeners(-1),
]) {
  try {
    action();
  } catch (error) {
    console.log(String(error), error.code);
  }
}

console.log(new EventEmitter());

async function iteration() {
  setImmediate(() => emitter.emit("ready", 1, 2));
  console.log(await EventEmitter.once(emitter, "ready"), emitter.listenerCount("error"));
  await EventEmitter.once(emitter, "never", { signal: AbortSignal.abort("why") }).catch((error) =>
    console.log(error.name, error.cause),
  );
  const values = EventEmitter.on(emitter, "value", { close: ["done"] });
  for (const name of ["value", "value", "done"]) emitter.emit(name, name);
  for await (const value of values) console.log(value);
  const capturing = new EventEmitter({ captureRejections: true }).on("a", () => Promise.reject(new Error("rejected")));
  capturing.emit("a");
  console.log((await EventEmitter.once(capturing, "error"))[0].message);
  const target = new EventTarget();
  target.addEventListener("a", first);
  console.log(EventEmitter.getEventListeners(target, "a"));
}

async function contexts() {
  const storage = new AsyncLocalStorage();
  const seen = [];
  const note = (where) => () => seen.push(`${where}:${storage.getStore()}`);
  const gate = Promise.withResolvers();
  gate.promise.then(note("outside"));
  let bound;
  const task = (name) =>
    storage.run(name, async () => {
      process.nextTick(note("tick"));
      queueMicrotask(note("microtask"));
      gate.promise.then(note("then"));
      bound = AsyncResource.bind(note("bound"));
      await 1;
      note("await")();
      await { then: (resolve) => resolve(note("thenable")()) };
      storage.exit(note("exit"));
      await new Promise((resolve) => setTimeout(() => resolve(note("timer")()), 1));
      await new Promise((resolve) => setImmediate(() => resolve(note("immediate")())));
    });
  const both = Promise.all([task("a"), task("b")]);
  storage.run("resolver", gate.resolve);
  process.once("unhandledRejection", note("unhandled"));
  storage.run("rejecter", () => Promise.reject());
  await both;
  bound();
  note("after")();
  storage.enterWith("entered");
  await null;
  note("enterWith")();
  console.log(seen.sort().join("\n"));
}

iteration().then(contexts);

// A listener is called, whatever it has under the name `call`.
const ownCall = Object.assign(() => console.log("listener"), { call: () => console.log("call") });
new (require("node:events"))().on("a", ownCall).once("a", ownCall).emit("a");
