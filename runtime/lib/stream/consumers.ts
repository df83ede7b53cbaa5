import { Buffer } from "ingot:buffer";
import { Blob } from "../internal/blob.ts";
import { bytesOf, toArrayBuffer } from "../internal/bytes.ts";
import type { Chunk } from "../internal/streams/state.ts";

type Source = AsyncIterable<Chunk>;

async function buffer(source: Source): Promise<Buffer> {
  const parts: Buffer[] = [];
  for await (const chunk of source) parts.push(bytesOf(chunk) ?? Buffer.from(`${chunk}`));
  return Buffer.concat(parts);
}

async function arrayBuffer(source: Source): Promise<ArrayBuffer> {
  return toArrayBuffer(await buffer(source));
}

async function bytes(source: Source): Promise<Uint8Array> {
  return new Uint8Array(await buffer(source));
}

async function blob(source: Source): Promise<Blob> {
  return new Blob([await buffer(source)]);
}

async function text(source: Source): Promise<string> {
  const decoder = new TextDecoder();
  let result = "";
  for await (const chunk of source)
    result += typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
  return result + decoder.decode();
}

async function json(source: Source): Promise<unknown> {
  return JSON.parse(await text(source));
}

export default { arrayBuffer, blob, buffer, bytes, text, json };
