// stats: guard_exits == 0
// A hot loop over parsed data that contradicts its annotations. To time one lie: PROGRAM LIE ONE_IN ROUNDS
interface Item { id: number; price: number; qty: number; tags: number[] }

function make(i: number, lie: string): any {
  const item: any = { id: i, price: (i % 97) + 0.25, qty: i % 7, tags: [i % 3, i % 5, 1] };
  if (lie === "string") item.qty = String(item.qty);
  if (lie === "null") item.qty = null;
  if (lie === "boolean") item.qty = i % 2 === 0;
  if (lie === "object") item.tags = { 0: i % 3, 1: i % 5, 2: 1, length: 3 };
  return lie === "extra" ? { extra: 1, ...item } : item;
}

function cost(price: number, qty: number): number {
  return price * qty;
}

function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) {
    sum += cost(item.price, item.qty);
    const tags: number[] = item.tags;
    for (let i = 0; i < tags.length; i++) sum += tags[i];
  }
  return sum;
}

const [chosen, oneIn = "3", rounds = "5"] = process.argv.slice(2);
for (const lie of chosen ? [chosen] : ["none", "string", "null", "boolean", "object", "extra"]) {
  const made = Array.from({ length: 1000 }, (_, i) => make(i, i % Number(oneIn) === 0 ? lie : "none"));
  const items: Item[] = JSON.parse(JSON.stringify(made));
  let all = 0;
  for (let round = 0, count = Number(rounds); round < count; round++) all += total(items);
  console.log(lie, all);
}
