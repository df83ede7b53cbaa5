// `node:tty`.

import { isatty } from "ingot:tty";
import { defineLazy } from "./internal/objects.ts";

const input = () =>
  require<typeof import("./internal/net/terminal-input.ts")>("./internal/net/terminal-input.ts", ["ReadStream"]);
const output = () => require<typeof import("./internal/terminal.ts")>("./internal/terminal.ts", ["WriteStream"]);

export default defineLazy(defineLazy({ isatty }, input, ["ReadStream"]), output, ["WriteStream"]);
