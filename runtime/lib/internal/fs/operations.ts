// The operations that `node:fs` and `node:fs/promises` share. Each checks its arguments and hands over to a native.

import native from "ingot:fs";
import type { Done, Text } from "ingot:fs";
import { abortedBy, invalidArgType, invalidArgValue, outOfRange } from "../errors.ts";
import { validateBoolean, validateInteger, validateObject } from "../validate.ts";
import * as check from "./arguments.ts";
import { type Options, toDescriptor, toMode, toOptions, toPath } from "./arguments.ts";
import { converted, fail, run, type Steps, step } from "./forms.ts";
import { type AnyStats, type Dirent, toDirents, toStatFs, toStats } from "./stats.ts";

type Nothing = Done<void>;
type MaybeStats = AnyStats | undefined;

function toSmallMode(mode: unknown): number {
  mode ??= 0;
  if (typeof mode !== "number") throw invalidArgType("mode", "integer", mode);
  if (!(mode >= 0 && mode <= 7)) throw outOfRange("mode", ">= 0 && <= 7", mode);
  return mode;
}

function toId(id: unknown, name: string): number {
  validateInteger(id, name, -1, 2 ** 32 - 1);
  return id;
}

function toLength(length: unknown = 0): number {
  validateInteger(length, "len");
  return Math.max(length, 0);
}

function toTimes(accessed: unknown, modified: unknown): [number, number] {
  return [check.toSeconds(accessed, "atime"), check.toSeconds(modified, "mtime")];
}

function isOn(value: unknown, name: string): boolean {
  if (value !== undefined) validateBoolean(value, name);
  return value === true;
}

/** The work itself cannot be stopped, so the signal is looked at before and after it. */
function abortable<T>(done: Done<T>, signal: AbortSignal | undefined, start: (done: Done<T>) => T): T {
  if (done === undefined || signal === undefined) return start(done);
  if (signal.aborted) return process.nextTick(fail<T>, done, abortedBy(signal)) as T;
  return start((error, value) => (signal.aborted ? fail(done, abortedBy(signal)) : done(error, value)));
}

export const access = (done: Nothing, path: unknown, mode: unknown) =>
  native.access(done, toPath(path), toSmallMode(mode));
export const close = (done: Nothing, fd: unknown) => native.close(done, toDescriptor(fd));
export const fsync = (done: Nothing, fd: unknown) => native.fsync(done, toDescriptor(fd));
export const fdatasync = (done: Nothing, fd: unknown) => native.fdatasync(done, toDescriptor(fd));
export const unlink = (done: Nothing, path: unknown) => native.unlink(done, toPath(path));
export const chmod = (done: Nothing, path: unknown, mode: unknown) => native.chmod(done, toPath(path), toMode(mode));
export const fchmod = (done: Nothing, fd: unknown, mode: unknown) =>
  native.fchmod(done, toDescriptor(fd), toMode(mode));
export const truncate = (done: Nothing, path: unknown, length: unknown) =>
  native.truncate(done, toPath(path), toLength(length));
export const ftruncate = (done: Nothing, fd: unknown, length: unknown) =>
  native.truncate(done, toDescriptor(fd), toLength(length));

export function open(done: Done<number>, path: unknown, flags: unknown, mode?: unknown): number {
  return native.open(done, toPath(path), check.toFlags(flags), toMode(mode, 0o666));
}

export function chown(done: Nothing, path: unknown, uid: unknown, gid: unknown): void {
  native.chown(done, toPath(path), toId(uid, "uid"), toId(gid, "gid"));
}

export function lchown(done: Nothing, path: unknown, uid: unknown, gid: unknown): void {
  native.lchown(done, toPath(path), toId(uid, "uid"), toId(gid, "gid"));
}

export function fchown(done: Nothing, fd: unknown, uid: unknown, gid: unknown): void {
  native.fchown(done, toDescriptor(fd), toId(uid, "uid"), toId(gid, "gid"));
}

export function utimes(done: Nothing, path: unknown, accessed: unknown, modified: unknown): void {
  native.utimes(done, toPath(path), toTimes(accessed, modified));
}

export function lutimes(done: Nothing, path: unknown, accessed: unknown, modified: unknown): void {
  native.lutimes(done, toPath(path), toTimes(accessed, modified));
}

export function futimes(done: Nothing, fd: unknown, accessed: unknown, modified: unknown): void {
  native.futimes(done, toDescriptor(fd), toTimes(accessed, modified));
}

export function rename(done: Nothing, from: unknown, to: unknown): void {
  native.rename(done, toPath(from, "oldPath"), toPath(to, "newPath"));
}

export function link(done: Nothing, from: unknown, to: unknown): void {
  native.link(done, toPath(from, "existingPath"), toPath(to, "newPath"));
}

export function symlink(done: Nothing, target: unknown, path: unknown): void {
  native.symlink(done, toPath(target, "target"), toPath(path));
}

export function copyFile(done: Nothing, from: unknown, to: unknown, mode: unknown): void {
  native.copyFile(done, toPath(from, "src"), toPath(to, "dest"), toSmallMode(mode));
}

export function readlink(done: Done<Text>, path: unknown, options?: unknown): Text {
  return native.readlink(done, toPath(path), check.nameEncoding(toOptions(options)));
}

export function realpath(done: Done<Text>, path: unknown, options?: unknown): Text {
  return native.realpath(done, path === "" ? "." : toPath(path), check.nameEncoding(toOptions(options)));
}

export function mkdtemp(done: Done<Text>, prefix: unknown, options?: unknown): Text {
  return native.mkdtemp(done, toPath(prefix, "prefix"), check.nameEncoding(toOptions(options)));
}

export function mkstemp(done: Done<{ path: Text; fd: number }>, prefix: unknown, options?: unknown) {
  const start = (done: Done<[Text, number]>) =>
    native.mkstemp(done, toPath(prefix, "prefix"), check.nameEncoding(toOptions(options)));
  return converted(done, ([path, fd]) => ({ path, fd }), start);
}

export function stat(done: Done<MaybeStats>, path: unknown, options?: Options): MaybeStats {
  return converted(done, toStats, (done) =>
    native.stat(done, toPath(path), !!options?.bigint, options?.throwIfNoEntry === false),
  );
}

export function lstat(done: Done<MaybeStats>, path: unknown, options?: Options): MaybeStats {
  return converted(done, toStats, (done) =>
    native.lstat(done, toPath(path), !!options?.bigint, options?.throwIfNoEntry === false),
  );
}

export function fstat(done: Done<MaybeStats>, fd: unknown, options?: Options): MaybeStats {
  return converted(done, toStats, (done) => native.fstat(done, toDescriptor(fd), !!options?.bigint));
}

export function statfs(done: Done<object>, path: unknown, options?: Options): object {
  return converted(done, toStatFs, (done) => native.statfs(done, toPath(path), !!options?.bigint));
}

export function mkdir(
  done: Done<string | undefined>,
  path: unknown,
  given?: Options | number | string,
): string | undefined {
  const options = typeof given === "object" ? given : { mode: given };
  return native.mkdir(done, toPath(path), toMode(options?.mode, 0o777), isOn(options?.recursive, "options.recursive"));
}

export function rmdir(done: Nothing, path: unknown, options?: Options): void {
  if (options?.recursive !== undefined) {
    throw invalidArgValue("options.recursive", options.recursive, "is no longer supported");
  }
  native.rmdir(done, toPath(path));
}

export function readdir(done: Done<Text[] | Dirent[]>, given: unknown, rawOptions?: unknown): Text[] | Dirent[] {
  const options = toOptions(rawOptions);
  const path = toPath(given);
  const withTypes = !!options.withFileTypes;
  const recursive = isOn(options.recursive ?? undefined, "options.recursive");
  const convert = (listing: (Text | number)[]) =>
    withTypes ? toDirents(listing, check.toPathText(path)) : (listing as Text[]);
  return converted(done, convert, (done) =>
    native.readdir(done, path, check.nameEncoding(options), withTypes, recursive),
  );
}

export function readFile(done: Done<Text>, path: unknown, given?: unknown): Text {
  const options = toOptions(given);
  const target = check.toTarget(path);
  const flags = check.toFlags(options.flag);
  return abortable(done, options.signal, (done) =>
    native.readFile(done, target, flags, check.contentEncoding(options)),
  );
}

function putFile(done: Nothing, path: unknown, data: unknown, given: unknown, defaultFlag: string): void {
  const options = toOptions(given);
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) {
    throw invalidArgType("data", ["string", "Buffer", "TypedArray", "DataView"], data);
  }
  const target = check.toTarget(path);
  const flags = check.toFlags(options.flag || defaultFlag);
  const mode = toMode(options.mode, 0o666);
  const flush = isOn(options.flush ?? undefined, "options.flush");
  abortable(done, options.signal, (done) =>
    native.writeFile(done, target, data, check.contentEncoding(options), flags, mode, flush),
  );
}

export const writeFile = (done: Nothing, path: unknown, data: unknown, options?: unknown) =>
  putFile(done, path, data, options, "w");
export const appendFile = (done: Nothing, path: unknown, data: unknown, options?: unknown) =>
  putFile(done, path, data, options, "a");

export function rm(done: Nothing, path: unknown, options: Options = {}): void {
  validateObject(options, "options");
  run(done, remove(toPath(path), isOn(options.recursive, "options.recursive"), isOn(options.force, "options.force")));
}

function* remove(path: native.Path, recursive: boolean, force: boolean): Steps<void> {
  const stats = yield* step(lstat, path, { throwIfNoEntry: !force });
  if (stats === undefined) return;
  if (stats.isDirectory() && !recursive) {
    const info = { code: "EISDIR", message: "is a directory", path: check.toPathText(path), syscall: "rm", errno: 21 };
    throw check.refusal("ERR_FS_EISDIR", "Path is a directory", info);
  }
  try {
    yield* step(stats.isDirectory() ? native.removeTree : native.unlink, path);
  } catch (error) {
    // Another removal got there first.
    if ((error as { code?: string }).code !== "ENOENT") throw error;
  }
}

export function cp(done: Nothing, from: unknown, to: unknown, options?: object): void {
  run(done, require<typeof import("./copy.ts")>("./copy.ts", ["cp", "cpSync"]).copy(from, to, options));
}

export function glob(done: Done<(string | Dirent)[]>, patterns: unknown, options?: object): (string | Dirent)[] {
  return run(done, require<typeof import("./glob.ts")>("./glob.ts", ["glob", "globSync"]).search(patterns, options));
}

export function opendir(
  done: Done<import("./dir.ts").Dir>,
  given: unknown,
  rawOptions?: unknown,
): import("./dir.ts").Dir {
  const { Dir } = require<typeof import("./dir.ts")>("./dir.ts", ["opendir", "opendirSync"]);
  const options = toOptions(rawOptions);
  const path = check.toPathText(given);
  const start = (done: Done<(Text | number)[]>) =>
    native.opendir(done, path, check.nameEncoding(options), !!options.recursive);
  return converted(done, (listing) => new Dir(path, toDirents(listing, path)), start);
}

/** What `mkdtempDisposable` returns. `remove` is `rm` in the caller's form. */
export function disposable<T>(path: Text, key: symbol, remove: (path: string, options: Options) => T): object {
  const absolute = require<typeof import("node:path")>("node:path").resolve(String(path));
  const dispose = () => remove(absolute, { recursive: true, force: true });
  return { path, remove: dispose, [key]: dispose };
}
