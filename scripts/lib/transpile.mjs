// Makes Node run TypeScript as tsc emits it, under the nearest tsconfig.json.
import { readFileSync } from "node:fs";
import { createRequire, registerHooks } from "node:module";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ts = createRequire(resolve(process.env.INGOT_JS_TOOLS, "index.js"))("typescript");

function configuredOptions(fileName) {
  const config = ts.findConfigFile(dirname(fileName), ts.sys.fileExists);
  if (config === undefined) return {};
  return ts.parseJsonConfigFileContent(ts.readConfigFile(config, ts.sys.readFile).config, ts.sys, dirname(config)).options;
}

registerHooks({
  load(url, context, nextLoad) {
    if (!/^file:.*\.([cm]?ts|[jt]sx)$/.test(url)) return nextLoad(url, context);
    const fileName = fileURLToPath(url);
    const options = configuredOptions(fileName);
    const format = fileName.endsWith(".cts") || options.module === ts.ModuleKind.CommonJS ? "commonjs" : "module";
    const module = format === "module" ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS;
    const compilerOptions = { target: ts.ScriptTarget.ES2022, ...options, module };
    const { outputText } = ts.transpileModule(readFileSync(fileName, "utf8"), { fileName, compilerOptions });
    return { format, source: outputText, shortCircuit: true };
  },
});
