// Glob patterns: braces, `**`, `*`, `?`, classes, and groups such as `@(a|b)`. A wildcard skips a leading dot.

export const ANY_DEPTH = null;
/** A name as it is, a test of one name, or `**`. */
export type Segment = string | RegExp | typeof ANY_DEPTH;

/** The pieces between the `separator`s of the bracket that opens at `start`, and the position after its end. */
function splitBracket(text: string, start: number, close: string, separator: string): [string[], number] | undefined {
  const pieces: string[] = [];
  for (let depth = 0, from = start + 1, at = start; at < text.length; at++) {
    if (text[at] === text[start]) depth++;
    else if (depth === 1 && (text[at] === separator || text[at] === close)) {
      pieces.push(text.slice(from, at));
      from = at + 1;
    }
    if (text[at] === close && --depth === 0) return [pieces, at + 1];
  }
}

function expandBraces(pattern: string): string[] {
  for (let start = pattern.indexOf("{"); start >= 0; start = pattern.indexOf("{", start + 1)) {
    let [choices, end] = splitBracket(pattern, start, "}", ",") ?? [[], 0];
    const range = choices.length === 1 ? /^(-?\d+)\.\.(-?\d+)$/.exec(choices[0]) : null;
    if (range !== null) {
      const [low, high] = [+range[1], +range[2]].sort((a, b) => a - b);
      choices = Array.from({ length: high - low + 1 }, (_, index) => String(low + index));
    } else if (choices.length < 2) continue;
    return choices.flatMap((choice) => expandBraces(pattern.slice(0, start) + choice + pattern.slice(end)));
  }
  return [pattern];
}

function toSource(glob: string): string {
  let source = "";
  for (let at = 0; at < glob.length; at++) {
    const letter = glob[at];
    const group = "@?*+!".includes(letter) && glob[at + 1] === "(" ? splitBracket(glob, at + 1, ")", "|") : undefined;
    const set = letter === "[" ? /^\[([!^]?)(.[^\]]*)\]/.exec(glob.slice(at)) : null;
    if (group !== undefined) {
      const choices = `(?:${group[0].map(toSource).join("|")})`;
      source +=
        letter === "!" ? `(?!${choices}${toSource(glob.slice(group[1]))}$).*` : choices + letter.replace("@", "");
      at = group[1] - 1;
    } else if (set !== null) {
      source += `[${set[1] && "^"}${set[2].replace(/[\\\][^]/g, "\\$&")}]`;
      at += set[0].length - 1;
    } else {
      source += letter === "*" ? ".*" : letter === "?" ? "." : letter.replace(/[$()+.[\]^{|}]/, "\\$&");
    }
  }
  return source;
}

function toSegment(glob: string): Segment {
  if (glob === "**") return ANY_DEPTH;
  return /[*?[(]/.test(glob) ? new RegExp(`^${glob[0] === "." ? "" : "(?!\\.)"}${toSource(glob)}$`, "s") : glob;
}

/** The segments of each pattern that the braces stand for. An absolute one starts with an empty name. */
export function parseGlob(pattern: string): Segment[][] {
  return expandBraces(pattern).map((one) => one.split(/[\\/]+/).map(toSegment));
}

function matchesFrom(names: string[], segments: Segment[]): boolean {
  if (segments.length === 0 || names.length === 0) return names.length === segments.length;
  const [segment, ...rest] = segments;
  if (segment !== ANY_DEPTH)
    return (
      (typeof segment === "string" ? segment === names[0] : segment.test(names[0])) && matchesFrom(names.slice(1), rest)
    );
  return (
    matchesFrom(names, rest) ||
    (names[0][0] !== "." && matchesFrom(names.slice(1), names.length === 1 ? rest : segments))
  );
}

export function matchesGlob(path: string, patterns: Segment[][]): boolean {
  return patterns.some((segments) => matchesFrom(path.split(/\/+/), segments));
}
