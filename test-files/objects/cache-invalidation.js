// One site sees each change to the objects and prototypes that it has cached.
const read = (o) => o.p;
const write = (o, v) => { o.p = v; return Object.hasOwn(o, "p"); };
const warm = (f) => { let last; for (let i = 0; i < 20; i++) last = f(); console.log(last); };
const top = {}, middle = Object.create(top), make = () => Object.create(middle);
warm(() => read(make()));
top.p = "top"; warm(() => read(make()));
top.p = "changed"; warm(() => read(make()));
middle.p = "shadow"; warm(() => read(make()));
delete middle.p; warm(() => read(make()));
warm(() => write(make(), 1));
Object.defineProperty(top, "p", { get() { return "getter"; }, set(v) {}, configurable: true });
warm(() => [read(make()), write(make(), 1)]);
Object.setPrototypeOf(middle, { p: "other" }); warm(() => [read(make()), write(make(), 1)]);
Object.setPrototypeOf(middle, new Proxy({}, { get: () => "trap" })); warm(() => read(make()));
warm(() => read("text")); String.prototype.p = "string"; warm(() => read("text"));
warm(() => [function () {}, function* () {}, async () => {}].map((f) => f.constructor.name));
const holes = [1, , 3];
warm(() => [holes[1], holes.includes("inherited"), ...holes]);
Array.prototype[1] = "inherited"; warm(() => [holes[1], holes.includes("inherited"), ...holes].join());
const parent = { q: "parent" }, tables = [Object.create(parent), Object.create(parent)];
for (const table of tables) { table.x = table.y = 1; delete table.x; }
const readAll = () => tables.map((table) => table.q).join();
warm(readAll); tables[1].q = "own"; warm(readAll); delete parent.q; warm(readAll);
Object.defineProperty(parent, "q", { get: () => "getter" }); warm(readAll);
