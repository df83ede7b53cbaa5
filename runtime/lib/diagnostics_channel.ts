import type { AsyncLocalStorage } from "./async_hooks.ts";
import { invalidArgType } from "./internal/errors.ts";
import { validateFunction } from "./internal/validate.ts";

type Name = string | symbol;
type Subscriber = (message: unknown, name: Name) => void;
type Context = { result?: unknown; error?: unknown };

const channels = new Map<Name, Channel>();

/** What a subscriber throws must not reach the code that publishes. */
function throwLater(error: unknown): void {
  process.nextTick(() => {
    throw error;
  });
}

class Channel {
  readonly name: Name;
  /** Replaced on each change, so that `publish` can walk it. */
  #subscribers: Subscriber[] = [];
  readonly #stores = new Map<AsyncLocalStorage, (message: unknown) => unknown>();

  constructor(name: Name) {
    this.name = name;
    channels.set(name, this);
  }

  get hasSubscribers(): boolean {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber: Subscriber): void {
    validateFunction(subscriber, "subscription");
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber: Subscriber): boolean {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  bindStore(store: AsyncLocalStorage, transform = (message: unknown) => message): void {
    this.#stores.set(store, transform);
  }

  unbindStore(store: AsyncLocalStorage): boolean {
    return this.#stores.delete(store);
  }

  publish(message: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwLater(error);
      }
    }
  }

  runStores(message: unknown, callback: Function, receiver?: unknown, ...args: unknown[]): unknown {
    let run = () => {
      this.publish(message);
      return Reflect.apply(callback, receiver, args);
    };
    for (const [store, transform] of this.#stores) {
      try {
        run = store.run.bind(store, transform(message), run);
      } catch (error) {
        throwLater(error);
      }
    }
    return run();
  }
}

function channel(name: Name): Channel {
  if (typeof name !== "string" && typeof name !== "symbol") throw invalidArgType("channel", ["string", "symbol"], name);
  return channels.get(name) ?? new Channel(name);
}

const PHASES = ["start", "end", "asyncStart", "asyncEnd", "error"] as const;
type Phases<T> = Record<(typeof PHASES)[number], T>;

interface TracingChannel extends Phases<Channel> {}

class TracingChannel {
  constructor(source: string | Phases<Channel>) {
    if (typeof source !== "string" && (typeof source !== "object" || source === null))
      throw invalidArgType("nameOrChannels", ["string", "object", "TracingChannel"], source);
    for (const phase of PHASES) {
      const value = typeof source === "string" ? channel(`tracing:${source}:${phase}`) : source[phase];
      if (!(value instanceof Channel)) throw invalidArgType(`nameOrChannels.${phase}`, "Channel", value);
      Object.defineProperty(this, phase, { value });
    }
  }

  get hasSubscribers(): boolean {
    return PHASES.some((phase) => this[phase].hasSubscribers);
  }

  subscribe(handlers: Partial<Phases<Subscriber>>): void {
    for (const phase of PHASES) if (handlers[phase]) this[phase].subscribe(handlers[phase]);
  }

  unsubscribe(handlers: Partial<Phases<Subscriber>>): boolean {
    return !PHASES.map((phase) => !handlers[phase] || this[phase].unsubscribe(handlers[phase])).includes(false);
  }

  #fail(context: Context, error: unknown): void {
    context.error = error;
    this.error.publish(context);
  }

  #trace(context: Context, action: () => unknown): unknown {
    return this.start.runStores(context, () => {
      try {
        return action();
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.end.publish(context);
      }
    });
  }

  traceSync(action: Function, context: Context = {}, receiver?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return Reflect.apply(action, receiver, args);
    return this.#trace(context, () => (context.result = Reflect.apply(action, receiver, args)));
  }

  tracePromise(action: Function, context: Context = {}, receiver?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return Reflect.apply(action, receiver, args);
    const announce = () => {
      this.asyncStart.publish(context);
      this.asyncEnd.publish(context);
    };
    const onFulfilled = (result: unknown) => {
      context.result = result;
      announce();
      return result;
    };
    const onRejected = (error: unknown) => {
      this.#fail(context, error);
      announce();
      throw error;
    };
    return this.#trace(context, () =>
      Promise.resolve(Reflect.apply(action, receiver, args)).then(onFulfilled, onRejected),
    );
  }

  traceCallback(
    action: Function,
    position = -1,
    context: Context = {},
    receiver?: unknown,
    ...args: unknown[]
  ): unknown {
    if (!this.hasSubscribers) return Reflect.apply(action, receiver, args);
    const [tracer, callback] = [this, args.at(position)];
    validateFunction(callback, "callback");
    function traced(this: unknown, ...outcome: unknown[]): unknown {
      if (outcome[0]) tracer.#fail(context, outcome[0]);
      else context.result = outcome[1];
      return tracer.asyncStart.runStores(context, () => {
        try {
          return Reflect.apply(callback as Function, this, outcome);
        } finally {
          tracer.asyncEnd.publish(context);
        }
      });
    }
    return this.#trace(context, () => Reflect.apply(action, receiver, args.with(position, traced)));
  }
}

export default {
  channel,
  hasSubscribers: (name: Name) => channels.get(name)?.hasSubscribers ?? false,
  subscribe: (name: Name, subscriber: Subscriber) => channel(name).subscribe(subscriber),
  tracingChannel: (source: string | Phases<Channel>) => new TracingChannel(source),
  unsubscribe: (name: Name, subscriber: Subscriber) => channel(name).unsubscribe(subscriber),
  Channel,
};
