// Helpers for building classes and module objects.

/** Makes the function `Child` a subclass of `Parent`. */
export function inherit(Child: Function, Parent: Function): void {
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
  Object.setPrototypeOf(Child, Parent);
}

/** Copies the accessors and methods of `members` to `target`, where they are not enumerable. */
export function defineHidden<T>(target: T, members: object & ThisType<T>): void {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { ...Object.getOwnPropertyDescriptor(members, key), enumerable: false });
  }
}

/**
 * A file is left out of a program that does not name its exports. Such a program may still copy all properties of a
 * module, so the error waits until one is called.
 */
function loadOrStandIn<M>(load: () => M, key: keyof M): unknown {
  try {
    return load()[key];
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_UNKNOWN_BUILTIN_MODULE") throw error;
    return function () {
      throw error;
    };
  }
}

/**
 * Gives `target` properties that are read from the result of `load` at their first use. The compiler knows this
 * function: a `require` that is written within the call is needed by the `keys`, if those are literals.
 */
export function defineLazy<T extends object, M, K extends keyof M>(
  target: T,
  load: () => M,
  keys: readonly K[],
): T & Pick<M, K> {
  for (const key of keys) {
    const settle = (value: unknown) => Reflect.defineProperty(target, key, { value, writable: true });
    const get = () => {
      const value = loadOrStandIn(load, key);
      settle(value);
      return value;
    };
    Object.defineProperty(target, key, { get, set: settle, enumerable: true, configurable: true });
  }
  return target as T & Pick<M, K>;
}

/** Gives a class what Web IDL asks for: enumerable members, and its name as `Symbol.toStringTag`. */
export function exposeInterface(Class: Function): void {
  for (const key of Object.getOwnPropertyNames(Class.prototype)) {
    if (key !== "constructor") Object.defineProperty(Class.prototype, key, { enumerable: true });
  }
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: Class.name, configurable: true });
}

/** A function that passes on only its first call. */
export function onlyOnce<A extends unknown[]>(callback: (...args: A) => unknown): (...args: A) => void {
  let wasCalled = false;
  return function (this: unknown, ...args) {
    if (wasCalled) return;
    wasCalled = true;
    callback.apply(this, args);
  };
}

export function noop(): void {}
