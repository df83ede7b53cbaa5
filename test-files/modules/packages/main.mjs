import { createRequire } from "node:module";
import dual from "dual";
import feature from "dual/features/one";
import self from "app/self";
import internal from "#internal";
import legacy from "legacy.js";
import { load } from "host";
import * as assigned from "./forms/assigned.cjs";
import * as literal from "./forms/literal.cjs";
import * as passed from "./forms/passed.cjs";
import * as starred from "./forms/starred.mjs";
import { a, viaGetter } from "./forms/assigned.cjs";

const require = createRequire(import.meta.url);
const short = (text) => text.replace(/.*\/node_modules\//, "");
const codeOf = (error) => error.code ?? error.name;

console.log("resolution", dual, require("dual"), feature, self, internal, legacy);
console.log(short(import.meta.resolve("dual")), short(require.resolve("dual")), short(require.resolve("legacy.js/page.html")));
console.log(await import("dual/hidden.js").catch(codeOf), await import("#absent").catch(codeOf));
console.log(await import("absent/deep").catch((error) => error.message.split(" imported")[0]));
console.log(await import("legacy.js/page.html").catch(codeOf), await import("node:absent").catch(codeOf));
try {
  require("dual/hidden.js");
} catch (error) {
  console.log(error.code);
}
for (const name of ["one", "two", "three"]) console.log(await import(`dual/features/${name}`).then((found) => found.default, codeOf));
console.log("plug-in", load("plugin"));

for (const namespace of [assigned, literal, passed, starred]) console.log("names", Object.keys(namespace).join());
console.log(a, viaGetter, assigned.never, assigned.default === assigned["module.exports"], starred.a);
console.log(await import("./forms/imports-unseen.mjs").catch((error) => `${error.name}: ${error.message.split(".")[0]}`));
console.log((await import(["./forms", "starred.mjs"].join("/"))) === starred);
