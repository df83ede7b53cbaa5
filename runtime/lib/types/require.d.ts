/**
 * Loads a library file or a built-in module on first use. The specifier must be a literal:
 * `require<typeof import("./x.ts")>("./x.ts")`.
 *
 * With `neededBy`, a list of literals, the file is compiled in only if the program's own source mentions one of
 * those names. Otherwise the call throws.
 */
declare function require<Exports>(specifier: string, neededBy?: readonly string[]): Exports;
