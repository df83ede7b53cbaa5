// The frames of this file alone are shown, without their folder, and without the frames of builtins.
function frames(error: unknown): string {
  const [first, ...rest] = (error as Error).stack!.split("\n");
  const own = rest.filter((line) => line.includes("stack.ts:")).map((line) => line.replace(/[^ (]*stack\.ts/, "stack.ts"));
  return [first, ...own].join("\n");
}
function show(work: () => unknown): void {
  try {
    work();
  } catch (error) {
    console.log(frames(error));
  }
}

interface Sized { size: number }
class Shape<T extends Sized> {
  size: number;
  constructor(from: T) { this.size = from.size; }
  grow(by: number): number { if (by < 0) throw new RangeError("shrinks"); return this.size + by; }
  static of(from: Sized): Shape<Sized> { return new Shape<Sized>(from); }
  get broken(): never { throw new Error("getter"); }
}
class Square extends Shape<Sized> {
  constructor(from: Sized) { super(from); }
}
show(() => Shape.of(undefined!));
show(() => new Square(null!));
show(() => Shape.of({ size: 1 }).grow(-1));
const unit = Shape.of({ size: 1 });
show(() => unit.broken);
const tools = { cut(): void { /* é😀 */ throw new Error("literal"); }, list: [(): void => (undefined as any)()] };
show(() => tools.cut());
function Old(this: any, fails: boolean) { if (fails) throw new Error("old"); }
Old.prototype.run = function () { throw new Error("prototype"); };
show(() => new (Old as any)(true));
show(() => new (Old as any)(false).run());
function* generate() { yield 1; throw new Error("generator"); }
show(() => { const steps = generate(); steps.next(); steps.next(); });

// Calls that are inlined, with an error from a call, from a failed guard, and from within a builtin's callback.
function leaf(item: Sized, limit: number): number {
  if (item.size === limit) throw new Error("hot");
  return item.size * 2;
}
function middle(item: Sized, limit: number): number { return leaf(item, limit) + 1; }
function sum(items: Sized[], limit: number): number {
  let total = 0;
  for (const item of items) total += middle(item, limit);
  return total;
}
const items = Array.from({ length: 500 }, (_, size) => ({ size }));
show(() => sum(items, 400));
show(() => sum([...items, JSON.parse("null")], -1));
show(() => items.map((item) => middle(item, 300)));
function twice(n: number): number { return n & 1 ? leaf(items[n], 7) : leaf(items[n], 8); }
for (const start of [0, 8]) show(() => { for (let n = start; n < 20; n++) twice(n); });

// An error that is caught and thrown on keeps its frames.
function doomed(item: Sized): number { try { return leaf(item, item.size); } catch (error) { throw error; } }
show(() => { for (const item of items) doomed(item); });

class Failure extends Error {
  constructor(message: string) { super(message); this.name = "Failure"; }
}
class Deeper extends Failure {}
function fail(): never { throw new Deeper("subclass"); }
show(fail);

function helper(skipped?: Function): object { const target = { name: "Plain" }; Error.captureStackTrace(target, skipped); return target; }
function caller(skipped?: Function): object { return helper(skipped); }
for (const skipped of [undefined, helper, caller, fail]) console.log(frames(caller(skipped)));

function recurse(depth: number): Error { return depth === 0 ? new Error("deep") : recurse(depth - 1); }
for (const limit of [0, 2, 10, 40]) {
  Error.stackTraceLimit = limit;
  console.log(limit, recurse(60).stack!.split("\n").length);
}
Error.stackTraceLimit = Infinity;
console.log(frames(recurse(500)).split("\n").length);
(Error as any).stackTraceLimit = "none";
console.log(recurse(1).stack);
Error.stackTraceLimit = 3;
function overflow(): number { return overflow() + 1; }
try { overflow(); } catch (error) { console.log(frames(error).replace(/:\d+\)/g, ")")); }
Error.stackTraceLimit = 10;

const late = new Error("before");
late.message = "after";
console.log(frames(late), Object.keys(Object.getOwnPropertyDescriptor(late, "stack")!), Object.create(late).stack === late.stack);
late.stack = "replaced";
console.log(late.stack, Object.freeze(new Error("frozen")).stack!.startsWith("Error: frozen\n    at "));

const original = Error.prepareStackTrace!;
Error.prepareStackTrace = (_, sites) => sites;
class Probe {
  sites: any;
  constructor() { this.sites = this.look(); }
  look(): unknown { return new Error().stack; }
}
for (const site of new Probe().sites.slice(0, 3)) {
  const names = ["getFunctionName", "getMethodName", "getTypeName", "getLineNumber", "getColumnNumber"];
  const more = ["getPosition", "getThis", "getFunction", "getEvalOrigin", "isToplevel", "isConstructor", "isNative", "isEval", "isAsync"];
  console.log(JSON.stringify([...names, ...more].map((name) => site[name]())), site.getFileName().endsWith("stack.ts"));
}
Error.prepareStackTrace = (error, sites) => `[${new Error("inner").stack!.split("\n")[0]}] ${original(error, sites.slice(0, 1))}`;
console.log(frames(new TypeError("wrapped")));
Error.prepareStackTrace = original;

async function inner(): Promise<void> { await null; throw new Error("async"); }
async function between(): Promise<void> { await inner().then(() => {}); }
async function outer(): Promise<void> { try { await between(); } catch (error) { console.log(frames(error)); } }
await outer();
export {};
