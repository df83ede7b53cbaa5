/** A look inside the runtime, for tests. Node has no such module. */
declare module "ingot:internals" {
  /** Runs a major collection, or a minor one. */
  export function collect(kind?: "minor"): void;
  /** Checks the whole heap. Returns `true`, or throws what is wrong. */
  export function verifyHeap(): true;
  /** Describes the cell on standard error, and returns it. */
  export function debugPrint<T>(value: T): T;
  /** Whether the value is held as a 32-bit integer. */
  export function isSmi(value: unknown): boolean;
  /** Whether the value stands in for an export that ingot lacks. */
  export function isUnimplemented(value: unknown): boolean;
  export function haveSameShape(one: object, other: object): boolean;
}
