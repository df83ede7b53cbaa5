// `fs.glob`. It reads only the directories that a pattern can lead through, and `**` follows no symbolic link.

import { basename, dirname, join, resolve } from "node:path";
import { invalidArgType } from "../errors.ts";
import { ANY_DEPTH, matchesGlob, parseGlob, type Segment } from "../glob-pattern.ts";
import { validateArray, validateObject, validateString } from "../validate.ts";
import { toPathText } from "./arguments.ts";
import { type Operation, type Steps, step } from "./forms.ts";
import { lstat, readdir, stat } from "./operations.ts";
import { Dirent } from "./stats.ts";

interface GlobOptions {
  cwd?: unknown;
  exclude?: string[] | ((entry: string | Dirent) => boolean);
  withFileTypes?: boolean;
}

/** What cannot be read matches nothing. */
function* attempt<T>(operation: Operation<T>, ...args: unknown[]): Steps<T | undefined> {
  try {
    return yield* step(operation, ...args);
  } catch {
    return undefined;
  }
}

/** Checks the arguments at once, and returns the work. */
export function search(given: unknown, options: GlobOptions = {}): Steps<(string | Dirent)[]> {
  validateObject(options, "options");
  const patterns = typeof given === "object" ? given : [given];
  validateArray(patterns, "patterns");
  for (const pattern of patterns) validateString(pattern, "patterns");
  const { exclude, withFileTypes } = options;
  if (exclude !== undefined && exclude !== null && typeof exclude !== "function" && !Array.isArray(exclude)) {
    throw invalidArgType("options.exclude", ["string[]", "function"], exclude);
  }
  const root = options.cwd === undefined ? "." : toPathText(options.cwd, "options.cwd");
  const excluded = Array.isArray(exclude) ? exclude.flatMap((pattern) => parseGlob(resolve(root, pattern))) : [];
  const found = new Map<string, Dirent>();

  function isExcluded(path: string, entry: Dirent): boolean {
    if (typeof exclude === "function") return exclude(withFileTypes ? entry : path);
    return matchesGlob(resolve(root, path), excluded);
  }

  function* visit(path: string, entry: Dirent | undefined, segments: Segment[]): Steps<void> {
    if (entry !== undefined && isExcluded(path, entry)) return;
    const [segment, ...rest] = segments;
    if (segment === undefined) {
      const stats = entry === undefined ? yield* attempt(lstat, resolve(root, path)) : undefined;
      if (stats !== undefined)
        yield* visit(path, Dirent._of(basename(path), stats, dirname(resolve(root, path))), rest);
      if (entry !== undefined) found.set(path, entry);
    } else if (segment === "") {
      if ((yield* attempt(stat, resolve(root, path)))?.isDirectory()) yield* visit(path, entry, rest);
    } else if (typeof segment === "string") {
      yield* visit(join(path, segment), undefined, rest);
    } else {
      const children = (yield* attempt(readdir, resolve(root, path), { withFileTypes: true })) as Dirent[] | undefined;
      if (segment === ANY_DEPTH && children !== undefined) yield* visit(path, entry, rest);
      for (const child of children ?? []) {
        const name = child.name as string;
        if (segment === ANY_DEPTH ? name[0] === "." : !segment.test(name)) continue;
        if (segment === ANY_DEPTH && child.isDirectory()) yield* visit(join(path, name), child, segments);
        else if (segment !== ANY_DEPTH || rest.length === 0) yield* visit(join(path, name), child, rest);
      }
    }
  }

  return (function* () {
    for (const segments of (patterns as string[]).filter(Boolean).flatMap(parseGlob)) {
      yield* segments[0] === "" ? visit("/", undefined, segments.slice(1)) : visit(".", undefined, segments);
    }
    return [...(withFileTypes ? found.values() : found.keys())];
  })();
}
