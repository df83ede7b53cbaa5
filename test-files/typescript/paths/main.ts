// flags: --input-type module
// `paths` maps a specifier, and `verbatimModuleSyntax` keeps an import that is never used.
import { unused } from "@lib/effect";
console.log(["ma", "in"].join(""));
