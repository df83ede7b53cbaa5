// Makes `process.stdout` and `process.stderr` streams, when a program first needs more of them than `write`.

import { writeStandard } from "ingot:tty";
import type { Callback } from "../errors.ts";
import { Writable } from "../streams/writable.ts";
import { errnoError } from "../system-errors.ts";
import { type TerminalOutput, WriteStream } from "../terminal.ts";

const EPIPE = -32;

export function upgrade(stream: TerminalOutput): void {
  const { fd, isTTY } = stream;

  Object.setPrototypeOf(stream, isTTY ? WriteStream.prototype : Writable.prototype);
  Writable.call(stream, { autoDestroy: false, decodeStrings: false });
  Object.assign(stream, {
    _isStdio: true,
    _type: isTTY ? "tty" : "pipe",
    _write(chunk: string | Uint8Array, encoding: string, callback: Callback) {
      writeStandard(fd, chunk, encoding);
      callback();
    },
    // The descriptor stays open, and the stream can be used again.
    _destroy(error: Error | null, callback: Callback) {
      callback(error);
      stream._undestroy();
    },
    ref: () => stream,
    unref: () => stream,
  });

  // Without a listener for errors, SIGPIPE ends the process quietly.
  const onSignal: Record<string, [signal: string, listener: () => void] | undefined> = {
    error: ["SIGPIPE", () => stream.listenerCount("error") > 0 && stream.emit("error", errnoError(EPIPE, "write"))],
    resize: isTTY ? ["SIGWINCH", () => stream._refreshSize()] : undefined,
  };
  const follow = (change: "on" | "off") => (name: string) => {
    const entry = name === "error" || name === "resize" ? onSignal[name] : undefined;
    if (entry !== undefined && stream.listenerCount(name) === 0) process[change](...entry);
  };
  stream.on("newListener", follow("on")).on("removeListener", follow("off"));
}
