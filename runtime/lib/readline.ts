import { clearLine, clearScreenDown, cursorTo, moveCursor } from "./internal/readline/cursor.ts";
import { Interface } from "./internal/readline/interface.ts";
import type { Arguments } from "./internal/readline/interface.ts";
import { emitKeypressEvents } from "./internal/readline/keys.ts";
import promises, { question } from "./readline/promises.ts";

Object.assign(Reflect.get(Interface.prototype, "question"), { [Symbol.for("nodejs.util.promisify.custom")]: question });

export default {
  Interface,
  clearLine,
  clearScreenDown,
  createInterface: (...args: Arguments) => new Interface(...args),
  cursorTo,
  emitKeypressEvents,
  moveCursor,
  promises,
};
