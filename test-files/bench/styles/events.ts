// Exercises listeners: a typed event emitter with rest arguments, optional calls and a Record of arrays.
const scale = Number(process.argv[2] ?? 1);

type Events = { order: [item: string, count: number]; refund: [item: string]; tick: [] };

function emitter<E extends Record<string, unknown[]>>() {
  const listeners: { [K in keyof E]?: ((...args: E[K]) => void)[] } = {};
  return {
    on<K extends keyof E>(name: K, listener: (...args: E[K]) => void) {
      (listeners[name] ??= []).push(listener);
    },
    emit<K extends keyof E>(name: K, ...args: E[K]) {
      listeners[name]?.forEach((listener) => listener(...args));
    },
  };
}

const ITEMS = ["tea", "coffee", "cocoa", "juice", "water"];
const shop = emitter<Events>();
const stock = new Map(ITEMS.map((item) => [item, 100]));
const totals = { sold: 0, refunded: 0, deliveries: 0, ticks: 0 };

shop.on("order", (item, count) => stock.set(item, stock.get(item)! - count));
shop.on("order", (_, count) => (totals.sold += count));
shop.on("refund", (item) => stock.set(item, stock.get(item)! + 1));
shop.on("refund", () => totals.refunded++);
shop.on("tick", () => totals.ticks++);
shop.on("tick", () => {
  for (const [item, left] of stock) {
    if (left >= 20) continue;
    stock.set(item, left + 100);
    totals.deliveries++;
  }
});

let seed = 41;
const random = (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;
for (let i = 0; i < 4_000_000 * scale; i++) {
  const roll = random(10);
  if (roll < 7) shop.emit("order", ITEMS[random(ITEMS.length)], 1 + random(4));
  else if (roll < 9) shop.emit("refund", ITEMS[random(ITEMS.length)]);
  else shop.emit("tick");
}
console.log(JSON.stringify([totals, [...stock]]));
