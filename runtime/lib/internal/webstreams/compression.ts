// `CompressionStream` and `DecompressionStream`.

import zlib from "../../zlib.ts";
import { bytesOf } from "../bytes.ts";
import { invalidArgType, invalidArgValue } from "../errors.ts";
import { exposeInterface } from "../objects.ts";
import type { ZlibStream } from "../zlib/stream.ts";
import { showAs } from "./common.ts";
import type { ReadableStream } from "./readable.ts";
import { TransformStream } from "./transform.ts";
import type { WritableStream } from "./writable.ts";

function asTransformStream(stream: ZlibStream): TransformStream {
  const ended = Promise.withResolvers<void>();
  return new TransformStream({
    start(controller) {
      stream.on("data", (chunk) => controller.desiredSize !== null && controller.enqueue(new Uint8Array(chunk)));
      stream.on("end", ended.resolve).on("error", (cause) => {
        controller.error(Object.assign(new TypeError(cause.message, { cause }), { code: cause.code }));
        ended.resolve();
      });
    },
    transform(chunk) {
      const bytes = typeof chunk === "string" ? chunk : bytesOf(chunk);
      if (bytes === undefined)
        throw invalidArgType("chunk", ["Buffer", "TypedArray", "DataView", "ArrayBuffer"], chunk);
      return Promise.race([ended.promise, new Promise((resolve) => stream.write(bytes, resolve))]);
    },
    flush: () => (stream.end(), ended.promise),
    cancel: () => stream.destroy(),
  });
}

/** `kinds` has the class of `node:zlib` for each format. */
function define(
  name: string,
  kinds: Record<string, string>,
): new (format: string) => Pick<TransformStream, "readable" | "writable"> {
  class Class {
    readonly #stream: TransformStream;

    constructor(format: string) {
      if (!Object.hasOwn(kinds, format)) throw invalidArgValue("format", format);
      this.#stream = asTransformStream(zlib[`create${kinds[format]}`]());
    }

    get readable(): ReadableStream {
      return this.#stream.readable;
    }

    get writable(): WritableStream {
      return this.#stream.writable;
    }
  }
  exposeInterface(Object.defineProperty(Class, "name", { value: name }));
  showAs(Class, ({ readable, writable }) => ({ readable, writable }));
  return Class;
}

export const CompressionStream = define("CompressionStream", {
  deflate: "Deflate",
  "deflate-raw": "DeflateRaw",
  gzip: "Gzip",
  brotli: "BrotliCompress",
});
export const DecompressionStream = define("DecompressionStream", {
  deflate: "Inflate",
  "deflate-raw": "InflateRaw",
  gzip: "Gunzip",
  brotli: "BrotliDecompress",
});
