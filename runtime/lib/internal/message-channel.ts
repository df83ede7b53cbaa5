// `MessageChannel`, between two ports of the one thread.

import { transfer } from "./cloning.ts";
import { illegalConstructor, missingArgs } from "./errors.ts";
import { exposeInterface } from "./objects.ts";
import { MessageEvent } from "./web-events.ts";

type Handler = (value: unknown) => void;

const permit = Symbol("permit");
let entangle: (first: MessagePort, second: MessagePort) => void;
export let receiveMessageOnPort: (port: MessagePort) => { message: unknown } | undefined;

export class MessagePort extends EventTarget {
  #other: MessagePort | undefined;
  /** A `close` event comes after the messages that were sent before it. */
  readonly #inbox: Event[] = [];
  #isStarted = false;
  #isReferenced = false;
  #onmessage: ((event: Event) => void) | null = null;
  readonly #handlers: { type: string; handler: Handler; listener: (event: Event) => void }[] = [];

  static {
    entangle = (first, second) => ([first.#other, second.#other] = [second, first]);
    receiveMessageOnPort = (port) => {
      const [event] = port.#inbox;
      if (!(event instanceof MessageEvent)) return undefined;
      port.#inbox.shift();
      return { message: event.data };
    };
  }

  constructor(given: symbol) {
    if (given !== permit) throw illegalConstructor();
    super();
  }

  postMessage(...args: [message?: unknown, options?: unknown[] | { transfer?: unknown[] }]): void {
    if (args.length === 0) throw missingArgs("message");
    const transferred = (Array.isArray(args[1]) ? args[1] : args[1]?.transfer) ?? [];
    if (transferred.includes(this)) throw new DOMException("Transfer list contains source port", "DataCloneError");
    const message = { data: args[0], ports: transferred.filter((item) => item instanceof MessagePort) };
    const copy = structuredClone(message, { transfer: transferred });
    if (this.#other) this.#other.#receive(new MessageEvent("message", copy));
  }

  [transfer](): MessagePort {
    const successor = new MessagePort(permit);
    successor.#inbox.push(...this.#inbox.splice(0));
    if (this.#other) entangle(successor, this.#other);
    this.#other = undefined;
    this.#receive(new Event("close"));
    return successor;
  }

  #receive(event: Event): void {
    this.#inbox.push(event);
    if (this.#isStarted || event.type === "close") setImmediate(() => this.#deliver(event.type === "close"));
  }

  #deliver(isClosing: boolean): void {
    if (isClosing && !this.#isStarted) this.#inbox.splice(0, this.#inbox.length - 1);
    const event = this.#inbox.shift();
    if (event) this.dispatchEvent(event);
  }

  start(): void {
    if (!this.#isStarted) this.#inbox.forEach(() => setImmediate(() => this.#deliver(false)));
    this.#isStarted = this.#isReferenced = true;
  }

  close(callback?: Handler): void {
    if (callback) this.once("close", callback);
    for (const port of this.#other ? [this, this.#other] : []) {
      port.#other = undefined;
      port.#receive(new Event("close"));
    }
  }

  ref(): void {
    this.#isReferenced = true;
  }

  unref(): void {
    this.#isReferenced = false;
  }

  hasRef(): boolean {
    return this.#isReferenced;
  }

  get onmessage(): ((event: Event) => void) | null {
    return this.#onmessage;
  }

  set onmessage(listener: ((event: Event) => void) | null) {
    if (this.#onmessage) this.removeEventListener("message", this.#onmessage);
    this.#onmessage = typeof listener === "function" ? listener : null;
    if (this.#onmessage) this.addEventListener("message", this.#onmessage);
  }

  override addEventListener(...args: Parameters<EventTarget["addEventListener"]>): void {
    super.addEventListener(...args);
    if (args[0] === "message") this.start();
  }

  on(type: string, handler: Handler, once = false): this {
    const listener = (event: Event) => {
      if (once) this.off(type, handler);
      handler.call(this, event instanceof MessageEvent ? event.data : event);
    };
    this.#handlers.push({ type, handler, listener });
    this.addEventListener(type, listener);
    return this;
  }

  once(type: string, handler: Handler): this {
    return this.on(type, handler, true);
  }

  off(type: string, handler: Handler): this {
    const index = this.#handlers.findIndex((known) => known.type === type && known.handler === handler);
    if (index >= 0) this.removeEventListener(type, this.#handlers.splice(index, 1)[0].listener);
    return this;
  }
}
Object.assign(MessagePort.prototype, {
  addListener: MessagePort.prototype.on,
  removeListener: MessagePort.prototype.off,
});

export class MessageChannel {
  readonly port1 = new MessagePort(permit);
  readonly port2 = new MessagePort(permit);

  constructor() {
    entangle(this.port1, this.port2);
  }
}

