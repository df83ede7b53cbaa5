// `for...in` runs the traps of a proxy as Node does, wherever that is in the chain.

function logged(name, target) {
  const trap = (kind) => (...args) => (console.log(" ", name, kind, args[1] ?? ""), Reflect[kind](...args));
  return new Proxy(target, Object.fromEntries(["ownKeys", "has", "getOwnPropertyDescriptor", "getPrototypeOf"].map((kind) => [kind, trap(kind)])));
}
const withHidden = (object) => Object.defineProperty(object, "hidden", { value: 0, configurable: true });

for (const wrap of [(target) => logged("receiver", target), (target) => ({ __proto__: logged("parent", target), own: 1, a: 2 })]) {
  const target = withHidden({ __proto__: { hidden: 1, b: 1, far: 1 }, a: 1, b: 2, c: 3 });
  for (const key in wrap(target)) {
    console.log(key);
    delete target.b;
    delete target.c;
  }
}
