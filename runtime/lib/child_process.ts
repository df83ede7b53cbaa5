// `node:child_process`.

import { isEmbedded } from "ingot:library";
import { execFileSync, execSync, spawnSync } from "./internal/child/blocking.ts";
import { exec, execFile } from "./internal/child/exec.ts";
import { type SpawnOptions, splitArguments } from "./internal/child/plan.ts";
import { type Child, ChildProcess, spawn } from "./internal/child/process.ts";
import { notImplemented } from "./internal/errors.ts";
import { toPathText } from "./internal/fs/arguments.ts";

interface ForkOptions extends SpawnOptions {
  execPath?: string;
  execArgv?: string[];
  silent?: boolean;
}

/** An executable runs only its own program, so the caller must name an interpreter for the script. */
function fork(script: unknown, givenArgs?: unknown, givenOptions?: unknown): Child {
  const [args, options]: [unknown[], ForkOptions] = splitArguments(givenArgs, givenOptions ?? undefined);
  const [execPath, path] = [options.execPath || process.execPath, toPathText(script, "modulePath")];
  const isOwn = execPath === process.execPath;
  if (isOwn && !isEmbedded(path)) throw notImplemented(`Forking '${path}', which is not a file of this executable,`);
  const usual = options.stdio ?? (options.silent ? "pipe" : "inherit");
  const stdio = Array.isArray(usual) ? usual : [usual, usual, usual, "ipc"];
  return spawn(execPath, [...(isOwn ? [] : (options.execArgv ?? [])), path, ...args], {
    ...options,
    stdio,
    shell: false,
  });
}

export default { ChildProcess, exec, execFile, execFileSync, execSync, fork, spawn, spawnSync };
