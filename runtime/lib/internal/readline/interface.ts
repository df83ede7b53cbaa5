// `readline.Interface`: lines from a stream, with prompts and questions.

import { firstArgumentOnly, on } from "../../events.ts";
import { StringDecoder } from "../../string_decoder.ts";
import { addAbortListener } from "../abort.ts";
import { EventEmitter } from "../emitter.ts";
import type { CallableClass, Listener } from "../emitter.ts";
import { codedError, invalidArgValue } from "../errors.ts";
import { defineHidden, inherit } from "../objects.ts";
import type { Readable } from "../streams/readable.ts";
import { validateAbortSignal, validateArray, validateNumber, validateString, validateUint32 } from "../validate.ts";
import type { Output } from "./cursor.ts";
import { handleKey, insert, moveTo, positionAfter, redraw } from "./editor.ts";
import type { Position } from "./editor.ts";
import { emitKeypressEvents } from "./keys.ts";
import type { Key } from "./keys.ts";

type Completions = [matches: string[], typed: string];
type Completer = (line: string, done: (error: unknown, completions?: Completions) => void) => unknown;
type Input = Readable & { isRaw?: boolean; setRawMode?(isRaw: boolean): void };

export interface Options {
  input: Input;
  output?: Output;
  completer?: Completer;
  terminal?: boolean;
  history?: string[];
  historySize?: number;
  removeHistoryDuplicates?: boolean;
  prompt?: string;
  crlfDelay?: number;
  escapeCodeTimeout?: number;
  tabSize?: number;
  signal?: AbortSignal;
}

/** Packages replace and call the methods that start with an underscore, such as to hide a password. */
export interface Interface extends EventEmitter, Required<Omit<Options, "output" | "completer" | "prompt" | "signal">> {
  output: Output | undefined;
  completer: Completer | undefined;
  line: string;
  cursor: number;
  prevRows: number;
  historyIndex: number;
  paused: boolean;
  closed: boolean;
  readonly columns: number;
  /** What the history is being searched for, what was last cut from the line, and the name of the last key. */
  search: string | undefined;
  killed: string;
  lastKey: string | undefined;
  _prompt: string;
  _oldPrompt: string;
  _questionCallback: ((answer: string) => void) | null;
  _decoder: StringDecoder;
  _line_buffer: string;
  _sawReturnAt: number;
  _normalWrite(chunk: string | Uint8Array): void;
  _ttyWrite(text: string | undefined, key?: Key): void;
  _onLine(line: string): void;
  _refreshLine(): void;
  _writeToOutput(text: string): void;
  prompt(keepsCursor?: boolean): void;
  clearLine(): void;
  getCursorPos(): Position;
  pause(): this;
  resume(): this;
  close(): void;
}

export type Arguments = [input: Options | Input, output?: Output, completer?: Completer, terminal?: boolean];
type InterfaceClass = CallableClass<Interface, Arguments>;

export const Interface = function Interface(this: Interface, ...args: Arguments) {
  if (!(this instanceof Interface)) return new (Interface as unknown as InterfaceClass)(...args);
  const [first, output, completer, terminal] = args;
  EventEmitter.call(this as Interface);
  configure(this as Interface, first && "input" in first ? first : { input: first, output, completer, terminal });
} as unknown as InterfaceClass;
inherit(Interface, EventEmitter);

/** A completer may take a callback, or return its result or a promise of it. */
function withCallback(completer: Completer): Completer {
  if (completer.length === 2) return completer;
  return (line, done) => {
    const result = (completer as Function)(line);
    if (typeof result?.then === "function") result.then((completions: Completions) => done(null, completions), done);
    else done(null, result);
  };
}

function configure(reader: Interface, options: Options): void {
  const {
    input,
    output,
    completer,
    signal,
    history = [],
    historySize = 30,
    prompt = "> ",
    tabSize = 8,
    escapeCodeTimeout = 500,
  } = options;
  if (completer !== undefined && typeof completer !== "function") throw invalidArgValue("completer", completer);
  validateArray(history, "history");
  validateNumber(historySize, "historySize", 0);
  validateUint32(tabSize, "tabSize", true);
  validateAbortSignal(signal, "options.signal");
  Object.assign(reader, {
    input,
    output,
    completer: completer && withCallback(completer),
    terminal: !!(options.terminal ?? output?.isTTY),
    history,
    historySize,
    historyIndex: -1,
    removeHistoryDuplicates: !!options.removeHistoryDuplicates,
    crlfDelay: Math.max(100, options.crlfDelay ?? 0),
    escapeCodeTimeout,
    tabSize,
    line: "",
    cursor: 0,
    prevRows: 0,
    killed: "",
    _prompt: prompt,
    _questionCallback: null,
    _decoder: new StringDecoder("utf8"),
    _line_buffer: "",
    _sawReturnAt: 0,
  });

  function listen(source: Pick<Output, "on" | "removeListener"> | undefined, name: string, listener: Listener): void {
    source?.on?.(name, listener);
    reader.once("close", () => source?.removeListener?.(name, listener));
  }
  listen(input, "error", (error) => reader.emit("error", error));
  if (reader.terminal) {
    emitKeypressEvents(input, reader);
    listen(input, "keypress", (text, key) => reader._ttyWrite(text, key));
    listen(output, "resize", () => reader._refreshLine());
    input.setRawMode?.(true);
  } else {
    listen(input, "data", (chunk) => reader._normalWrite(chunk));
  }
  listen(input, "end", () => {
    const rest = reader.terminal ? reader.line : reader._line_buffer;
    if (rest) reader.emit("line", rest);
    reader.close();
  });
  if (signal) reader.once("close", addAbortListener(signal, () => reader.close())[Symbol.dispose]);
  input.resume();
}

function checkOpen(reader: Interface): void {
  if (reader.closed) throw codedError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
}

/** `onAborted` is called instead of `onAnswer` if the signal comes first. */
export function ask(
  reader: Interface,
  query: string,
  signal: AbortSignal | undefined,
  onAnswer: (answer: string) => void,
  onAborted?: () => void,
): void {
  validateAbortSignal(signal, "options.signal");
  if (signal?.aborted) return onAborted?.();
  checkOpen(reader);
  const cancel = () => {
    if (reader._questionCallback) [reader._questionCallback, reader._prompt] = [null, reader._oldPrompt];
    reader.clearLine();
    onAborted?.();
  };
  if (!reader._questionCallback) {
    const subscription = signal && addAbortListener(signal, cancel);
    [reader._oldPrompt, reader._prompt] = [reader._prompt, query];
    reader._questionCallback = (answer) => {
      subscription?.[Symbol.dispose]();
      onAnswer(answer);
    };
  }
  reader.prompt();
}

const LINE_END = /\r\n|[\r\n\u2028\u2029]/;

defineHidden(Interface.prototype, {
  get columns(): number {
    return this.output?.columns || Infinity;
  },
  setPrompt(prompt: string): void {
    this._prompt = prompt;
  },
  getPrompt(): string {
    return this._prompt;
  },
  prompt(keepsCursor?: boolean): void {
    if (this.paused) this.resume();
    if (!this.terminal || process.env.TERM === "dumb") return this._writeToOutput(this._prompt);
    if (!keepsCursor) this.cursor = 0;
    this._refreshLine();
  },
  question(query: string, options: { signal?: AbortSignal } | Listener | undefined, callback?: Listener): void {
    const onAnswer = typeof options === "function" ? options : callback;
    if (typeof onAnswer === "function")
      ask(this, query, typeof options === "object" ? options?.signal : undefined, onAnswer);
  },
  write(text: string, key?: Key): void {
    checkOpen(this);
    if (this.paused) this.resume();
    if (this.terminal) this._ttyWrite(text ?? undefined, key ?? undefined);
    else if (text !== undefined) this._normalWrite(text);
  },
  pause(): Interface {
    checkOpen(this);
    if (this.paused) return this;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  },
  resume(): Interface {
    checkOpen(this);
    if (!this.paused) return this;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  },
  close(): void {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this.input.setRawMode?.(false);
    this.closed = true;
    this.emit("close");
  },
  clearLine(): void {
    moveTo(this, Infinity);
    this._writeToOutput("\r\n");
    this.line = "";
    this.cursor = this.prevRows = 0;
  },
  getCursorPos(): Position {
    return positionAfter(this, this._prompt + this.line.slice(0, this.cursor));
  },
  _normalWrite(chunk: string | Uint8Array): void {
    let text = this._decoder.write(chunk);
    if (text === "") return;
    // The two halves of a line break may come in different chunks.
    if (text[0] === "\n" && this._sawReturnAt && Date.now() - this._sawReturnAt <= this.crlfDelay) text = text.slice(1);
    this._sawReturnAt = text.endsWith("\r") ? Date.now() : 0;
    const lines = text.split(
      text.includes("\r") || text.includes("\u2028") || text.includes("\u2029") ? LINE_END : "\n",
    );
    lines[0] = this._line_buffer + lines[0];
    this._line_buffer = lines.pop()!;
    for (const line of lines) this._onLine(line);
  },
  _onLine(line: string): void {
    const onAnswer = this._questionCallback;
    if (!onAnswer) return void this.emit("line", line);
    [this._questionCallback, this._prompt] = [null, this._oldPrompt];
    onAnswer(line);
  },
  _writeToOutput(text: string): void {
    validateString(text, "stringToWrite");
    this.output?.write(text);
  },
  _ttyWrite(text: string | undefined, key?: Key): void {
    handleKey(this, text, key);
  },
  _refreshLine(): void {
    redraw(this);
  },
  _insertString(text: string): void {
    insert(this, text);
  },
  _moveCursor(distance: number): void {
    moveTo(this, this.cursor + distance);
  },
  _getCursorPos(): Position {
    return this.getCursorPos();
  },
  _getDisplayPos(text: string): Position {
    return positionAfter(this, text);
  },
  [Symbol.dispose](): void {
    this.close();
  },
  [Symbol.asyncIterator](): AsyncIterableIterator<unknown> {
    return on(this, "line", { close: ["close"], highWaterMark: 1024, [firstArgumentOnly]: true });
  },
});
