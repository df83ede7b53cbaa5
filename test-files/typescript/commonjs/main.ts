// flags: --input-type commonjs
// `import = require` and `export =`.
import add = require("./add.cjs");
console.log(add(1, 2), (function (this: unknown) { return this; })());
