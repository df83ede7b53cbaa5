// Weak references, weak maps and registries let go of their targets, but not before the turn ends.
import { collect } from "ingot:internals";

const COUNT = 200;
const turn = () => new Promise((resolve) => setImmediate(resolve));
const alive = (references) => references.filter((reference) => reference.deref() !== undefined).length;

const cleaned = [];
const registry = new FinalizationRegistry((held) => cleaned.push(held));
const token = {};
const map = new WeakMap();
const kept = {};
const [keys, values] = [[], []];

function populate() {
  for (let i = 0; i < COUNT; i++) {
    const key = i === 0 ? kept : {};
    map.set(key, { key });
    keys.push(new WeakRef(key));
    values.push(new WeakRef(map.get(key)));
    registry.register(key, i, i % 2 === 1 ? token : undefined);
  }
}

populate();
collect();
console.log(alive(keys), registry.unregister(token), registry.unregister(token));

await turn();
collect();
await turn();
await turn();
// A stale word on the stack may keep a few more alive.
console.log(alive(keys) < 10, alive(values) < 10, keys[0].deref() === kept, values[0].deref() === map.get(kept));
console.log(cleaned.length > COUNT / 2 - 10, cleaned.every((i) => i > 0 && i % 2 === 0));
