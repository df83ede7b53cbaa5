// `process.loadEnvFile`.

import { readFile } from "../fs/operations.ts";

export function loadEnvFile(path: unknown = ".env"): void {
  const { parseEnv } = require<{ parseEnv(text: string): Record<string, string> }>("node:util");
  for (const [name, value] of Object.entries(parseEnv(readFile(undefined, path, "utf8") as string))) {
    process.env[name] ??= value;
  }
}
