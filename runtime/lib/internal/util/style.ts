// Escape codes for colours and styles.

import { invalidArgType } from "../errors.ts";
import { validateBoolean, validateOneOf, validateString } from "../validate.ts";

type Codes = [open: number | string, close: number];

const HUES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const background = (name: string) => `bg${name[0].toUpperCase()}${name.slice(1)}`;
const BRIGHT_HUES = HUES.map((hue) => (hue === "black" ? "gray" : `${hue}Bright`));
const series = (names: string[], first: number, close: number) =>
  Object.fromEntries(names.map((name, index) => [name, [first + index, close]]));

export const colors: Record<string, Codes> = Object.assign(Object.create(null), {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
  ...series(HUES, 30, 39),
  ...series(HUES.map(background), 40, 49),
  framed: [51, 54],
  overlined: [53, 55],
  ...series(BRIGHT_HUES, 90, 39),
  ...series(BRIGHT_HUES.map(background), 100, 49),
});

const ALIASES = {
  grey: "gray",
  blackBright: "gray",
  bgGrey: "bgGray",
  bgBlackBright: "bgGray",
  faint: "dim",
  crossedout: "strikethrough",
  strikeThrough: "strikethrough",
  crossedOut: "strikethrough",
  conceal: "hidden",
  swapColors: "inverse",
  swapcolors: "inverse",
  doubleUnderline: "doubleunderline",
};
for (const [alias, name] of Object.entries(ALIASES))
  Object.defineProperty(colors, alias, { value: colors[name], writable: true, configurable: true });

export const styles = {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
};

export interface MaybeTerminal {
  isTTY?: boolean;
  getColorDepth?(): number;
}

export function takesColors(stream: MaybeTerminal | undefined): boolean {
  const { FORCE_COLOR } = process.env;
  if (FORCE_COLOR !== undefined) return ["", "1", "2", "3", "true"].includes(FORCE_COLOR);
  return !!stream?.isTTY && (stream.getColorDepth?.() ?? 4) > 2;
}

function codesOf(name: string): Codes {
  const digits = /^#([\da-f]{3}|[\da-f]{6})$/i.exec(name)?.[1];
  if (!digits) {
    if (!colors[name]) validateOneOf(name, "format", Object.getOwnPropertyNames(colors));
    return colors[name];
  }
  const pairs = digits.length === 3 ? Array.from(digits, (digit) => digit + digit) : digits.match(/../g)!;
  return [`38;2;${pairs.map((pair) => parseInt(pair, 16)).join(";")}`, 39];
}

export function styleText(
  format: string | string[],
  text: string,
  options: { validateStream?: boolean; stream?: MaybeTerminal } = {},
): string {
  const { validateStream = true } = options;
  validateString(text, "text");
  validateBoolean(validateStream, "options.validateStream");
  const codes = [format]
    .flat()
    .filter((name) => name !== "none")
    .map(codesOf);
  if (validateStream) {
    const stream =
      options.stream ?? require<typeof import("./standard-output.ts")>("./standard-output.ts", ["styleText"]).default;
    if (typeof stream !== "object" || !("on" in stream || "locked" in stream))
      throw invalidArgType("stream", ["ReadableStream", "WritableStream", "Stream"], stream);
    if (!takesColors(stream as MaybeTerminal)) return text;
  }
  let [before, after] = ["", ""];
  for (const [open, close] of codes) {
    const [start, end] = [`\x1b[${open}m`, `\x1b[${close}m`];
    // A style that ends inside the text must start again. Bold and dim add up, so the inner one has to be ended first.
    text = text.replaceAll(end, (_, at: number) =>
      at + end.length === text.length ? end : close === 22 ? end + start : start,
    );
    [before, after] = [before + start, end + after];
  }
  return before + text + after;
}

/** An operating system command up to its terminator, or a control sequence. */
const CONTROL_SEQUENCE =
  /(?:\x1b\]|\x9d)[^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)|(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[()#]?[0-9A-PR-TZcf-nq-uy=><~]/g;

export function stripVTControlCharacters(text: string): string {
  validateString(text, "str");
  return text.replace(CONTROL_SEQUENCE, "");
}
