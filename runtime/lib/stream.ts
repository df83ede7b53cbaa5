import { bufferOver } from "./internal/bytes.ts";
import { defineLazy } from "./internal/objects.ts";
import { destroyAny } from "./internal/streams/destroy.ts";
import { Duplex } from "./internal/streams/duplex.ts";
import { addAbortSignal, finished } from "./internal/streams/finished.ts";
import { Stream } from "./internal/streams/legacy.ts";
import { pipeline } from "./internal/streams/pipeline.ts";
import { Readable } from "./internal/streams/readable.ts";
import { getDefaultHighWaterMark, setDefaultHighWaterMark } from "./internal/streams/state.ts";
import { isDestroyed, isDisturbed, isErrored, isReadable, isWritable } from "./internal/streams/status.ts";
import { PassThrough, Transform } from "./internal/streams/transform.ts";
import { Writable } from "./internal/streams/writable.ts";
import promises from "./stream/promises.ts";
// `Stream` inherits the functions that this puts on `EventEmitter`.
import "./events.ts";

const promisified = Symbol.for("nodejs.util.promisify.custom");
Object.assign(pipeline, { [promisified]: promises.pipeline });
Object.assign(finished, { [promisified]: promises.finished });

const stream = Object.assign(Stream, {
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  pipeline,
  addAbortSignal,
  finished,
  destroy: destroyAny,
  setDefaultHighWaterMark,
  getDefaultHighWaterMark,
  promises,
  Stream,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: (value: unknown) => value instanceof Uint8Array,
  _uint8ArrayToBuffer: bufferOver,
});

const loadCompose = () =>
  require<typeof import("./internal/streams/compose.ts")>("./internal/streams/compose.ts", ["compose", "duplexPair"]);
export default defineLazy(stream, loadCompose, ["compose", "duplexPair"]);
