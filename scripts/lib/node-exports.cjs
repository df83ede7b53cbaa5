// Prints a line for each of Node's built-in modules: its name, and then its public exports.
// These come of how this script is run.
delete process.mainModule;
delete process.noProcessWarnings;

for (const specifier of require("node:module").builtinModules) {
  const name = specifier.replace("node:", "");
  const exported = require(`node:${name}`);
  // An export that is nullish is missing in no way that a program could tell by reading it.
  const names = Object.keys(exported).filter((key) => !key.startsWith("_") && exported[key] != null);
  if (typeof exported === "function") names.push("default");
  console.log([name, ...names.sort()].join(" "));
}
