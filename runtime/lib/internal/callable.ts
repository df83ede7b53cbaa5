// Classes that can be called without `new`, as packages do to Node's when they inherit with `util.inherits`.

import type { CallableClass } from "./emitter.ts";

/**
 * Joins a constructor function and the class that holds its members. Methods become enumerable,
 * as in Node, for the packages that copy them.
 */
export function callable<Instance extends object, Arguments extends unknown[]>(
  Members: { prototype: Instance },
  constructor: (this: Instance, ...args: Arguments) => unknown,
): CallableClass<Instance, Arguments> {
  const prototype = Members.prototype;
  for (const name of Object.getOwnPropertyNames(prototype)) {
    if (name !== "constructor" && Object.getOwnPropertyDescriptor(prototype, name)!.writable) {
      Object.defineProperty(prototype, name, { enumerable: true });
    }
  }
  prototype.constructor = constructor;
  constructor.prototype = prototype;
  return Object.setPrototypeOf(constructor, Object.getPrototypeOf(prototype).constructor);
}
