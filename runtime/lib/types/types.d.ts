declare module "ingot:types" {
  /** The kind of builtin that an object is, such as "Map" or "Object", or `undefined` for a primitive. */
  export function kindOf(value: unknown): string | undefined;
  /** The line of source at the first frame of a stack, and the column in it. */
  export function firstLineOf(holder: object): [line: string, column: number] | undefined;
  /** Whether two values are equal trees of plain data. False means only that a closer look is needed. */
  export function areSameData(first: unknown, second: unknown): boolean;
  /** Keeps the rejection of a promise from being reported. */
  export function markAsHandled(promise: Promise<unknown>): void;
}
