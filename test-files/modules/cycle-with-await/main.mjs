// A cycle with top-level `await` runs in the order of the specification.
import { ready } from "./slow.mjs";
import "./quick.mjs";
export function hoisted() { return "hoisted"; }
export const late = 1;
console.log("main", ready);
