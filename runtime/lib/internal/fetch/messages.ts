// `Request` and `Response`.

import { classifyName, isFieldValue } from "ingot:http";
import { inspect, type InspectOptions } from "ingot:inspect";
import { refuseCloning } from "../cloning.ts";
import { exposeInterface } from "../objects.ts";
import { addBodyMembers, type Body, toBody } from "./body.ts";
import { freeze, Headers, type HeadersInit, requireArguments, toByteString } from "./headers.ts";

const SETTINGS = {
  referrer: "about:client",
  referrerPolicy: "",
  mode: "cors",
  credentials: "same-origin",
  cache: "default",
  redirect: "follow",
  integrity: "",
  keepalive: false,
};
type Settings = typeof SETTINGS;

const CHOICES: Partial<Record<keyof Settings, string[]>> = {
  mode: ["navigate", "same-origin", "no-cors", "cors"],
  credentials: ["omit", "same-origin", "include"],
  cache: ["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"],
  redirect: ["follow", "manual", "error"],
};

const FIXED = { destination: "", isReloadNavigation: false, isHistoryNavigation: false, duplex: "half" };
const STANDARD_METHODS = ["GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS"];
export const REDIRECTS = [301, 302, 303, 307, 308];
export const BODILESS = [101, 204, 205, 304];

export interface RequestInit extends Partial<Settings> {
  method?: string;
  headers?: HeadersInit;
  body?: unknown;
  signal?: AbortSignal | null;
  duplex?: string;
}

export interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

export let bodyOfRequest: (request: Request) => Body | null;
/** `undefined` if nothing can abort the request. */
export let signalOf: (request: Request) => AbortSignal | undefined;
export let receivedResponse: (init: ResponseInit, body: Body | null, url: string, redirected: boolean) => Response;
let bodyOfResponse: (response: Response) => Body | null;

function parseUrl(text: string): URL {
  try {
    return new URL(text);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${text}`, { cause });
  }
}

function toMethod(given: string): string {
  if (STANDARD_METHODS.includes(given)) return given;
  const upper = given.toUpperCase();
  if (classifyName(given) < 0) throw new TypeError(`'${given}' is not a valid HTTP method.`);
  if (upper === "CONNECT" || upper === "TRACE" || upper === "TRACK")
    throw new TypeError(`'${given}' HTTP method is unsupported.`);
  return STANDARD_METHODS.includes(upper) ? upper : given;
}

function mergeSettings(settings: Settings, init: RequestInit): Settings {
  for (const name in SETTINGS) {
    const given = init[name as keyof Settings];
    if (given === undefined) continue;
    const value = name === "keepalive" ? !!given : `${given}`;
    const choices = CHOICES[name as keyof Settings];
    if (choices?.includes(value as string) === false) {
      throw new TypeError(
        `Request constructor: ${value} is not an accepted type. Expected one of ${choices.join(", ")}.`,
      );
    }
    settings = { ...settings, [name]: value };
  }
  return settings;
}

function show(object: object, names: string[], options: InspectOptions): string {
  const shown = Object.fromEntries(names.map((name) => [name, object[name as keyof object]]));
  return `${object[Symbol.toStringTag as keyof object]} ${inspect(shown, { ...options, depth: options.depth ?? 2 })}`;
}

export interface Request extends Readonly<Settings> {}
export class Request {
  #url: string;
  #method: string;
  #headers: Headers;
  #body: Body | null = null;
  #settings: Settings;
  #followed: AbortSignal | undefined;
  #signal: AbortSignal | undefined;

  constructor(input: unknown, given: RequestInit | null = {}) {
    requireArguments(arguments.length, 1, "Request constructor");
    const init = given ?? {};
    const base = typeof input === "object" && input !== null && #url in input ? input : undefined;
    if (base === undefined) {
      const url = parseUrl(`${input}`);
      if (url.username || url.password)
        throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
      this.#url = url.href;
    } else {
      this.#url = base.#url;
    }
    this.#method = init.method === undefined ? (base ? base.#method : "GET") : toMethod(`${init.method}`);
    this.#settings = mergeSettings(base ? base.#settings : SETTINGS, init);
    this.#followed = init.signal === undefined ? base && base.#followed : (init.signal ?? undefined);
    if (this.#followed !== undefined && !(this.#followed instanceof AbortSignal)) {
      throw new TypeError(
        `RequestInit: Expected signal ("${inspect(this.#followed)}") to be an instance of AbortSignal.`,
      );
    }
    this.#headers = new Headers(init.headers ?? (base && base.#headers));

    const inherited = base ? base.#body : null;
    const hasOwnBody = init.body !== undefined && init.body !== null;
    if (!hasOwnBody && inherited === null) return;
    if (this.#method === "GET" || this.#method === "HEAD")
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    if (!hasOwnBody && !inherited!.isUsable)
      throw new TypeError("Cannot construct a Request with a Request object that has already been used.");
    this.#body = hasOwnBody ? toBody(init.body, this.#headers) : inherited!.transfer();
    if (hasOwnBody && this.#body.source === null && !init.duplex)
      throw new TypeError("RequestInit: duplex option is required when sending a body.");
  }

  get method(): string {
    return this.#method;
  }

  get url(): string {
    return this.#url;
  }

  get headers(): Headers {
    return this.#headers;
  }

  get signal(): AbortSignal {
    return (this.#signal ??= AbortSignal.any(this.#followed ? [this.#followed] : []));
  }

  clone(): Request {
    if (this.#body?.isUsable === false) throw new TypeError("unusable");
    const copy = new Request(this.#url, {
      ...this.#settings,
      method: this.#method,
      headers: this.#headers,
      signal: this.#followed,
    });
    copy.#body = this.#body?.clone() ?? null;
    return copy;
  }

  [inspect.custom](_depth: number, options: InspectOptions): string {
    return show(
      this,
      [
        "method",
        "url",
        "headers",
        "destination",
        ...Object.keys(SETTINGS),
        "isReloadNavigation",
        "isHistoryNavigation",
        "signal",
      ],
      options,
    );
  }

  static {
    bodyOfRequest = (request) => request.#body;
    signalOf = (request) => request.#followed;
    for (const [name, fixed] of Object.entries({ ...SETTINGS, ...FIXED })) {
      const get = function (this: Request) {
        return this.#settings[name as keyof Settings] ?? fixed;
      };
      Object.defineProperty(this.prototype, name, { get, configurable: true });
    }
  }
}
addBodyMembers(Request, bodyOfRequest);
exposeInterface(Request);
refuseCloning(Request);

export class Response {
  #status: number;
  #statusText: string;
  #headers: Headers;
  #body: Body | null = null;
  #type = "default";
  #url = "";
  #redirected = false;

  constructor(body: unknown = null, init: ResponseInit | null = {}) {
    const { status = 200, statusText = "", headers } = init ?? {};
    this.#status = Number(status) & 0xffff;
    this.#statusText = toByteString(statusText);
    if (this.#status < 200 || this.#status > 599)
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    if (this.#statusText !== "" && !isFieldValue(this.#statusText)) throw new TypeError("Invalid statusText");
    this.#headers = new Headers(headers);
    if (body === null) return;
    if (BODILESS.includes(this.#status))
      throw new TypeError(`Response constructor: Invalid response status code ${this.#status}`);
    this.#body = toBody(body, this.#headers);
  }

  static error(): Response {
    const response = new Response();
    response.#status = 0;
    response.#type = "error";
    freeze(response.#headers);
    return response;
  }

  static json(data: unknown, init: ResponseInit | null = {}): Response {
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    const headers = new Headers(init?.headers);
    if (!headers.has("content-type")) headers.append("content-type", "application/json");
    return new Response(text, { status: init?.status, statusText: init?.statusText, headers });
  }

  static redirect(url: unknown, status = 302): Response {
    const location = parseUrl(`${url}`).href;
    if (!REDIRECTS.includes(+status)) throw new RangeError(`Invalid status code ${status}`);
    const response = new Response(null, { status, headers: { location } });
    freeze(response.#headers);
    return response;
  }

  get type(): string {
    return this.#type;
  }

  get url(): string {
    return this.#url;
  }

  get redirected(): boolean {
    return this.#redirected;
  }

  get status(): number {
    return this.#status;
  }

  get ok(): boolean {
    return this.#status >= 200 && this.#status <= 299;
  }

  get statusText(): string {
    return this.#statusText;
  }

  get headers(): Headers {
    return this.#headers;
  }

  clone(): Response {
    if (this.#body?.isUsable === false) throw new TypeError("Response.clone: Body has already been consumed.");
    const copy = new Response(null, { headers: this.#headers });
    if (this.#type !== "default") freeze(copy.#headers);
    copy.#status = this.#status;
    copy.#statusText = this.#statusText;
    copy.#body = this.#body?.clone() ?? null;
    copy.#type = this.#type;
    copy.#url = this.#url;
    copy.#redirected = this.#redirected;
    return copy;
  }

  [inspect.custom](_depth: number, options: InspectOptions): string {
    return show(
      this,
      ["status", "statusText", "headers", "body", "bodyUsed", "ok", "redirected", "type", "url"],
      options,
    );
  }

  static {
    bodyOfResponse = (response) => response.#body;
    receivedResponse = ({ status, statusText, headers }, body, url, redirected) => {
      const response = new Response(null, { headers });
      freeze(response.#headers);
      response.#status = status!;
      response.#statusText = statusText!;
      response.#body = body;
      response.#type = "basic";
      response.#url = url;
      response.#redirected = redirected;
      return response;
    };
  }
}
addBodyMembers(Response, bodyOfResponse);
exposeInterface(Response);
refuseCloning(Response);
