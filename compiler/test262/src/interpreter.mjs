// Runs scripts. The arguments together are their texts, as an array in JSON.
import { collect, evalScript } from "ingot:internals";

const [host, ...scripts] = JSON.parse(process.argv.slice(2).join(""));
evalScript(host);
Object.assign($262, { evalScript, gc: collect });
// A test may have broken the iteration of arrays by the time that its epilogue runs.
for (let index = 0; index < scripts.length; index++) evalScript(scripts[index]);
