import * as main from "./main.mjs";
try { main.late; } catch (error) { console.log(main.hoisted(), error.name); }
await null;
console.log("slow");
export const ready = true;
