// `node:async_hooks`. The context that the runtime carries along is a list of the storages with their stores.
// A list is never changed once it is the context.

import { getContext, setContext } from "ingot:context";
import { codedError, unavailable } from "./internal/errors.ts";
import { validateFunction, validateObject, validateString } from "./internal/validate.ts";

type Stores = { storage: AsyncLocalStorage | undefined; readonly store: unknown; readonly next: Stores } | undefined;

function callIn(context: unknown, callback: Function, receiver: unknown, args: unknown[]): unknown {
  const outer = getContext();
  setContext(context);
  try {
    return Reflect.apply(callback, receiver, args);
  } finally {
    setContext(outer);
  }
}

function storesWith(storage: AsyncLocalStorage, store: unknown): Stores {
  let next: Stores;
  for (let link = getContext() as Stores; link !== undefined; link = link.next) {
    if (link.storage !== storage && link.storage !== undefined) next = { storage: link.storage, store: link.store, next };
  }
  return { storage, store, next };
}

function linkOf(storage: AsyncLocalStorage): Stores {
  let link = getContext() as Stores;
  while (link !== undefined && link.storage !== storage) link = link.next;
  return link;
}

export class AsyncLocalStorage {
  readonly #defaultValue: unknown;
  readonly #name: string;

  constructor(options: { defaultValue?: unknown; name?: string } = {}) {
    validateObject(options, "options");
    this.#defaultValue = options.defaultValue;
    this.#name = `${options.name ?? ""}`;
  }

  static bind(callback: Function): Function {
    return AsyncResource.bind(callback);
  }

  static snapshot(): Function {
    return AsyncResource.bind((callback: Function, ...args: unknown[]) => callback(...args));
  }

  get name(): string {
    return this.#name;
  }

  getStore(): unknown {
    const link = linkOf(this);
    return link === undefined ? this.#defaultValue : link.store;
  }

  run(store: unknown, callback: Function, ...args: unknown[]): unknown {
    return callIn(storesWith(this, store), callback, null, args);
  }

  exit(callback: Function, ...args: unknown[]): unknown {
    return this.run(undefined, callback, ...args);
  }

  enterWith(store: unknown): void {
    setContext(storesWith(this, store));
  }

  withScope(store: unknown): Disposable & { dispose(): void } {
    const outer = this.getStore();
    let isOpen = true;
    const dispose = () => {
      if (isOpen) this.enterWith(outer);
      isOpen = false;
    };
    this.enterWith(store);
    return { dispose, [Symbol.dispose]: dispose };
  }

  disable(): void {
    // The one exception to the rule: work that is already queued must lose the store too.
    const link = linkOf(this);
    if (link !== undefined) link.storage = undefined;
  }
}

const topResource = {};
let running: AsyncResource | undefined;
let lastId = 1;

const executionAsyncId = () => running?.asyncId() ?? 0;

export class AsyncResource {
  readonly #context = getContext();
  readonly #id = ++lastId;
  readonly #triggerId: number;

  constructor(type: string, options: number | { triggerAsyncId?: number } = {}) {
    validateString(type, "type");
    const triggerId = typeof options === "number" ? options : (options.triggerAsyncId ?? executionAsyncId());
    if (!Number.isSafeInteger(triggerId) || triggerId < -1) {
      throw codedError(RangeError, "ERR_INVALID_ASYNC_ID", `Invalid triggerAsyncId value: ${triggerId}`);
    }
    this.#triggerId = triggerId;
  }

  static bind(callback: Function, type?: string, receiver?: unknown): Function {
    validateFunction(callback, "fn");
    return new AsyncResource(type || callback.name || "bound-anonymous-fn").bind(callback, receiver);
  }

  runInAsyncScope(callback: Function, receiver?: unknown, ...args: unknown[]): unknown {
    const outer = running;
    running = this;
    try {
      return callIn(this.#context, callback, receiver, args);
    } finally {
      running = outer;
    }
  }

  bind(callback: Function, receiver?: unknown): Function {
    validateFunction(callback, "fn");
    const resource = this;
    function bound(this: unknown, ...args: unknown[]): unknown {
      return resource.runInAsyncScope(callback, receiver === undefined ? this : receiver, ...args);
    }
    return Object.defineProperty(bound, "length", { value: callback.length });
  }

  emitDestroy(): this {
    return this;
  }

  asyncId(): number {
    return this.#id;
  }

  triggerAsyncId(): number {
    return this.#triggerId;
  }
}

export default {
  AsyncLocalStorage,
  // Making a hook is harmless, and packages do so as they load.
  createHook: () => ({
    enable: unavailable("async_hooks.createHook().enable"),
    disable() {
      return this;
    },
  }),
  executionAsyncId,
  triggerAsyncId: () => running?.triggerAsyncId() ?? 0,
  executionAsyncResource: () => running ?? topResource,
  AsyncResource,
};
