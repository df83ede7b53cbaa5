// Exercises `any`: cloning, comparing and validating nested documents by walking their keys.
const scale = Number(process.argv[2] ?? 1);

let seed = 23;
const random = (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;

function order(id: number): any {
  return {
    id,
    customer: { name: `customer ${random(100)}`, vip: random(4) === 0, address: { zip: random(99999), city: "Oslo" } },
    lines: Array.from({ length: 1 + random(5) }, () => ({ sku: `sku-${random(50)}`, count: random(9), price: random(900) / 4 })),
    note: random(3) === 0 ? null : "leave at the door",
  };
}

const schema: any = {
  id: "number",
  customer: { name: "string", vip: "boolean", address: { zip: "number", city: "string" } },
  lines: [{ sku: "string", count: "number", price: "number" }],
  note: "string",
};

function clone(value: any): any {
  if (Array.isArray(value)) return value.map(clone);
  if (value === null || typeof value !== "object") return value;
  const copy: any = {};
  for (const key of Object.keys(value)) copy[key] = clone(value[key]);
  return copy;
}

function differences(a: any, b: any): number {
  if (a === b) return 0;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return 1;
  if (Array.isArray(a)) return a.reduce((count: number, item: any, i: number) => count + differences(item, b[i]), 0);
  let count = 0;
  for (const key in a) count += differences(a[key], b[key]);
  return count;
}

function faults(value: any, rule: any): number {
  if (typeof rule === "string") return typeof value === rule ? 0 : 1;
  if (Array.isArray(rule)) return value.filter((item: any) => faults(item, rule[0]) > 0).length;
  return Object.keys(rule).reduce((count, key) => count + faults(value[key], rule[key]), 0);
}

const orders = Array.from({ length: 500 }, (_, id) => order(id));
let changed = 0;
let invalid = 0;
for (let round = 0; round < 300 * scale; round++) {
  for (const original of orders) {
    const draft = clone(original);
    if (random(2) === 0) draft.lines[0].count++;
    if (random(7) === 0) draft.customer.address.zip = "unknown";
    changed += differences(original, draft);
    invalid += faults(draft, schema);
  }
}
console.log(`changed ${changed} invalid ${invalid}`);
