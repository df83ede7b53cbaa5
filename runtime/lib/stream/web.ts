import { defineLazy } from "../internal/objects.ts";
import {
  ReadableByteStreamController,
  ReadableStreamBYOBRequest,
  ReadableStreamDefaultController,
} from "../internal/webstreams/controllers.ts";
import {
  ReadableStream,
  ReadableStreamBYOBReader,
  ReadableStreamDefaultReader,
} from "../internal/webstreams/readable.ts";
import { TextDecoderStream, TextEncoderStream } from "../internal/webstreams/text.ts";
import {
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  TransformStream,
  TransformStreamDefaultController,
} from "../internal/webstreams/transform.ts";
import {
  WritableStream,
  WritableStreamDefaultController,
  WritableStreamDefaultWriter,
} from "../internal/webstreams/writable.ts";

const web = {
  ReadableStream,
  ReadableStreamDefaultReader,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableByteStreamController,
  ReadableStreamDefaultController,
  TransformStream,
  TransformStreamDefaultController,
  WritableStream,
  WritableStreamDefaultWriter,
  WritableStreamDefaultController,
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  TextEncoderStream,
  TextDecoderStream,
};

defineLazy(
  web,
  () => require<typeof import("../internal/webstreams/compression.ts")>("../internal/webstreams/compression.ts"),
  ["CompressionStream", "DecompressionStream"],
);

export default web;
