// modes: baseline all
// Each kind of recursion goes as deep as in Node, and ends in a RangeError that can be caught.
const ways = require("./depths.cjs");

// About as deep as Node goes. Its own limits vary a little with its compilers.
const depths = {
  call: 5000, apply: 3000, getter: 1500, construct: 1000, sort: 1500, "typed sort": 1500, generator: 1500, "direct eval": 2500, "interpreted function": 9000, "JSON.parse": 50000, flat: 6000,
  replace: 600, toJSON: 100, reviver: 400, deepStrictEqual: 800, "inspect.custom": 800, "proxy set": 1000,
  "proxy get": 7000, "proxy has": 7000, "proxy handler": 7000, "proxy prototype": 15000, "proxy call": 50000,
  "bound call": 50000, "bound construct": 50000, "bound instanceof": 1000, "iterator return": 9000,
  "iterator helpers": 7000, "disposable stacks": 1200, "eval of arrows": 900, "eval of parentheses": 1500,
  "eval of members": 7000, "regexp groups": 4000, "regexp lookaheads": 4000, "regexp classes": 4000,
};
for (const [name, go] of Object.entries(ways)) {
  try {
    go(depths[name] ?? 2000);
  } catch (error) {
    console.log(name, "stops early:", error.message);
  }
}

// Some of these succeed, in one engine or in both. The others cost more than their depth, so they are left out.
for (const [name, go] of Object.entries(ways).filter(([name]) => !/^(inspect |derived|JSON.stringify|regexp)/.test(name))) {
  try {
    go(300000);
  } catch (error) {
    if (!(error instanceof RangeError)) console.log(name, error);
  }
}
console.log(Object.keys(ways).length, "kinds ended");
