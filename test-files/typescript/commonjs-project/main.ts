import greet, { computed } from "./compiled";
import plain from "./plain";
import * as whole from "./plain";
import { name } from "./data.json";

console.log(greet(), computed, plain(), whole.member, name);
console.log(require.main === module, __filename.startsWith(__dirname), require("./plain") === plain);
