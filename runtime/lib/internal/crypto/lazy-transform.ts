// The base of hashes and ciphers. They are streams, but few are used as such, so the state of one is made on demand.

import { inherit } from "../objects.ts";
import { Transform } from "../streams/transform.ts";
import type { TransformOptions } from "../streams/transform.ts";

export interface LazyTransform extends Transform {
  _options: TransformOptions | undefined;
}

function LazyTransform(): void {}
inherit(LazyTransform, Transform);

for (const key of ["_readableState", "_writableState"] as const) {
  Object.defineProperty(LazyTransform.prototype, key, {
    enumerable: true,
    configurable: true,
    get(this: LazyTransform) {
      // A prototype that is being inspected must not become a stream.
      if (!Object.hasOwn(this, "_options")) return undefined;
      Transform.call(this, { ...this._options, decodeStrings: false });
      return this[key];
    },
    set(value: unknown) {
      Object.defineProperty(this, key, { value, enumerable: true, configurable: true, writable: true });
    },
  });
}

/** Makes `Class` a stream with these methods. */
export function defineStream<T>(Class: Function, methods: object & ThisType<T>): void {
  inherit(Class, LazyTransform);
  Object.assign(Class.prototype, methods);
}
