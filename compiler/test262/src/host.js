// What test262 expects of its host. It keeps hold of the builtins that it needs, since tests replace them.
const $262Finish = (() => {
  const { log } = console;
  const { apply, defineProperty } = Reflect;
  const transfer = globalThis.ArrayBuffer?.prototype.transfer;
  const define = (name, value) => defineProperty(globalThis, name, { value, writable: true, configurable: true });

  define("print", (message) => log(`${message}`));
  define("$262", {
    global: globalThis,
    detachArrayBuffer(buffer) {
      if (!buffer.detached) apply(transfer, buffer, [0]);
    },
  });
  // The language leaves unhandled rejections to the host, and many tests have them.
  globalThis.process?.on?.("unhandledRejection", () => {});
  return () => log("Test262:Finished");
})();
