// Between paths and `file:` URLs.

import { Buffer } from "ingot:buffer";
import posix from "ingot:path";
import { codedError, invalidArgType } from "../errors.ts";
import { validateString } from "../validate.ts";

type Options = { windows?: boolean } | undefined;

/** The path of the URL, still encoded. */
function encodedPath(given: string | URL, options: Options): string {
  const url = typeof given === "string" ? new URL(given) : given;
  if (typeof url?.href !== "string" || typeof url.protocol !== "string")
    throw invalidArgType("path", ["string", "URL"], given);
  if (url.protocol !== "file:") throw codedError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  const invalidPath = (reason: string) =>
    Object.assign(codedError(TypeError, "ERR_INVALID_FILE_URL_PATH", `File URL path ${reason}`), { input: url });
  const { hostname, pathname } = url;
  if (!options?.windows) {
    if (hostname !== "")
      throw codedError(TypeError, "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
    if (pathname.toLowerCase().includes("%2f")) throw invalidPath("must not include encoded / characters");
    return pathname;
  }
  if (/%2f|%5c/i.test(pathname)) throw invalidPath("must not include encoded \\ or / characters");
  if (hostname === "" && !/^\/[a-z]:/i.test(pathname)) throw invalidPath("must be absolute");
  return (hostname === "" ? pathname.slice(1) : `//${hostname}${pathname}`).replaceAll("/", "\\");
}

export function fileURLToPath(url: string | URL, options?: Options): string {
  return decodeURIComponent(encodedPath(url, options));
}

export function fileURLToPathBuffer(url: string | URL, options?: Options): Buffer {
  return Buffer.from(
    encodedPath(url, options).replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16))),
    "latin1",
  );
}

export function pathToFileURL(path: string, options?: Options): URL {
  validateString(path, "path");
  const slashed = options?.windows ? path.replaceAll("\\", "/") : path;
  const isShare = options?.windows && slashed.startsWith("//");
  const absolute = isShare
    ? slashed
    : posix.resolve(options?.windows && /^[a-z]:/i.test(path) ? `/${slashed}` : slashed);
  const encoded = encodeURI(absolute.toWellFormed()).replace(
    /[#?~]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return new URL(`file:${isShare ? "" : "//"}${encoded}${slashed.endsWith("/") && !encoded.endsWith("/") ? "/" : ""}`);
}
