import { Buffer, isAscii, isUtf8, maxShownBytes, maxStringLength, normalizeEncoding } from "ingot:buffer";
import { bufferOver } from "./internal/bytes.ts";
import { codedError, invalidArgType } from "./internal/errors.ts";
import { defineLazy } from "./internal/objects.ts";
import { validateNumber } from "./internal/validate.ts";

const TRANSCODABLE: unknown[] = ["utf8", "utf16le", "latin1", "ascii"];

function transcode(source: Uint8Array, fromEncoding: string, toEncoding: string): Buffer {
  if (!(source instanceof Uint8Array)) throw invalidArgType("source", ["Buffer", "Uint8Array"], source);
  const [from, to] = [normalizeEncoding(fromEncoding), normalizeEncoding(toEncoding)];
  if (!TRANSCODABLE.includes(from) || !TRANSCODABLE.includes(to)) {
    const code = "U_ILLEGAL_ARGUMENT_ERROR";
    throw Object.assign(codedError(Error, code, `Unable to transcode Buffer [${code}]`), { errno: 1 });
  }
  const text = bufferOver(source).toString(from);
  const limit = to === "ascii" ? 0x7f : to === "latin1" ? 0xff : Infinity;
  return Buffer.from(
    Array.from(text, (character) => (character.codePointAt(0)! > limit ? "?" : character)).join(""),
    to,
  );
}

const buffer = {
  Buffer,
  transcode,
  isUtf8,
  isAscii,
  kMaxLength: Number.MAX_SAFE_INTEGER,
  kStringMaxLength: maxStringLength,
  btoa,
  atob,
  constants: Object.freeze({ MAX_LENGTH: Number.MAX_SAFE_INTEGER, MAX_STRING_LENGTH: maxStringLength }),
  get INSPECT_MAX_BYTES(): number {
    return maxShownBytes();
  },
  set INSPECT_MAX_BYTES(count: number) {
    validateNumber(count, "INSPECT_MAX_BYTES", 0);
    maxShownBytes(count);
  },
};

export default defineLazy(buffer, () => require<typeof import("./internal/blob.ts")>("./internal/blob.ts"), [
  "Blob",
  "File",
]);
