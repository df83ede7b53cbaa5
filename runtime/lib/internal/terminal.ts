// `tty.WriteStream`: the size of a terminal, its colours and its cursor.

import { write } from "ingot:fs";
import { isatty, windowSize, writeStandard } from "ingot:tty";
import { callable } from "./callable.ts";
import { type Callback, codedError } from "./errors.ts";
import { Writable } from "./streams/writable.ts";
import { validateInteger } from "./validate.ts";

type Environment = Record<string, string | undefined>;

export function validateTerminal(fd: number): void {
  if (fd >> 0 !== fd || fd < 0)
    throw codedError(RangeError, "ERR_INVALID_FD", `"fd" must be a positive integer: ${fd}`);
  if (!isatty(fd))
    throw codedError(
      Error,
      "ERR_TTY_INIT_FAILED",
      "TTY initialization failed: uv_tty_init returned EINVAL (invalid argument)",
    );
}

/** Bits of colour, by the conventions of the environment. */
function colorDepth(env: Environment): number {
  const { FORCE_COLOR, TERM = "", COLORTERM, TERM_PROGRAM } = env;
  if (FORCE_COLOR !== undefined)
    return FORCE_COLOR === "3" ? 24 : FORCE_COLOR === "2" ? 8 : ["", "1", "true"].includes(FORCE_COLOR) ? 4 : 1;
  if (env.NODE_DISABLE_COLORS || env.NO_COLOR || TERM === "dumb") return 1;
  if (env.TMUX) return 24;
  if (env.CI !== undefined) {
    if (env.GITHUB_ACTIONS !== undefined || env.GITEA_ACTIONS !== undefined || env.CIRCLECI !== undefined) return 24;
    return ["APPVEYOR", "BUILDKITE", "DRONE", "GITLAB_CI", "TRAVIS"].some((name) => name in env) ? 8 : 1;
  }
  if (TERM_PROGRAM === "iTerm.app" || TERM_PROGRAM === "HyperTerm" || TERM_PROGRAM === "MacTerm") return 24;
  if (TERM_PROGRAM === "Apple_Terminal") return 8;
  if (COLORTERM === "truecolor" || COLORTERM === "24bit" || /truecolor|kitty|mosh|terminator/.test(TERM)) return 24;
  if (TERM.startsWith("xterm-256")) return 8;
  return COLORTERM ||
    /ansi|color|linux|direct|^con|^rxvt|^screen|^xterm|^vt[12]|putty|cygwin|gnome|konsole|^st$/i.test(TERM)
    ? 4
    : 1;
}

type CursorCommand = (stream: Writable, ...args: unknown[]) => boolean;

const cursor = () =>
  require<Record<string, CursorCommand>>("node:readline", ["cursorTo", "moveCursor", "clearLine", "clearScreenDown"]);

export class TerminalOutput extends Writable {
  declare fd: number;
  declare isTTY: boolean | undefined;
  declare columns: number | undefined;
  declare rows: number | undefined;

  _write(chunk: Uint8Array, encoding: string, callback: Callback): void {
    if (this.fd === 1 || this.fd === 2) writeStandard(this.fd, chunk, encoding);
    else write(undefined, this.fd, chunk, encoding, undefined);
    callback();
  }

  _refreshSize(): void {
    const [columns, rows] = windowSize(this.fd);
    if (columns === this.columns && rows === this.rows) return;
    this.columns = columns;
    this.rows = rows;
    this.emit("resize");
  }

  getWindowSize(): (number | undefined)[] {
    return [this.columns, this.rows];
  }

  getColorDepth(env: Environment = process.env): number {
    return colorDepth(env);
  }

  hasColors(count: number | Environment = 16, env?: Environment): boolean {
    if (typeof count === "object" && count !== null && env === undefined) [count, env] = [16, count];
    validateInteger(count, "count", 2);
    return count <= 2 ** colorDepth(env ?? process.env);
  }

  cursorTo(x: number, y?: number, callback?: Callback): boolean {
    return cursor().cursorTo(this, x, y, callback);
  }

  moveCursor(dx: number, dy: number, callback?: Callback): boolean {
    return cursor().moveCursor(this, dx, dy, callback);
  }

  clearLine(direction: number, callback?: Callback): boolean {
    return cursor().clearLine(this, direction, callback);
  }

  clearScreenDown(callback?: Callback): boolean {
    return cursor().clearScreenDown(this, callback);
  }
}

export const WriteStream = callable(TerminalOutput, function WriteStream(fd: number) {
  if (!(this instanceof TerminalOutput)) return Reflect.construct(WriteStream, [fd]);
  validateTerminal(fd);
  Writable.call(this);
  this.fd = fd;
  this._refreshSize();
});
TerminalOutput.prototype.isTTY = true;
