import { AsyncResource } from "../async_hooks.ts";
import { EventEmitter } from "./emitter.ts";
import type { EmitterOptions, EventName } from "./emitter.ts";

/** An emitter whose listeners run in the context in which it was made. */
export class EventEmitterAsyncResource extends EventEmitter {
  readonly #resource: AsyncResource;

  constructor(options: string | (EmitterOptions & { name?: string; triggerAsyncId?: number }) = {}) {
    const settings = typeof options === "string" ? { name: options } : options;
    super(settings);
    const name = settings.name ?? (new.target === EventEmitterAsyncResource ? undefined : new.target.name);
    this.#resource = Object.assign(new AsyncResource(name!, settings), { eventEmitter: this });
  }

  override emit(name: EventName, ...args: unknown[]): boolean {
    return this.#resource.runInAsyncScope(super.emit, this, name, ...args) as boolean;
  }

  emitDestroy(): void {
    this.#resource.emitDestroy();
  }

  get asyncId(): number {
    return this.#resource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource(): AsyncResource {
    return this.#resource;
  }
}
