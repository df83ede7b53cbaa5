// `TextEncoderStream` and `TextDecoderStream`.

import { exposeInterface } from "../objects.ts";
import { showAs } from "./common.ts";
import type { ReadableStream } from "./readable.ts";
import { TransformStream } from "./transform.ts";
import type { WritableStream } from "./writable.ts";

export class TextEncoderStream {
  readonly #stream: TransformStream;

  constructor() {
    const encoder = new TextEncoder();
    /** The first half of a surrogate pair. */
    let held = "";
    this.#stream = new TransformStream({
      transform(chunk, controller) {
        const text = `${held}${chunk}`;
        held = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.slice(-1) : "";
        if (text.length > held.length) controller.enqueue(encoder.encode(text.slice(0, text.length - held.length)));
      },
      flush: (controller) => held && controller.enqueue(encoder.encode(held)),
    });
  }

  get encoding(): string {
    return "utf-8";
  }

  get readable(): ReadableStream {
    return this.#stream.readable;
  }

  get writable(): WritableStream {
    return this.#stream.writable;
  }
}

export class TextDecoderStream {
  readonly #decoder: TextDecoder;
  readonly #stream: TransformStream;

  constructor(label = "utf-8", options: { fatal?: boolean; ignoreBOM?: boolean } = {}) {
    const decoder = (this.#decoder = new TextDecoder(label, options));
    const emit = (text: string, controller: { enqueue(text: string): void }) => text && controller.enqueue(text);
    this.#stream = new TransformStream({
      transform: (chunk, controller) => emit(decoder.decode(chunk ?? null, { stream: true }), controller),
      flush: (controller) => emit(decoder.decode(), controller),
    });
  }

  get encoding(): string {
    return this.#decoder.encoding;
  }

  get fatal(): boolean {
    return this.#decoder.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#decoder.ignoreBOM;
  }

  get readable(): ReadableStream {
    return this.#stream.readable;
  }

  get writable(): WritableStream {
    return this.#stream.writable;
  }
}

for (const Class of [TextEncoderStream, TextDecoderStream]) exposeInterface(Class);
showAs(TextEncoderStream, ({ encoding, readable, writable }) => ({ encoding, readable, writable }));
showAs(TextDecoderStream, ({ encoding, fatal, ignoreBOM, readable, writable }) => ({
  encoding,
  fatal,
  ignoreBOM,
  readable,
  writable,
}));
