// From what a terminal sends to `keypress` events.

import { StringDecoder } from "../../string_decoder.ts";
import type { EventEmitter } from "../emitter.ts";

export interface Key {
  sequence?: string;
  name?: string;
  ctrl?: boolean;
  meta?: boolean;
  shift?: boolean;
  code?: string;
}

/** An escape sequence, or a character with an optional escape before it. */
const KEY = /\x1b{1,2}(?:O\d?[^\d]|\[\[?\d*(?:;\d+)?[^\d;[])|\x1b{0,2}[^]/gu;
const UNFINISHED = /\x1b{1,2}(?:O\d?|\[\[?[\d;]*)?$/;

const BY_LETTER: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  E: "clear",
  F: "end",
  H: "home",
  P: "f1",
  Q: "f2",
  R: "f3",
  S: "f4",
  Z: "tab",
};
const BY_NUMBER: Record<string, string> = {
  1: "home",
  2: "insert",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
  200: "paste-start",
  201: "paste-end",
  ...Object.fromEntries(
    [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].map((number, index) => [number, `f${index + 1}`]),
  ),
};
const BY_CHARACTER: Record<string, string> = {
  "\r": "return",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  "\x1b": "escape",
  " ": "space",
};

function describeSequence(sequence: string, [, kind, first, second, last]: string[]): Key {
  const isNumbered = "~^$".includes(last);
  const modifiers = Number((isNumbered ? second : (second ?? first)) || 1) - 1;
  // The console of Linux has its own codes for the first five function keys.
  const name = isNumbered
    ? BY_NUMBER[first]
    : kind === "[["
      ? `f${last.charCodeAt(0) - 64}`
      : BY_LETTER[last.toUpperCase()];
  const isLower = last >= "a" && last <= "e";
  return {
    sequence,
    name: name ?? "undefined",
    ctrl: !!(modifiers & 4) || last === "^" || (isLower && kind === "O"),
    meta: !!(modifiers & 10) || sequence[1] === "\x1b",
    shift: !!(modifiers & 1) || last === "$" || last === "Z" || (isLower && kind !== "O"),
    code: kind + (isNumbered ? first : "") + last,
  };
}

function describe(sequence: string): Key {
  const parts = /^\x1b+(O|\[\[?)(\d*)(?:;(\d+))?([^])$/.exec(sequence);
  if (parts) return describeSequence(sequence, parts);
  const character = sequence.replace(/^\x1b+(?=[^])/, "");
  const ctrl = character <= "\x1a" && !(character in BY_CHARACTER);
  const name = ctrl
    ? String.fromCharCode(character.charCodeAt(0) + 96)
    : /^[a-z\d]$/i.test(character)
      ? character.toLowerCase()
      : BY_CHARACTER[character];
  return { sequence, name, ctrl, meta: sequence[0] === "\x1b", shift: character >= "A" && character <= "Z" };
}

const decoded = new WeakSet<EventEmitter>();

export function emitKeypressEvents(
  stream: EventEmitter,
  { escapeCodeTimeout = 500 }: { escapeCodeTimeout?: number } = {},
): void {
  if (decoded.has(stream)) return;
  decoded.add(stream);
  const decoder = new StringDecoder("utf8");
  /** The start of an escape sequence, or the escape key itself if nothing follows in time. */
  let held = "";
  let timer: Timeout | undefined;

  function emitKeys(text: string): void {
    for (const [sequence] of text.matchAll(KEY))
      stream.emit("keypress", sequence[0] === "\x1b" ? undefined : sequence, describe(sequence));
  }
  function onData(chunk: Buffer | string): void {
    if (stream.listenerCount("keypress") === 0)
      return void stream.removeListener("data", onData).on("newListener", onNewListener);
    clearTimeout(timer);
    const text = held + decoder.write(chunk);
    held = UNFINISHED.exec(text)?.[0] ?? "";
    if (held) timer = setTimeout(flush, escapeCodeTimeout);
    emitKeys(text.slice(0, text.length - held.length));
  }
  function flush(): void {
    const text = held;
    held = "";
    emitKeys(text);
  }
  function onNewListener(name: string): void {
    if (name === "keypress") stream.removeListener("newListener", onNewListener).on("data", onData);
  }

  if (stream.listenerCount("keypress") > 0) stream.on("data", onData);
  else stream.on("newListener", onNewListener);
}
