declare module "ingot:library" {
  /** The module of that name, if the executable holds it. */
  export function getBuiltinModule(specifier: string): unknown;
  /** A function or a class that throws `ERR_NOT_IMPLEMENTED` with the name `feature`. */
  export function unimplemented(feature: string): (...args: unknown[]) => never;
}

declare module "ingot:commonjs" {
  export const Module: Function;
}
