import { validateString } from "../validate.ts";

/** A name, and a value that is in one of three kinds of quotes, or else ends at a comment. */
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([^\s#=][^\n=]*)=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^\n#]*)).*/gm;

/** The variables in the text of a `.env` file, in the order of their names. */
export function parseEnv(content: string): Record<string, string> {
  validateString(content, "content");
  const entries = Array.from(
    content.replaceAll("\r", "").matchAll(ASSIGNMENT),
    ([, name, double, single, backtick, bare]) => [
      name.trim(),
      double?.replaceAll("\\n", "\n") ?? single ?? backtick ?? bare.trim(),
    ],
  );
  return Object.setPrototypeOf(Object.fromEntries(entries.sort(([a], [b]) => Number(a > b) - Number(a < b))), null);
}
