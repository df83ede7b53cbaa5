// `node:fs`.

import native from "ingot:fs";
import { type Callback, invalidArgValue } from "./internal/errors.ts";
import { toPath, toSeconds } from "./internal/fs/arguments.ts";
import { type Operation, synchronous, withCallback } from "./internal/fs/forms.ts";
import * as operations from "./internal/fs/operations.ts";
import { Dirent, Stats } from "./internal/fs/stats.ts";
import type { StreamOptions } from "./internal/fs/streams.ts";
import { promised, read, readv, write, writev } from "./internal/fs/transfers.ts";
import { defineLazy } from "./internal/objects.ts";
import { validateFunction } from "./internal/validate.ts";

const PROMISIFY = Symbol.for("nodejs.util.promisify.custom");

const streams = () =>
  require<typeof import("./internal/fs/streams.ts")>("./internal/fs/streams.ts", [
    "createReadStream",
    "createWriteStream",
    "ReadStream",
    "WriteStream",
    "FileReadStream",
    "FileWriteStream",
  ]);
const watchers = () =>
  require<typeof import("./internal/fs/watchers.ts")>("./internal/fs/watchers.ts", [
    "watch",
    "watchFile",
    "unwatchFile",
  ]);

const { disposable, ...shared } = operations;
const forms: Record<string, (...args: unknown[]) => unknown> = {};
for (const [name, operation] of Object.entries<Operation<any>>({ ...shared, read, readv, write, writev })) {
  forms[name] = withCallback(name, operation);
  forms[`${name}Sync`] = synchronous(name, operation);
}
for (const form of [forms.realpath, forms.realpathSync]) Object.assign(form, { native: form });
for (const [name, value] of Object.entries(promised)) Object.defineProperty(forms[name], PROMISIFY, { value });

/** `undefined` for what can name no file. */
function toPathIfValid(value: unknown): native.Path | undefined {
  try {
    return toPath(value);
  } catch {
    return undefined;
  }
}

function exists(given: unknown, callback: (exists: boolean) => void): void {
  validateFunction(callback, "cb");
  const path = toPathIfValid(given);
  if (path === undefined) callback(false);
  else native.exists((_, isThere) => callback(isThere), path);
}
Object.defineProperty(exists, PROMISIFY, { value: (path: unknown) => new Promise((resolve) => exists(path, resolve)) });

function throwIfFailed(error?: Error | null): void {
  if (error) throw error;
}

function openAsBlobSync(path: unknown, { type = "" } = {}): object {
  if (!fs.existsSync(toPath(path))) throw invalidArgValue("path", path, "cannot be opened as a blob");
  const blobs = require<typeof import("./internal/blob.ts")>("./internal/blob.ts", ["openAsBlob", "openAsBlobSync"]);
  return new blobs.Blob([operations.readFile(undefined, path)], { type });
}

const members = {
  close(fd: unknown, callback: Callback = throwIfFailed): void {
    validateFunction(callback, "cb");
    operations.close(callback, fd);
  },
  exists,
  existsSync(given: unknown): boolean {
    const path = toPathIfValid(given);
    return path !== undefined && native.exists(undefined, path);
  },
  // Only macOS has these.
  lchmod: undefined,
  lchmodSync: undefined,
  mkdtempDisposableSync(prefix: unknown, options?: unknown): object {
    return disposable(operations.mkdtemp(undefined, prefix, options), Symbol.dispose, forms.rmSync);
  },
  openAsBlob: (path: unknown, options?: { type?: string }) => Promise.resolve(openAsBlobSync(path, options)),
  openAsBlobSync,
  createReadStream: (path: unknown, options?: StreamOptions): unknown => new fs.ReadStream(path, options),
  createWriteStream: (path: unknown, options?: StreamOptions): unknown => new fs.WriteStream(path, options),
  watch: (...args: Parameters<ReturnType<typeof watchers>["watch"]>) => watchers().watch(...args),
  watchFile: (...args: Parameters<ReturnType<typeof watchers>["watchFile"]>) => watchers().watchFile(...args),
  unwatchFile: (...args: Parameters<ReturnType<typeof watchers>["unwatchFile"]>) => watchers().unwatchFile(...args),
  Dirent,
  Stats,
  _toUnixTimestamp: toSeconds,
  constants: native.constants,
};

const eager = { ...forms, ...members };
defineLazy(
  eager,
  () => require<typeof import("./internal/fs/dir.ts")>("./internal/fs/dir.ts", ["opendir", "opendirSync"]),
  ["Dir"],
);
defineLazy(eager, () => ({ promises: require<typeof import("./fs/promises.ts")>("./fs/promises.ts").default }), [
  "promises",
]);
const fs = defineLazy(eager, streams, ["ReadStream", "WriteStream", "FileReadStream", "FileWriteStream"]);

export default fs;
