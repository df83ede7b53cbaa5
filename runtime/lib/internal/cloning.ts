// How the classes of the library take part in `structuredClone`. An object with no rule is copied as a plain one.

/** The method that copies an object. */
export const clone = Symbol.for("ingot.clone");
/** The method that makes the object which takes the place of one in a transfer list. */
export const transfer = Symbol.for("ingot.transfer");

export function refuseCloning(Class: Function): void {
  Object.defineProperty(Class.prototype, clone, { value: null });
}
