import { matchesGlob as matches, parseGlob } from "./glob-pattern.ts";
import { validateString } from "./validate.ts";

export function matchesGlob(path: string, pattern: string): boolean {
  validateString(path, "path");
  validateString(pattern, "pattern");
  return matches(path, parseGlob(pattern));
}
