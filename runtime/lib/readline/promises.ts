import { abortedBy, invalidArgType } from "../internal/errors.ts";
import { codes } from "../internal/readline/cursor.ts";
import type { Output } from "../internal/readline/cursor.ts";
import { Interface as CallbackInterface, ask } from "../internal/readline/interface.ts";
import type { Arguments } from "../internal/readline/interface.ts";
import { validateInteger } from "../internal/validate.ts";

export function question(
  this: CallbackInterface,
  query: string,
  { signal }: { signal?: AbortSignal } = {},
): Promise<string> {
  return new Promise((resolve, reject) => ask(this, query, signal, resolve, () => reject(abortedBy(signal!))));
}

class Interface extends CallbackInterface {}
Object.defineProperty(Interface.prototype, "question", { value: question, writable: true, configurable: true });

/** Collects commands for a terminal, to send them together. */
class Readline {
  readonly #stream: Output;
  readonly #commitsAtOnce: boolean;
  #pending = "";

  constructor(stream: Output, options?: { autoCommit?: boolean }) {
    if (typeof stream?.write !== "function") throw invalidArgType("stream", "Writable", stream);
    this.#stream = stream;
    this.#commitsAtOnce = !!options?.autoCommit;
  }

  #add(code: string): this {
    if (this.#commitsAtOnce) process.nextTick(() => this.#stream.write(code));
    else this.#pending += code;
    return this;
  }

  cursorTo(x: number, y?: number): this {
    validateInteger(x, "x");
    validateInteger(y ?? 0, "y");
    return this.#add(codes.cursorTo(x, y));
  }

  moveCursor(dx: number, dy: number): this {
    validateInteger(dx, "dx");
    validateInteger(dy, "dy");
    return this.#add(codes.moveCursor(dx, dy));
  }

  clearLine(direction: number): this {
    validateInteger(direction, "dir", -1, 1);
    return this.#add(codes.clearLine(direction));
  }

  clearScreenDown(): this {
    return this.#add(codes.clearScreenDown());
  }

  commit(): Promise<unknown> {
    const text = this.#pending;
    this.rollback();
    return new Promise((resolve) => this.#stream.write(text, resolve));
  }

  rollback(): this {
    this.#pending = "";
    return this;
  }
}

export default { Interface, Readline, createInterface: (...args: Arguments) => new Interface(...args) };
