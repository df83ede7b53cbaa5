import { format, formatWithOptions, inspect } from "ingot:inspect";
import { markAsHandled } from "ingot:types";
import { defineLazy } from "./internal/objects.ts";
import { callbackify, debuglog, deprecate, inherits, promisify } from "./internal/util/functions.ts";
import { colors, stripVTControlCharacters, styleText, styles } from "./internal/util/style.ts";
import { validateAbortSignal, validateObject } from "./internal/validate.ts";

async function aborted(signal: AbortSignal, resource: object): Promise<unknown> {
  validateAbortSignal(signal ?? null, "signal");
  validateObject(resource, "resource");
  if (!signal.aborted) return new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
}

const util = {
  _extend: (target: object, source: unknown) => (typeof source === "object" ? Object.assign(target, source) : target),
  aborted,
  callbackify,
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  formatWithOptions,
  inherits,
  inspect: Object.assign(inspect, { colors, styles }),
  isArray: Array.isArray,
  markPromiseAsHandled: markAsHandled,
  promisify,
  stripVTControlCharacters,
  styleText,
  toUSVString: (value: unknown) => `${value}`.toWellFormed(),
};

defineLazy(util, () => require<typeof import("./internal/util/equality.ts")>("./internal/util/equality.ts"), [
  "isDeepStrictEqual",
  "isPartialDeepStrictEqual",
]);
defineLazy(util, () => require<typeof import("./internal/util/diff.ts")>("./internal/util/diff.ts"), ["diff"]);
defineLazy(util, () => require<typeof import("./internal/util/mime.ts")>("./internal/util/mime.ts"), [
  "MIMEParams",
  "MIMEType",
]);
defineLazy(util, () => require<typeof import("./internal/util/parse-args.ts")>("./internal/util/parse-args.ts"), [
  "parseArgs",
]);
defineLazy(util, () => require<typeof import("./internal/util/parse-env.ts")>("./internal/util/parse-env.ts"), [
  "parseEnv",
]);
defineLazy(util, () => require<typeof import("./internal/util/system.ts")>("./internal/util/system.ts"), [
  "getCallSites",
  "getSystemErrorMap",
  "getSystemErrorMessage",
  "getSystemErrorName",
]);
defineLazy(
  util,
  () => require<typeof import("./internal/util/text-codecs.ts")>("./internal/util/text-codecs.ts").default,
  ["TextDecoder", "TextEncoder"],
);
defineLazy(util, () => ({ types: require<typeof import("./util/types.ts")>("./util/types.ts").default }), ["types"]);

export default util;
