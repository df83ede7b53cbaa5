const Module = require("node:module");
const path = require("node:path");
const short = (text) => text.replaceAll(__dirname, "~");
function attempt(action) {
  try {
    return action();
  } catch (error) {
    return `${error.name} ${error.code} ${short(error.message).split("\n")[0]}`;
  }
}

console.log("module", module.id, module.loaded, module.parent, require.main === process.mainModule && require.main === module, module instanceof Module);
console.log(Object.keys(module), Object.keys(require), module.constructor === Module.Module);
console.log(short(module.paths[0]), module.paths.at(-1), process.argv[1] === __filename);
console.log(require.resolve.paths("fs"), require.resolve.paths("./a").map(short), require.resolve("node:path"));

const first = require("./lib/counter");
console.log("cache", first, require("./lib/counter.js") === first, module.children.map((child) => short(child.id)));
delete require.cache[require.resolve("./lib/counter")];
console.log(require("./lib/counter"), require.cache[require.resolve("./lib/counter")].parent === module);
console.log(attempt(() => require("./lib/flaky")), attempt(() => require("./lib/flaky")), module.children.length);

for (const request of ["", 1, "./absent", "absent-package", "node:absent", "test", "./lib/broken.json"]) {
  console.log("failure", attempt(() => require(request)).replace(/(broken.json:).*/, "$1"));
}
try {
  require("./lib/needs-absent");
} catch (error) {
  console.log(short(error.message), error.requireStack.map(short));
}

for (const name of ["en", "fr", "de", "deep/it", "absent"]) console.log("computed", attempt(() => require(`./locales/${name}`)));
console.log(require(path.join(__dirname, "lib", "located.js")), require("./lib/notes.txt"));
console.log(short(require.resolve("./counter", { paths: [path.join(__dirname, "lib")] })));
const other = Module.createRequire(__filename);
console.log(other("./lib/through-alias"), process.getBuiltinModule("path") === path, process.getBuiltinModule("absent"));

const { _load, _resolveFilename } = Module;
Module._load = function (request, ...rest) {
  return request === "virtual" ? "intercepted" : _load.call(this, request, ...rest);
};
Module._resolveFilename = function (request, ...rest) {
  return _resolveFilename.call(this, request.replace("@/", "./locales/"), ...rest);
};
const [virtual, aliased] = ["virtual", "@/en"];
console.log("hooks", require(virtual), require(aliased));
require.extensions[".hook"] = (loaded, filename) => (loaded.exports = short(filename));
console.log(require("./lib/custom.hook"));

const fresh = new Module("fresh", module);
fresh._compile("module.exports = [typeof require, __filename]", "/a/b.js");
console.log(fresh.exports, Module.wrap("x"), Module._nodeModulePaths("/a/node_modules/b"));
console.log(["fs", "node:fs", "test", "node:test", "absent"].map(Module.isBuiltin), Module.builtinModules.join());
