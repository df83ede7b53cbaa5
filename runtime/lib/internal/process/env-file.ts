// `process.loadEnvFile`.

import { readFile } from "../fs/operations.ts";

export function loadEnvFile(path: unknown = ".env"): void {
  const { parseEnv } = require<typeof import("../util/parse-env.ts")>("../util/parse-env.ts");
  for (const [name, value] of Object.entries(parseEnv(readFile(undefined, path, "utf8") as string))) {
    process.env[name] ??= value;
  }
}
