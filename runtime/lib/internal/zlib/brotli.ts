import { newEncoder } from "ingot:brotli";
import { newDecoder } from "ingot:brotli-decoder";
import { codedError, invalidArgType, notImplemented } from "../errors.ts";
import { BROTLI_FLUSHES } from "./codecs.ts";
import type { Format, ZlibOptions } from "./codecs.ts";
import { exportsFor } from "./stream.ts";

const LAST_PARAMETER = 8;

function parametersOf({ params = {}, dictionary }: ZlibOptions): NonNullable<ZlibOptions["params"]> {
  if (dictionary !== undefined) throw notImplemented("A dictionary for Brotli");
  for (const [key, value] of Object.entries(params)) {
    if (!(+key >= 0 && +key <= LAST_PARAMETER))
      throw codedError(RangeError, "ERR_BROTLI_INVALID_PARAM", `${key} is not a valid Brotli parameter`);
    if (typeof value !== "number" && typeof value !== "boolean")
      throw invalidArgType("options.params[key]", "number", value);
  }
  return params;
}

function brotliFormat(create: typeof newEncoder): Format {
  return {
    prepare: (options) => create.bind(undefined, parametersOf(options)),
    flushes: BROTLI_FLUSHES,
  };
}

export default {
  ...exportsFor("BrotliCompress", brotliFormat(newEncoder)),
  ...exportsFor("BrotliDecompress", brotliFormat(newDecoder)),
};
