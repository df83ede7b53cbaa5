declare module "ingot:library" {
  /** The module of that name, if the executable holds it. */
  export function getBuiltinModule(specifier: string): unknown;
  /** Whether a path is in the tree of the executable's own files. */
  export function isEmbedded(path: string): boolean;
  /** A function or a class that throws `ERR_NOT_IMPLEMENTED` with the name `feature`. */
  export function unimplemented(feature: string): (...args: unknown[]) => never;
}

declare module "ingot:commonjs" {
  export const Module: Function;
  /** The `module` of the entry, if that is CommonJS. */
  export function main(): object | undefined;
}

declare module "ingot:console" {
  /** What an instance of `Console` has in place of the state of the global one. */
  export interface State {
    indent: number;
    counts: object;
    timers: object;
    inspectOptions(descriptor: 1 | 2): object;
    write(descriptor: 1 | 2, text: string): void;
  }
  export const methods: Record<string, Function>;
  export function callFor(state: State, method: Function, ...args: unknown[]): void;
}
