// `Blob` and `File`.

import { Buffer } from "ingot:buffer";
import { inspect } from "ingot:inspect";
import type { InspectOptions } from "ingot:inspect";
import { bytesOf, toArrayBuffer } from "./bytes.ts";
import { clone } from "./cloning.ts";
import { codedError, invalidArgValue, invalidThis, missingArgs } from "./errors.ts";
import { exposeInterface } from "./objects.ts";
import { validateObject } from "./validate.ts";
import type { ReadableStream } from "./webstreams/readable.ts";

export interface BlobOptions {
  type?: string;
  endings?: "transparent" | "native";
}

/** The contents of each blob, in pieces that are never changed and so can be shared. */
const pieces = Symbol("kHandle");
const mediaType = Symbol("kType");

function piecesOf(blob: Blob): Buffer[] {
  if (!blob?.[pieces]) throw invalidThis("Blob");
  return blob[pieces];
}

/** The bytes of a blob, which the caller must not change. */
export function blobBytes(blob: Blob): Buffer {
  const all = piecesOf(blob);
  return all.length === 1 ? all[0] : Buffer.concat(all);
}

function toPieces(part: unknown, endings: string): Buffer[] {
  if (part instanceof Blob) return part[pieces];
  const bytes = bytesOf(part);
  return [
    bytes ? Buffer.from(bytes) : Buffer.from(endings === "native" ? `${part}`.replaceAll("\r\n", "\n") : `${part}`),
  ];
}

function normalizeType(given: unknown): string {
  const type = `${given}`;
  return Array.from(type).every((character) => character >= " " && character <= "~") ? type.toLowerCase() : "";
}

export class Blob {
  declare [pieces]: Buffer[];
  declare [mediaType]: string;

  constructor(parts: Iterable<unknown> = [], options: BlobOptions | null = {}) {
    if (typeof parts !== "object" || typeof parts?.[Symbol.iterator] !== "function") {
      throw codedError(
        TypeError,
        "ERR_INVALID_ARG_TYPE",
        "Failed to construct 'Blob': sources cannot be converted to sequence.",
      );
    }
    if (options !== null) validateObject(options, "options");
    const { type = "", endings = "transparent" } = options ?? {};
    if (endings !== "transparent" && endings !== "native") throw invalidArgValue("options.endings", endings);
    this[pieces] = Array.from(parts)
      .flatMap((part) => toPieces(part, endings))
      .filter((piece) => piece.length > 0);
    this[mediaType] = normalizeType(type);
  }

  get size(): number {
    return piecesOf(this).reduce((size, piece) => size + piece.length, 0);
  }

  get type(): string {
    piecesOf(this);
    return this[mediaType];
  }

  slice(start = 0, end = this.size, type = ""): Blob {
    const { size } = this;
    let [from, to] = [start, end]
      .map((index) => Math.round(index) || 0)
      .map((index) => (index < 0 ? Math.max(size + index, 0) : index));
    const result = new Blob([], { type });
    for (const piece of this[pieces]) {
      if (from < piece.length && to > Math.max(from, 0)) result[pieces].push(piece.subarray(Math.max(from, 0), to));
      from -= piece.length;
      to -= piece.length;
    }
    return result;
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return toArrayBuffer(blobBytes(this));
  }

  async text(): Promise<string> {
    const text = blobBytes(this).toString();
    return text.startsWith("\uFEFF") ? text.slice(1) : text;
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return new Uint8Array(blobBytes(this));
  }

  stream(): ReadableStream {
    const { ReadableStream } = require<typeof import("./webstreams/readable.ts")>("./webstreams/readable.ts");
    const rest = piecesOf(this).slice();
    return new ReadableStream({
      type: "bytes",
      pull(controller) {
        if (rest.length > 0) return controller.enqueue(new Uint8Array(rest.shift()!));
        controller.close();
        (controller as { byobRequest?: { respond(count: number): void } }).byobRequest?.respond(0);
      },
    });
  }

  [clone](): Blob {
    return new Blob([this], { type: this[mediaType] });
  }

  [inspect.custom](depth: number, options: InspectOptions): unknown {
    const isFile = this instanceof File;
    const fields = {
      size: this.size,
      type: this.type,
      ...(isFile && { name: this.name, lastModified: this.lastModified }),
    };
    return depth < 0 ? this : `${isFile ? "File" : "Blob"} ${inspect(fields, options)}`;
  }
}

export class File extends Blob {
  readonly #name: string;
  readonly #lastModified: number;

  constructor(parts: Iterable<unknown>, name: string, options: (BlobOptions & { lastModified?: number }) | null = {}) {
    if (arguments.length < 2) throw missingArgs("fileBits", "fileName");
    super(parts, options);
    this.#name = `${name}`.toWellFormed();
    this.#lastModified = options?.lastModified === undefined ? Date.now() : Number(options.lastModified) || 0;
  }

  get name(): string {
    return this.#name;
  }

  get lastModified(): number {
    return this.#lastModified;
  }

  override [clone](): File {
    return new File([this], this.#name, { type: this[mediaType], lastModified: this.#lastModified });
  }
}

exposeInterface(Blob);
exposeInterface(File);
