// EventTarget, AbortController and DOMException.
const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
class Bus extends EventTarget {}
const bus = new Bus(), controller = new AbortController(), twice = (e) => console.log("plain", e.eventPhase, e.target === bus);
bus.addEventListener("a", twice); bus.addEventListener("a", twice);
bus.addEventListener("a", (e) => { console.log("once", e.detail); e.preventDefault(); }, { once: true });
bus.addEventListener("a", { handleEvent() { console.log("object"); } }, { signal: controller.signal });
console.log(bus.dispatchEvent(new CustomEvent("a", { detail: 7, cancelable: true })), bus, controller);
const either = AbortSignal.any([controller.signal, new AbortController().signal]);
controller.signal.onabort = (e) => console.log(e.type, e.isTrusted, either.aborted);
either.addEventListener("abort", () => console.log("either", either.reason.name));
controller.abort(); controller.abort();
console.log(bus.dispatchEvent(new Event("a")), controller.signal);
bus.removeEventListener("a", twice);
bus.addEventListener("a", (e) => e.stopImmediatePropagation()); bus.addEventListener("a", twice);
bus.dispatchEvent(new Event("a"));
attempt(() => controller.signal.throwIfAborted());
attempt(() => new AbortSignal());
attempt(() => new Event());
attempt(() => bus.dispatchEvent(1));
attempt(() => AbortSignal.timeout(-1));
const exception = new DOMException("gone", { name: "NotFoundError", cause: 1 });
console.log(String(exception), exception.code, exception.cause, exception instanceof Error, Object.keys(exception), DOMException.ABORT_ERR);
const timed = AbortSignal.timeout(1);
setTimeout(() => console.log(timed.reason.name, timed.reason.message), 30);
