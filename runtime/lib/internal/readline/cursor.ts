// The escape codes that move a terminal's cursor and clear its screen.

import { codedError, invalidArgValue } from "../errors.ts";
import type { Done } from "../streams/state.ts";
import { validateFunction } from "../validate.ts";

export interface Output {
  isTTY?: boolean;
  columns?: number;
  write(text: string, done?: Done): boolean;
  on?(name: string, listener: () => void): unknown;
  removeListener?(name: string, listener: () => void): unknown;
}

export const codes = {
  cursorTo: (x: number, y?: number) => (typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`),
  moveCursor: (dx: number, dy: number) =>
    (dx ? `\x1b[${Math.abs(dx)}${dx < 0 ? "D" : "C"}` : "") + (dy ? `\x1b[${Math.abs(dy)}${dy < 0 ? "A" : "B"}` : ""),
  clearLine: (direction: number) => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`,
  clearScreenDown: () => "\x1b[0J",
};

function send(stream: Output | null | undefined, code: string, done: Done | undefined): boolean {
  if (done !== undefined) validateFunction(done, "callback");
  if (stream && code) return stream.write(code, done);
  if (done) process.nextTick(done, null);
  return true;
}

export function cursorTo(stream: Output, x: number, y?: number | Done, done?: Done): boolean {
  if (typeof y === "function") return cursorTo(stream, x, undefined, y);
  for (const [name, value] of Object.entries({ x, y })) if (Number.isNaN(value)) throw invalidArgValue(name, value);
  if (stream && typeof x !== "number" && typeof y === "number") {
    throw codedError(TypeError, "ERR_INVALID_CURSOR_POS", "Cannot set cursor row without setting its column");
  }
  return send(stream, typeof x === "number" ? codes.cursorTo(x, y) : "", done);
}

export function moveCursor(stream: Output, dx: number, dy: number, done?: Done): boolean {
  return send(stream, codes.moveCursor(dx, dy), done);
}

export function clearLine(stream: Output, direction: number, done?: Done): boolean {
  return send(stream, codes.clearLine(direction), done);
}

export function clearScreenDown(stream: Output, done?: Done): boolean {
  return send(stream, codes.clearScreenDown(), done);
}
