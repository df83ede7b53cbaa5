import { toAscii, toUnicode } from "ingot:idna";
import { invalidArgType, missingArgs } from "./internal/errors.ts";
import { fileURLToPath, fileURLToPathBuffer, pathToFileURL } from "./internal/url/file.ts";
import { Url, toUrl } from "./internal/url/legacy.ts";
import { validateObject } from "./internal/validate.ts";

function format(
  url: string | URL | Url,
  options?: { auth?: boolean; fragment?: boolean; search?: boolean; unicode?: boolean },
): string {
  if (typeof url === "string") return toUrl(url).format();
  if (typeof url !== "object" || url === null) throw invalidArgType("urlObject", ["Object", "string"], url);
  if (!(url instanceof URL)) return Url.prototype.format.call(url);
  if (options) validateObject(options, "options");
  const { auth = true, fragment = true, search = true, unicode = false } = options ?? {};
  const copy = new URL(url);
  if (!auth) copy.username = copy.password = "";
  if (!fragment) copy.hash = "";
  if (!search) copy.search = "";
  return unicode && copy.hostname ? copy.href.replace(copy.hostname, toUnicode(copy.hostname)) : copy.href;
}

export function urlToHttpOptions(url: URL): Record<string, unknown> {
  validateObject(url, "url");
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  return {
    __proto__: Object.create(null),
    ...url,
    protocol,
    hostname: hostname?.startsWith("[") ? hostname.slice(1, -1) : hostname,
    hash,
    search,
    pathname,
    path: `${pathname || ""}${search || ""}`,
    href,
    ...(port !== "" && { port: Number(port) }),
    ...((username || password) && { auth: `${decodeURIComponent(username)}:${decodeURIComponent(password)}` }),
  };
}

function converting(convert: (domain: string) => string): (...args: [domain: string]) => string {
  return (...args) => {
    if (args.length < 1) throw missingArgs("domain");
    return convert(`${args[0]}`);
  };
}

export default {
  Url,
  parse: toUrl,
  resolve: (base: string | Url, relative: string | Url) => toUrl(base, false, true).resolve(relative),
  resolveObject: (base: string | Url, relative: string | Url) =>
    base ? toUrl(base, false, true).resolveObject(relative) : relative,
  format,
  URL,
  URLSearchParams,
  domainToASCII: converting(toAscii),
  domainToUnicode: converting(toUnicode),
  pathToFileURL,
  fileURLToPath,
  fileURLToPathBuffer,
  urlToHttpOptions,
};
