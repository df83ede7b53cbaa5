declare module "ingot:types" {
  /** The kind of builtin that an object is, such as "Map" or "Object", or `undefined` for a primitive. */
  export function kindOf(value: unknown): string | undefined;
  /** The line of source at the first frame of a stack, and the column in it. */
  export function firstLineOf(holder: object): [line: string, column: number] | undefined;
  /** Keeps the rejection of a promise from being reported. */
  export function markAsHandled(promise: Promise<unknown>): void;
}
