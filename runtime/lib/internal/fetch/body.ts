// The body of a `Request` or a `Response`. One that is known in advance gets a stream only if the program asks for it.

import { Buffer } from "ingot:buffer";
import { Blob, blobBytes } from "../blob.ts";
import { bytesOf, toArrayBuffer } from "../bytes.ts";
import { isAsyncIterable, isDisturbed, isWebReadable } from "../streams/status.ts";
import { ReadableStream } from "../webstreams/readable.ts";
import { decodeMultipart, encodeMultipart, FormData } from "./form-data.ts";
import type { Headers } from "./headers.ts";

export class Body {
  /** `null` if there is only a stream. */
  source: string | Buffer | null;
  #stream: ReadableStream | null;
  /** Whether the source was read without a stream. */
  #isTaken = false;

  constructor(source: string | Buffer | null, stream: ReadableStream | null) {
    this.source = source;
    this.#stream = stream;
  }

  get stream(): ReadableStream {
    if (this.#stream !== null) return this.#stream;
    const source = this.source!;
    this.#stream = new ReadableStream({
      type: "bytes",
      pull(controller) {
        if (source.length > 0)
          controller.enqueue(new Uint8Array(typeof source === "string" ? Buffer.from(source) : source));
        controller.close();
        (controller as { byobRequest?: { respond(count: number): void } | null }).byobRequest?.respond(0);
      },
    });
    if (this.#isTaken) this.#stream.getReader().read();
    return this.#stream;
  }

  get isUsed(): boolean {
    return this.#isTaken || (this.#stream !== null && isDisturbed(this.#stream as never));
  }

  get isUsable(): boolean {
    return !this.isUsed && !this.#stream?.locked;
  }

  clone(): Body {
    if (this.#stream === null) return new Body(this.source, null);
    const [kept, given] = this.#stream.tee();
    this.#stream = kept;
    return new Body(this.source, given);
  }

  /** Moves the contents to a new body, and leaves this one used. */
  transfer(): Body {
    const moved = new Body(this.source, this.source === null ? ReadableStream.from(this.stream.values()) : null);
    this.#isTaken = true;
    return moved;
  }

  async read(): Promise<string | Buffer> {
    if (!this.isUsable) throw new TypeError("Body is unusable: Body has already been read");
    if (this.#stream === null) {
      this.#isTaken = true;
      return this.source!;
    }
    const chunks: Uint8Array[] = [];
    for (let reader = this.#stream.getReader(), next; !(next = await reader.read()).done;) {
      if (!(next.value instanceof Uint8Array)) throw new TypeError("Received non-Uint8Array chunk");
      chunks.push(next.value);
    }
    return Buffer.concat(chunks);
  }
}

/** Also adds the media type that goes with `init`, unless there is one. */
export function toBody(init: unknown, headers: Headers): Body {
  const typed = (source: string | Buffer, type: string) => {
    if (type !== "" && !headers.has("content-type")) headers.append("content-type", type);
    return new Body(source, null);
  };
  if (typeof init !== "object") return typed(`${init}`, "text/plain;charset=UTF-8");
  const bytes = bytesOf(init);
  if (bytes !== undefined) return new Body(Buffer.from(bytes), null);
  if (init instanceof Blob) return typed(blobBytes(init), init.type);
  if (init instanceof FormData) return typed(...encodeMultipart(init));
  if (init instanceof URLSearchParams) return typed(`${init}`, "application/x-www-form-urlencoded;charset=UTF-8");
  if (!isAsyncIterable(init)) return typed(`${init}`, "text/plain;charset=UTF-8");
  if (isDisturbed(init as never) || (init as ReadableStream).locked)
    throw new TypeError("Response body object should not be disturbed or locked");
  return new Body(null, isWebReadable(init) ? (init as ReadableStream) : ReadableStream.from(asBytes(init)));
}

async function* asBytes(chunks: AsyncIterable<string | Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) yield new Uint8Array(typeof chunk === "string" ? Buffer.from(chunk) : chunk);
}

function toText(content: string | Buffer): string {
  const text = typeof content === "string" ? content.toWellFormed() : content.toString();
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

function toBuffer(content: string | Buffer): Buffer {
  return typeof content === "string" ? Buffer.from(content) : content;
}

function toForm(content: string | Buffer, type: string): FormData {
  const essence = type.split(";")[0].trim().toLowerCase();
  if (essence === "multipart/form-data") return decodeMultipart(toBuffer(content), type);
  if (essence !== "application/x-www-form-urlencoded") {
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  }
  const form = new FormData();
  for (const [name, value] of new URLSearchParams(content.toString())) form.append(name, value);
  return form;
}

/** Gives `Request` or `Response` the members that they share. */
export function addBodyMembers<T extends { headers: Headers }>(
  Class: { prototype: T },
  bodyOf: (message: T) => Body | null,
): void {
  const reading = <Result>(convert: (content: string | Buffer, type: () => string) => Result) =>
    async function (this: T): Promise<Result> {
      return convert((await bodyOf(this)?.read()) ?? "", () => this.headers.get("content-type") ?? "");
    };
  const members: ThisType<T & { body: ReadableStream | null }> = {
    get body(): ReadableStream | null {
      return bodyOf(this)?.stream ?? null;
    },
    get bodyUsed(): boolean {
      return bodyOf(this)?.isUsed ?? false;
    },
    blob: reading((content, type) => new Blob([content], { type: type().replaceAll("; ", ";") })),
    arrayBuffer: reading((content) => toArrayBuffer(toBuffer(content))),
    text: reading(toText),
    json: reading((content) => JSON.parse(toText(content))),
    formData: reading((content, type) => toForm(content, type())),
    bytes: reading((content) => new Uint8Array(toBuffer(content))),
    textStream(): ReadableStream {
      const { TextDecoderStream } = require<typeof import("../webstreams/text.ts")>("../webstreams/text.ts", [
        "textStream",
      ]);
      return (this.body ?? ReadableStream.from([])).pipeThrough(new TextDecoderStream());
    },
  };
  Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors(members));
}
