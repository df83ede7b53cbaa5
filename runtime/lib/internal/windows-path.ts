// `path.win32`. A path is a device and a tail, and the functions for POSIX paths do the work on the tail.

import posix from "ingot:path";
import type { ParsedPath } from "ingot:path";
import { validateObject, validateString } from "./validate.ts";

/** A drive, the prefix of a namespace, or a server with its share. */
const DEVICE = /^(?:[a-z]:|\/\/[.?](?:\/[a-z]:)?(?=\/)|\/\/[^/]+\/+[^/]+)/i;

const forward = (path: string) => path.replaceAll("\\", "/");
const backward = (path: string) => path.replaceAll("/", "\\");

/** Both parts have forward slashes. */
function split(path: string, name = "path"): { device: string; tail: string; isRooted: boolean } {
  validateString(path, name);
  const slashed = forward(path);
  const device = DEVICE.exec(slashed)?.[0] ?? "";
  return { device, tail: slashed.slice(device.length), isRooted: device.length > 2 || slashed[device.length] === "/" };
}

function assemble(device: string, tail: string): string {
  return backward(device.replace(/(?<=[^/])\/+/, "/") + tail);
}

function normalize(path: string): string {
  const { device, tail, isRooted } = split(path);
  const result = assemble(device, posix.normalize(isRooted ? `/${tail}` : tail));
  // A relative path must not come to start with a drive.
  return !device && !isRooted && /:(?:\/|$)/.test(tail) ? `.\\${result}` : result;
}

function resolve(...paths: string[]): string {
  let [device, tail, isRooted] = ["", "", false];
  for (const path of [process.cwd(), ...paths].reverse()) {
    const part = split(path);
    if (part.device && device && part.device.toLowerCase() !== device.toLowerCase()) continue;
    device ||= part.device;
    if (!isRooted && path !== "") [tail, isRooted] = [`${part.tail}/${tail}`, part.isRooted];
    if (isRooted && device) break;
  }
  return assemble(device, posix.resolve("/", tail));
}

function join(...paths: string[]): string {
  const parts = paths.filter((path) => (validateString(path, "path"), path !== "")).map(forward);
  // Only a first part that names a server makes the result a share.
  return normalize(/^\/\/[^/]/.test(parts[0]) ? parts.join("/") : parts.join("/").replace(/^\/+/, "/"));
}

function relative(from: string, to: string): string {
  validateString(from, "from");
  validateString(to, "to");
  const [start, end] = [from, to].map((path) => resolve(path).split("\\").filter(Boolean));
  let shared = 0;
  while (shared < start.length && start[shared].toLowerCase() === end[shared]?.toLowerCase()) shared++;
  if (shared === 0 && start.length > 0 && end.length > 0) return resolve(to);
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("\\");
}

function toNamespacedPath(path: string): string {
  if (typeof path !== "string" || path === "") return path;
  return resolve(path)
    .replace(/^\\\\(?![.?])/, "\\\\?\\UNC\\")
    .replace(/^[a-z]:\\/i, "\\\\?\\$&");
}

function parse(path: string): ParsedPath {
  const { device, tail } = split(path);
  const root = path.slice(0, device.length + Number(tail[0] === "/"));
  const { dir, base, ext, name } = posix.parse(tail);
  return { root, dir: dir === "" || dir === "/" ? root : path.slice(0, device.length + dir.length), base, ext, name };
}

function format(parts: Partial<ParsedPath>): string {
  validateObject(parts, "pathObject");
  const [folder, base] = [parts.dir || parts.root || "", posix.format({ ...parts, root: "", dir: "" })];
  return folder === "" || folder === parts.root ? folder + base : `${folder}\\${base}`;
}

function basename(path: string, suffix?: string): string {
  validateString(path, "path");
  return posix.basename(forward(path).replace(/^[a-z]:/i, ""), suffix);
}

export const win32 = {
  resolve,
  normalize,
  isAbsolute: (path: string) => split(path).isRooted,
  join,
  relative,
  toNamespacedPath,
  dirname: (path: string) => parse(path).dir || ".",
  basename,
  extname: (path: string) => posix.extname(basename(path)),
  format,
  parse,
  matchesGlob(path: string, pattern: string): boolean {
    validateString(path, "path");
    return require<typeof import("./path-glob.ts")>("./path-glob.ts", ["matchesGlob"]).matchesGlob(
      forward(path),
      pattern,
    );
  },
  sep: "\\",
  delimiter: ";",
  get win32(): object {
    return win32;
  },
  posix,
  _makeLong: toNamespacedPath,
};
