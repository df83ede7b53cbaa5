// `fs.cp`.

import type { Done } from "ingot:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { codedError, invalidReturnValue } from "../errors.ts";
import { validateBoolean, validateFunction, validateObject } from "../validate.ts";
import { refusal, toPathText } from "./arguments.ts";
import { fail, type Steps, step } from "./forms.ts";
import * as fs from "./operations.ts";
import type { Stats } from "./stats.ts";

const DEFAULTS = {
  dereference: false,
  errorOnExist: false,
  force: true,
  preserveTimestamps: false,
  recursive: false,
  verbatimSymlinks: false,
};

type Filter = (from: string, to: string) => unknown;
type CopyOptions = typeof DEFAULTS & { filter?: Filter; mode?: number };

const REFUSALS = {
  EINVAL: ["Invalid src or dest", "EINVAL", 22],
  EEXIST: ["Target already exists", "EEXIST", 17],
  DIR_TO_NON_DIR: ["Cannot overwrite non-directory with directory", "EISDIR", 21],
  NON_DIR_TO_DIR: ["Cannot overwrite directory with non-directory", "ENOTDIR", 20],
  SOCKET: ["Cannot copy a socket file", "EINVAL", 22],
  FIFO_PIPE: ["Cannot copy a FIFO pipe", "EINVAL", 22],
} as const;

function refuse(reason: keyof typeof REFUSALS, message: string, path: string): Error {
  const [summary, code, errno] = REFUSALS[reason];
  return refusal(`ERR_FS_CP_${reason}`, summary, { message, path, syscall: "cp", errno, code });
}

/** Checks the arguments at once, and returns the work. */
export function copy(from: unknown, to: unknown, given: object = {}): Steps<void> {
  validateObject(given, "options");
  const options: CopyOptions = { ...DEFAULTS, ...given };
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[])
    validateBoolean((options[name] ??= DEFAULTS[name]), `options.${name}`);
  if (options.filter !== undefined) validateFunction(options.filter, "options.filter");
  if (options.dereference && options.verbatimSymlinks) {
    throw codedError(
      TypeError,
      "ERR_INCOMPATIBLE_OPTION_PAIR",
      'Option "dereference" cannot be used in combination with option "verbatimSymlinks"',
    );
  }
  return copyEntry(toPathText(from, "src"), toPathText(to, "dest"), options, true);
}

function ask(done: Done<unknown>, filter: Filter, from: string, to: string): unknown {
  const answer = filter(from, to);
  if (done !== undefined)
    Promise.resolve(answer).then(
      (value) => process.nextTick(done, null, value),
      (error) => process.nextTick(fail, done, error),
    );
  else if (answer instanceof Promise) throw invalidReturnValue("boolean", "filter", answer);
  return answer;
}

function* copyEntry(from: string, to: string, options: CopyOptions, isRoot: boolean): Steps<void> {
  if (options.filter !== undefined && !(yield* step(ask, options.filter, from, to))) return;
  const look = options.dereference ? fs.stat : fs.lstat;
  const source = (yield* step(look, from)) as Stats;
  const target = yield* step(look, to, { throwIfNoEntry: false });
  if (target !== undefined) {
    if (target.ino === source.ino && target.dev === source.dev)
      throw refuse("EINVAL", "src and dest cannot be the same", to);
    if (source.isDirectory() && !target.isDirectory())
      throw refuse("DIR_TO_NON_DIR", `cannot overwrite non-directory ${to} with directory ${from}`, to);
    if (!source.isDirectory() && target.isDirectory())
      throw refuse("NON_DIR_TO_DIR", `cannot overwrite directory ${to} with non-directory ${from}`, to);
  }
  if (source.isDirectory() && resolve(to).startsWith(join(resolve(from), "/"))) {
    throw refuse("EINVAL", `cannot copy ${from} to a subdirectory of self ${to}`, to);
  }
  if (source.isDirectory() && !options.recursive) {
    throw refusal("ERR_FS_EISDIR", "Path is a directory", {
      message: `${from} is a directory (not copied)`,
      path: from,
      syscall: "cp",
      errno: 21,
      code: "EISDIR",
    });
  }
  if (source.isSocket()) throw refuse("SOCKET", `cannot copy a socket file: ${to}`, to);
  if (source.isFIFO()) throw refuse("FIFO_PIPE", `cannot copy a FIFO pipe: ${to}`, to);
  if (isRoot) yield* step(fs.mkdir, dirname(to), { recursive: true });

  if (source.isDirectory()) {
    if (target === undefined) yield* step(fs.mkdir, to);
    for (const name of (yield* step(fs.readdir, from)) as string[])
      yield* copyEntry(join(from, name), join(to, name), options, false);
    if (target === undefined) yield* step(fs.chmod, to, source.mode);
  } else if (source.isSymbolicLink()) {
    const link = (yield* step(fs.readlink, from)) as string;
    if (target?.isSymbolicLink()) yield* step(fs.unlink, to);
    yield* step(fs.symlink, options.verbatimSymlinks || isAbsolute(link) ? link : resolve(dirname(from), link), to);
  } else if (target === undefined || options.force) {
    if (target !== undefined) yield* step(fs.unlink, to);
    yield* step(fs.copyFile, from, to, options.mode);
    if (options.preserveTimestamps) yield* step(fs.utimes, to, source.atime, source.mtime);
  } else if (options.errorOnExist) {
    throw refuse("EEXIST", `${to} already exists`, to);
  }
}
