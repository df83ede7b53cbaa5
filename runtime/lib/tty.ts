// `node:tty`.

import { isatty } from "ingot:tty";
import { defineLazily } from "./internal/callable.ts";

export default defineLazily(
  { isatty },
  {
    ReadStream: () => require<typeof import("./internal/net/terminal-input.ts")>("./internal/net/terminal-input.ts").ReadStream,
    WriteStream: () => require<typeof import("./internal/terminal.ts")>("./internal/terminal.ts").WriteStream,
  },
);
