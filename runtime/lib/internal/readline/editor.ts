// Editing a line on a terminal: what each key does, and drawing the result.

import { displayWidth } from "ingot:inspect";
import { stripVTControlCharacters } from "../util/style.ts";
import { clearScreenDown, cursorTo, moveCursor } from "./cursor.ts";
import type { Interface } from "./interface.ts";
import type { Key } from "./keys.ts";

export interface Position {
  cols: number;
  rows: number;
}

/** Where the cursor is after `text` has been printed. */
export function positionAfter(editor: Interface, text: string): Position {
  const { columns, tabSize } = editor;
  let [offset, rows] = [0, 0];
  for (const character of stripVTControlCharacters(text)) {
    if (character === "\n") {
      rows += Math.ceil(offset / columns) || 1;
      offset = 0;
    } else {
      const width = character === "\t" ? tabSize - (offset % tabSize) : displayWidth(character);
      // A wide character does not fit in the last column.
      offset += character !== "\t" && width === 2 && (offset + 1) % columns === 0 ? 3 : width;
    }
  }
  return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
}

export function redraw(editor: Interface): void {
  const [output, text] = [editor.output!, editor._prompt + editor.line];
  const [end, cursor] = [positionAfter(editor, text), editor.getCursorPos()];
  moveCursor(output, 0, -editor.prevRows);
  cursorTo(output, 0);
  clearScreenDown(output);
  editor._writeToOutput(text);
  // A terminal starts the next row only when something is printed in it.
  if (end.cols === 0) editor._writeToOutput(" ");
  cursorTo(output, cursor.cols);
  moveCursor(output, 0, cursor.rows - end.rows);
  editor.prevRows = cursor.rows;
}

export function moveTo(editor: Interface, index: number): void {
  const before = editor.getCursorPos();
  editor.cursor = Math.min(Math.max(index, 0), editor.line.length);
  const after = editor.getCursorPos();
  if (after.rows === before.rows) moveCursor(editor.output!, after.cols - before.cols, 0);
  else editor._refreshLine();
}

function replace(editor: Interface, start: number, end: number, text = ""): void {
  if (start === end && text === "") return;
  editor.line = editor.line.slice(0, start) + text + editor.line.slice(end);
  editor.cursor = start + text.length;
  editor._refreshLine();
}

export function insert(editor: Interface, text: string): void {
  if (editor.cursor < editor.line.length) return replace(editor, editor.cursor, editor.cursor, text);
  const { rows } = editor.getCursorPos();
  editor.line += text;
  editor.cursor += text.length;
  if (editor.getCursorPos().rows > rows) editor._refreshLine();
  else editor._writeToOutput(text);
}

/** The index that lies one match of `pattern` away from the cursor. */
const left = (pattern: RegExp) => (editor: Interface) =>
  editor.cursor - (pattern.exec(editor.line.slice(0, editor.cursor))?.[0].length ?? 0);
const right = (pattern: RegExp) => (editor: Interface) =>
  editor.cursor + (pattern.exec(editor.line.slice(editor.cursor))?.[0].length ?? 0);
const [previous, previousWord, lineStart] = [left(/[^]$/u), left(/(?:\w+|[^\w\s]+)?\s*$/), left(/^[^]*/)];
const [next, nextWord, lineEnd] = [right(/^[^]/u), right(/^(?:\s+|\w+|[^\w\s]+)\s*/), right(/^[^]*/)];

type Action = (editor: Interface) => unknown;
type Target = (editor: Interface) => number;

const move =
  (target: Target): Action =>
  (editor) =>
    moveTo(editor, target(editor));
const erase =
  (target: Target, keeps = false): Action =>
  (editor) => {
    const [start, end] = [editor.cursor, target(editor)].sort((a, b) => a - b);
    if (keeps) editor.killed = editor.line.slice(start, end);
    replace(editor, start, end);
  };

/** Shows the next older or newer line of the history that starts with what was typed. */
const recall =
  (step: 1 | -1): Action =>
  (editor) => {
    const { history } = editor;
    const prefix = (editor.search ??= editor.line.slice(0, editor.cursor));
    let index = editor.historyIndex + step;
    if (index < -1 || index > history.length || history.length === 0) return;
    while (index in history && (!history[index].startsWith(prefix) || history[index] === editor.line)) index += step;
    editor.historyIndex = index;
    replace(editor, 0, editor.line.length, history[index] ?? prefix);
  };

function submit(editor: Interface): void {
  const { line, history } = editor;
  if (line.trim() !== "" && editor.historySize > 0) {
    const duplicate = editor.removeHistoryDuplicates || history[0] === line ? history.indexOf(line) : -1;
    if (duplicate >= 0) history.splice(duplicate, 1);
    history.length = Math.min(history.unshift(line), editor.historySize);
    editor.emit("history", history);
  }
  editor.historyIndex = -1;
  editor.clearLine();
  editor._onLine(line);
}

/** The first tab adds what all completions have in common, and a second lists them. */
function complete(editor: Interface, lists: boolean): void {
  editor.pause();
  editor.completer!(editor.line.slice(0, editor.cursor), (error, [matches, typed] = [[], ""]) => {
    editor.resume();
    if (error) return editor._writeToOutput(`Tab completion error: ${error}`);
    const words = matches.filter(Boolean);
    if (words.length === 0) return;
    let common = words[0];
    while (!words.every((word) => word.startsWith(common))) common = common.slice(0, -1);
    if (common.length > typed.length && common.startsWith(typed)) return insert(editor, common.slice(typed.length));
    if (!typed.startsWith(common)) return replace(editor, editor.cursor - typed.length, editor.cursor, common);
    if (!lists) return;
    const width = Math.max(...words.map(displayWidth)) + 2;
    const perRow = Number.isFinite(editor.columns) ? Math.floor(editor.columns / width) || 1 : 1;
    const cells = words.map((word, index) =>
      (index + 1) % perRow === 0 || index === words.length - 1 ? `${word}\r\n` : word.padEnd(width),
    );
    editor._writeToOutput(`\r\n${cells.join("")}\r\n`);
    editor._refreshLine();
  });
}

const ACTIONS: Record<string, Action | undefined> = {
  backspace: erase(previous),
  delete: erase(next),
  left: move(previous),
  right: move(next),
  home: move(lineStart),
  end: move(lineEnd),
  up: recall(1),
  down: recall(-1),
  "ctrl a": move(lineStart),
  "ctrl b": move(previous),
  "ctrl c": (editor) => editor.emit("SIGINT") || editor.close(),
  "ctrl d": (editor) => (editor.line === "" ? editor.close() : erase(next)(editor)),
  "ctrl e": move(lineEnd),
  "ctrl f": move(next),
  "ctrl h": erase(previous),
  "ctrl k": erase(lineEnd, true),
  "ctrl l": (editor) => (cursorTo(editor.output!, 0, 0), clearScreenDown(editor.output!), editor._refreshLine()),
  "ctrl n": recall(-1),
  "ctrl p": recall(1),
  "ctrl u": erase(lineStart, true),
  "ctrl w": erase(previousWord),
  "ctrl y": (editor) => insert(editor, editor.killed),
  "ctrl z": (editor) => editor.emit("SIGTSTP"),
  "ctrl backspace": erase(previousWord),
  "ctrl delete": erase(nextWord),
  "ctrl left": move(previousWord),
  "ctrl right": move(nextWord),
  "meta b": move(previousWord),
  "meta d": erase(nextWord),
  "meta f": move(nextWord),
  "meta backspace": erase(previousWord),
  "meta delete": erase(nextWord),
};

export function handleKey(editor: Interface, text: string | undefined, key: Key = {}): void {
  const { lastKey } = editor;
  const name = `${key.ctrl ? "ctrl " : key.meta ? "meta " : ""}${key.name}`;
  editor.lastKey = name;
  if (name !== "up" && name !== "down") editor.search = undefined;
  if (ACTIONS[name] || key.ctrl || key.meta) return void ACTIONS[name]?.(editor);
  if (name === "tab" && editor.completer) return complete(editor, lastKey === "tab");
  if (name === "enter" && lastKey === "return") return;
  if (name === "enter" || name === "return") return submit(editor);
  text?.split(/\r\n|[\r\n]/).forEach((part, index) => {
    if (index > 0) submit(editor);
    if (part) insert(editor, part);
  });
}
