// The streams that undo the content codings of a response.

import { newDecoder } from "ingot:brotli-decoder";
import type { Duplex } from "../streams/duplex.ts";
import { BROTLI_FLUSHES, deflateFormat } from "../zlib/codecs.ts";
import type { Format } from "../zlib/codecs.ts";
import { constants } from "../zlib/constants.ts";
import { exportsFor } from "../zlib/stream.ts";

/** Servers often leave out the end of a stream, and browsers let them. So the last flush is an ordinary one. */
function decoder(name: string, format: Format, finishFlush: number): () => Duplex {
  const create = exportsFor(name, format)[`create${name}`];
  return () => create({ finishFlush });
}

const gunzip = decoder("Gunzip", deflateFormat(false, "gzip"), constants.Z_SYNC_FLUSH);
const brotli = { prepare: () => newDecoder, flushes: BROTLI_FLUSHES };

export const DECODERS = new Map([
  ["gzip", gunzip],
  ["x-gzip", gunzip],
  ["deflate", decoder("Inflate", deflateFormat(false, "zlib"), constants.Z_SYNC_FLUSH)],
  ["br", decoder("BrotliDecompress", brotli, constants.BROTLI_OPERATION_FLUSH)],
]);
