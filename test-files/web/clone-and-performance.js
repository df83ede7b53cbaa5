// structuredClone of errors, wrappers and buffers, and the performance timeline.
const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const error = structuredClone(new RangeError("far", { cause: { n: 1 } }));
console.log(error instanceof RangeError, error.message, error.cause, structuredClone(new DOMException("m", "AbortError")).code);
console.log(structuredClone([Object(1), Object("s"), , Object.assign([1], { x: 2 }), { get a() { return 1; }, [Symbol()]: 2 }]));
const buffer = new ArrayBuffer(8), views = structuredClone([new Int16Array(buffer, 2, 2), new DataView(buffer)], { transfer: [buffer] });
console.log(views[0], views[0].buffer === views[1].buffer, buffer.detached);
for (const value of [Symbol("s"), new WeakMap(), () => 1, new URL("a:b"), buffer]) attempt(() => structuredClone(value));
attempt(() => structuredClone(1, { transfer: [{}] }));
console.log(performance.now() <= performance.now(), Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 1000);
performance.mark("b", { startTime: 5 }); performance.mark("a", { startTime: 2, detail: [1] });
console.log(performance.measure("m", "a", "b").duration, performance.getEntriesByType("mark").map((entry) => entry.toJSON()));
performance.clearMarks("a");
attempt(() => performance.measure("m", "a"));
