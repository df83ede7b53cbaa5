// Optimised code adds a key to an instance before the runtime has ever seen the shape that this leads to.
// stats default: guard_exits == 0
export {};
class Item { id: number; constructor(id: number) { this.id = id; } }
const items: any[] = [];
for (let i = 0; i < 4; i++) {
  const item: any = new Item(i);
  if (i & 1) item.note = "odd";
  if (i & 2) item.weight = i / 4;
  items.push(item);
}
console.log(items);
