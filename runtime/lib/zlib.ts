import { crc32 as updateCrc32 } from "ingot:zlib";
import { invalidArgType } from "./internal/errors.ts";
import { defineLazy } from "./internal/objects.ts";
import { validateUint32 } from "./internal/validate.ts";
import { deflateFormat } from "./internal/zlib/codecs.ts";
import type { ZlibOptions } from "./internal/zlib/codecs.ts";
import { constants } from "./internal/zlib/constants.ts";
import { exportsFor } from "./internal/zlib/stream.ts";
import type { ZlibStream } from "./internal/zlib/stream.ts";

function crc32(data: string | ArrayBufferView, value = 0): number {
  if (typeof data !== "string" && !ArrayBuffer.isView(data))
    throw invalidArgType("data", ["Buffer", "TypedArray", "DataView", "string"], data);
  validateUint32(value, "value");
  return updateCrc32(data, value);
}

const STATUSES = [
  "Z_OK",
  "Z_STREAM_END",
  "Z_NEED_DICT",
  "Z_ERRNO",
  "Z_STREAM_ERROR",
  "Z_DATA_ERROR",
  "Z_MEM_ERROR",
  "Z_BUF_ERROR",
  "Z_VERSION_ERROR",
] as const;

const zlib = {
  crc32,
  ...exportsFor("Deflate", deflateFormat(true, "zlib")),
  ...exportsFor("Inflate", deflateFormat(false, "zlib")),
  ...exportsFor("Gzip", deflateFormat(true, "gzip")),
  ...exportsFor("Gunzip", deflateFormat(false, "gzip")),
  ...exportsFor("DeflateRaw", deflateFormat(true, "raw")),
  ...exportsFor("InflateRaw", deflateFormat(false, "raw")),
  ...exportsFor("Unzip", deflateFormat(false, "any")),
  constants: Object.freeze(constants),
  codes: Object.freeze(
    Object.fromEntries([
      ...STATUSES.map((name) => [name, constants[name]]),
      ...STATUSES.map((name) => [constants[name], name]),
    ]),
  ),
};

// Older programs find the constants on the module itself.
for (const [name, value] of Object.entries(constants))
  if (!name.startsWith("BROTLI")) Object.defineProperty(zlib, name, { value });

defineLazy(
  zlib,
  () => require<typeof import("./internal/zlib/brotli.ts")>("./internal/zlib/brotli.ts", ["brotli"]).default,
  [
    "BrotliCompress",
    "BrotliDecompress",
    "brotliCompress",
    "brotliCompressSync",
    "brotliDecompress",
    "brotliDecompressSync",
    "createBrotliCompress",
    "createBrotliDecompress",
  ],
);

export default zlib as typeof zlib & Record<`create${string}`, (options?: ZlibOptions) => ZlibStream>;
