// `process.stdin`.

import { isatty } from "ingot:tty";
import { Socket } from "../net/socket.ts";
import { ReadStream } from "../net/terminal-input.ts";

export const stdin: Socket & { fd?: number } = isatty(0)
  ? new ReadStream(0)
  : new Socket({ fd: 0, readable: true, writable: false, manualStart: true });
stdin.fd = 0;

// A paused socket reads until its buffer is full, which would keep the program running.
stdin.on("pause", () => process.nextTick(() => stdin.readableFlowing || stdin._stopReading()));
stdin._read = () => {
  const state = stdin._readableState;
  if (state.paused && state.readingMore && !state.readableListening) state.reading = false;
  else stdin._startReading();
};

export function openStdin(): Socket {
  return stdin.resume();
}
