// `url.parse`, `url.format` and `url.resolve`, which predate the WHATWG standard and accept relative URLs.

import { toAscii } from "ingot:idna";
import querystring from "../../querystring.ts";
import type { Query } from "../../querystring.ts";
import type { CallableClass } from "../emitter.ts";
import { codedError, invalidArgValue } from "../errors.ts";
import { validateString } from "../validate.ts";

type Part = string | null;

export interface Url {
  protocol: Part;
  slashes: boolean | null;
  auth: Part;
  host: Part;
  port: Part;
  hostname: Part;
  hash: Part;
  search: Part;
  query: Part | Query;
  pathname: Part;
  path: Part;
  href: Part;
  parse(text: string, parsesQuery?: boolean, slashesDenoteHost?: boolean): Url;
  parseHost(): void;
  format(): string;
  resolve(relative: string | Url): string;
  resolveObject(relative: string | Url): Url;
}

const FIELDS = [
  "protocol",
  "slashes",
  "auth",
  "host",
  "port",
  "hostname",
  "hash",
  "search",
  "query",
  "pathname",
  "path",
  "href",
] as const;

export const Url = function Url(this: Url) {
  for (const field of FIELDS) this[field] = null;
} as CallableClass<Url, []>;

const SLASHED = ["http:", "https:", "ftp:", "gopher:", "file:", "ws:", "wss:"];
const isSlashed = (protocol: Part) => SLASHED.includes(protocol!);
const percentEncode = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

export function toUrl(url: string | Url, parsesQuery?: boolean, slashesDenoteHost?: boolean): Url {
  return url instanceof Url ? url : new Url().parse(url, parsesQuery, slashesDenoteHost);
}

function invalidUrl(input: string): Error {
  return Object.assign(codedError(TypeError, "ERR_INVALID_URL", "Invalid URL"), { input });
}

Url.prototype.parse = function (input, parsesQuery, slashesDenoteHost) {
  validateString(input, "url");
  let rest = input.replace(/^[\0- \xa0\ufeff]+|(?<![\0- \xa0\ufeff])[\0- \xa0\ufeff]+$/g, "");
  if (rest.includes("\\")) rest = rest.replace(/^[^?#]*/, (start) => start.replaceAll("\\", "/"));
  // A bare path is taken as it is, without escaping.
  const isBarePath = !slashesDenoteHost && /^\/\/?(?!\/)[^\s#@?]*(?:\?[^\s#]*)?$/.test(rest);

  if (!isBarePath) {
    const protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0];
    this.protocol = protocol?.toLowerCase() ?? null;
    rest = rest.slice(protocol?.length);
    if (this.protocol !== "javascript:") {
      if (rest.startsWith("//") && (slashesDenoteHost || protocol || /^\/\/[^@/]+@[^@/]+/.test(rest))) {
        this.slashes = true;
        rest = rest.slice(2);
      }
      if (this.slashes || (protocol && !isSlashed(protocol))) rest = parseAuthority(this, rest, input);
      rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, percentEncode);
    }
  }

  const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#[^]*)?$/.exec(rest)!;
  this.hash = hash;
  this.search = search;
  this.query = parsesQuery ? querystring.parse(search?.slice(1)) : (search?.slice(1) ?? null);
  this.pathname = pathname || (isSlashed(this.protocol) && this.hostname ? "/" : null);
  return isBarePath ? Object.assign(this, { path: rest, href: rest }) : complete(this);
};

/** Sets the fields that follow from the others. */
function complete(url: Url): Url {
  url.path = url.pathname || url.search ? (url.pathname ?? "") + (url.search ?? "") : null;
  url.href = url.format();
  return url;
}

/** Takes the user and the host from the start of `text`, and returns what follows them. */
function parseAuthority(url: Url, text: string, input: string): string {
  const end = text.search(/[/?#]|$/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, "");
  const at = authority.lastIndexOf("@");
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const host = authority.slice(at + 1);
  const hostEnd = host.search(/[ "%';<>\\^`{|}]|$/);
  url.host = host.slice(0, hostEnd);
  url.parseHost();

  let name = (url.hostname ?? "").toLowerCase();
  const isAddress = name.startsWith("[") && name.endsWith("]");
  if (!isAddress && name.includes(":")) throw invalidArgValue("url", "Invalid port in url", input);
  if (name.length > 255) name = "";
  if (!isAddress && /[^\0-\x7f]/.test(name) && !(name = toAscii(name))) throw invalidUrl(input);
  if ((isAddress ? /[\0#%/<>?@\\^|]/ : /[\0#%/:<>?@[\\\]^|]/).test(name)) throw invalidUrl(input);
  url.host = url.port ? `${name}:${url.port}` : name;
  url.hostname = isAddress ? name.slice(1, -1) : name;
  const rest = host.slice(hostEnd) + text.slice(end);
  return isAddress && rest[0] !== "/" ? `/${rest}` : rest;
}

Url.prototype.parseHost = function () {
  const [, name, port] = /^([^]*?)(?::(\d*))?$/.exec(this.host ?? "")!;
  if (port) this.port = port;
  if (name) this.hostname = name;
};

Url.prototype.format = function () {
  let protocol = this.protocol || "";
  if (protocol && !protocol.endsWith(":")) protocol += ":";
  const name = this.hostname?.includes(":") && !this.hostname.startsWith("[") ? `[${this.hostname}]` : this.hostname;
  let host = this.host || (name ? (this.port ? `${name}:${this.port}` : name) : "");
  if (host && this.auth) host = `${encodeURIComponent(this.auth).replaceAll("%3A", ":")}@${host}`;

  let pathname = (this.pathname || "").replace(/[#?]/g, percentEncode);
  if (this.slashes || (host && isSlashed(protocol))) {
    host = `//${host}`;
    if (pathname && pathname[0] !== "/") pathname = `/${pathname}`;
  } else if (protocol === "file:") {
    host = "//";
  }
  const marked = (mark: string, text: Part) => (!text || text[0] === mark ? text || "" : mark + text);
  const query = typeof this.query === "object" ? querystring.stringify(this.query) : "";
  return protocol + host + pathname + marked("?", this.search || query).replaceAll("#", "%23") + marked("#", this.hash);
};

Url.prototype.resolve = function (relative) {
  return this.resolveObject(relative).format();
};

/** RFC 3986, except that a relative path keeps the `..` that lead out of it. */
function removeDots(path: string, staysInside: boolean): string {
  const [isAbsolute, segments] = [path.startsWith("/"), path.split("/")];
  const kept: string[] = [];
  for (const segment of segments.slice(Number(isAbsolute))) {
    if (segment === ".." && (isAbsolute || staysInside || (kept.length > 0 && kept.at(-1) !== ".."))) kept.pop();
    else if (segment !== ".") kept.push(segment);
  }
  if (/^\.\.?$/.test(segments.at(-1)!) && (isAbsolute || segments.length > 1)) kept.push("");
  return (isAbsolute ? "/" : "") + kept.join("/");
}

function take(target: Url, source: Url, fields: readonly (typeof FIELDS)[number][]): Url {
  for (const field of fields) Reflect.set(target, field, source[field]);
  return target;
}

Url.prototype.resolveObject = function (given) {
  const relative = toUrl(given, false, true);
  const result = take(take(new Url(), this, FIELDS), relative, ["hash"]);
  if (relative.href === "") return complete(result);

  if (relative.protocol ? relative.protocol !== this.protocol : relative.slashes) {
    take(result, relative, FIELDS).protocol ??= this.protocol;
    if (isSlashed(result.protocol) && !result.host && result.protocol !== "file:" && relative.protocol) {
      return toUrl(
        `${result.protocol}//${(result.pathname ?? "").replace(/^\/+/, "")}${result.search ?? ""}${result.hash ?? ""}`,
      );
    }
    if (isSlashed(result.protocol)) result.slashes ||= this.slashes;
    if (isSlashed(result.protocol) && result.hostname) result.pathname ||= "/";
    return complete(result);
  }

  // Without slashes, as in `mailto:`, the host counts as the first segment of the path.
  const isOpaque = !!this.protocol && !isSlashed(this.protocol) && !this.slashes;
  const pathOf = (url: Url) =>
    (isOpaque ? `${url.auth ? `${url.auth}@` : ""}${url.host ?? ""}` : "") + (url.pathname ?? "");
  const hasHost = relative.host !== null && !isOpaque;
  if (hasHost)
    take(
      result,
      relative,
      relative.auth || relative.host !== this.host ? ["auth", "host", "port", "hostname"] : ["hostname"],
    );
  const own = pathOf(relative);
  if (own || hasHost || relative.search !== null) take(result, relative, ["search", "query"]);
  const base = pathOf(this) || (this.host ? "/" : "");
  const path = removeDots(
    hasHost || own.startsWith("/") ? own : own ? base.slice(0, base.lastIndexOf("/") + 1) + own : pathOf(this),
    !!this.host,
  );
  if (isOpaque) return toUrl(`${this.protocol}${path}${result.search ?? ""}${result.hash ?? ""}`);
  result.pathname = path || null;
  result.slashes ||= relative.slashes;
  return complete(result);
};
