/**
 * Loads a library file or a built-in module on first use. The specifier must be a literal:
 * `require<typeof import("./x.ts")>("./x.ts")`.
 */
declare function require<Exports>(specifier: string): Exports;
