// `require` finds CommonJS, JSON and ES modules, and runs a file again once it leaves the cache.
const first = require("./counter.cjs");
console.log(first(), require("./counter.cjs")(), require.main === module);
delete require.cache[require.resolve("./counter.cjs")];
console.log(require("./counter.cjs")(), first());
console.log(require("./data.json"), require("./modern.mjs").named);
try { require("./absent"); } catch (error) { console.log(error.code); }
