// `node:fs/promises`.

import { constants } from "ingot:fs";
import { methodNotImplemented } from "../internal/errors.ts";
import { toOptions } from "../internal/fs/arguments.ts";
import { toPromise, withPromise } from "../internal/fs/forms.ts";
import { FileHandle, isChunks } from "../internal/fs/handle.ts";
import * as operations from "../internal/fs/operations.ts";

const PLAIN = [
  "access",
  "chmod",
  "chown",
  "copyFile",
  "cp",
  "lchown",
  "link",
  "lstat",
  "lutimes",
  "mkdir",
  "mkdtemp",
  "opendir",
  "readdir",
  "readlink",
  "realpath",
  "rename",
  "rm",
  "rmdir",
  "stat",
  "statfs",
  "symlink",
  "truncate",
  "unlink",
  "utimes",
] as const;

const plain = Object.fromEntries(PLAIN.map((name) => [name, withPromise<any>(name, operations[name])]));

async function open(path: unknown, flags?: unknown, mode?: unknown): Promise<FileHandle> {
  return new FileHandle(await toPromise(operations.open, path, flags, mode));
}

async function putFile(path: unknown, data: unknown, given: unknown, defaultFlag: string): Promise<void> {
  if (path instanceof FileHandle) return path.writeFile(data, given);
  const options = toOptions(given);
  const flag = options.flag || defaultFlag;
  if (!isChunks(data)) return toPromise(operations.writeFile, path, data, { ...options, flag });
  await using file = await open(path, flag, options.mode);
  await file.writeFile(data, options);
}

export default {
  ...plain,
  open,
  writeFile: (path: unknown, data: unknown, options?: unknown) => putFile(path, data, options, "w"),
  appendFile: (path: unknown, data: unknown, options?: unknown) => putFile(path, data, options, "a"),
  readFile(path: unknown, options?: unknown): Promise<unknown> {
    return path instanceof FileHandle ? path.readFile(options) : toPromise(operations.readFile, path, options);
  },
  async *glob(patterns: unknown, options?: object): AsyncGenerator<unknown> {
    yield* await toPromise(operations.glob, patterns, options);
  },
  lchmod: () => Promise.reject(methodNotImplemented("lchmod()")),
  async mkdtempDisposable(prefix: unknown, options?: unknown): Promise<object> {
    return operations.disposable(await toPromise(operations.mkdtemp, prefix, options), Symbol.asyncDispose, plain.rm);
  },
  async mkstemp(prefix: unknown, options?: unknown): Promise<object> {
    const { path, fd } = await toPromise(operations.mkstemp, prefix, options);
    return { path, handle: new FileHandle(fd) };
  },
  watch(path: unknown, options?: unknown): AsyncGenerator<unknown> {
    return require<typeof import("../internal/fs/watchers.ts")>("../internal/fs/watchers.ts", ["watch"]).changes(
      path,
      options,
    );
  },
  constants,
};
