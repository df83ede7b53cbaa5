// `Cipheriv` and `Decipheriv`.

import { Buffer } from "ingot:buffer";
import { apply, authenticate, newCipher, tagOf } from "ingot:cipher";
import { areEqual } from "ingot:hash";
import { StringDecoder } from "../../string_decoder.ts";
import { codedError } from "../errors.ts";
import type { TransformDone, TransformOptions } from "../streams/transform.ts";
import { validateString } from "../validate.ts";
import { nativeError, toBytes, validateChunk } from "./common.ts";
import { secretOf } from "./key-object.ts";
import { defineStream } from "./lazy-transform.ts";
import type { LazyTransform } from "./lazy-transform.ts";

interface CipherInfo {
  mode: string;
  name: string;
  blockSize?: number;
  ivLength?: number;
  keyLength: number;
}

const BLOCK = 16;
const EMPTY = Buffer.alloc(0);
const CHACHA = "chacha20-poly1305";
const CIPHERS: CipherInfo[] = [
  ...[128, 192, 256].flatMap((bits) =>
    Object.entries({ cbc: 16, cfb: 16, ctr: 16, ecb: 0, gcm: 12, ofb: 16 }).map(([mode, ivLength]) => ({
      mode,
      name: `aes-${bits}-${mode}`,
      blockSize: mode === "cbc" || mode === "ecb" ? BLOCK : 1,
      ...(ivLength > 0 && { ivLength }),
      keyLength: bits / 8,
    })),
  ),
  { mode: "stream", name: CHACHA, ivLength: 12, keyLength: 32 },
];

export function getCiphers(): string[] {
  return [...CIPHERS.map(({ name }) => name), "aes128", "aes192", "aes256"].sort();
}

export function getCipherInfo(given: string): CipherInfo | undefined {
  const name = `${given}`.toLowerCase();
  const info = CIPHERS.find((known) =>
    [known.name, known.mode === "cbc" && `aes${known.keyLength * 8}`].includes(name),
  );
  return info && { ...info };
}

function badState(operation: string): Error {
  return codedError(Error, "ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${operation}`);
}

function badTagLength(length: number): Error {
  return nativeError("ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`, TypeError);
}

/** One message on its way through a cipher. */
export class Message {
  pads = true;
  tag: Buffer | undefined;
  private readonly handle: NativeHandle;
  private readonly encrypts: boolean;
  private readonly hasBlocks: boolean;
  /** `undefined` for a cipher without authentication. */
  private readonly tagLength: number | undefined;
  private held = EMPTY;
  private isFinished = false;

  constructor(name: string, key: Buffer, iv: Buffer, encrypts: boolean, tagLength = BLOCK) {
    const info = getCipherInfo(name);
    if (!info) throw nativeError("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
    const { mode, ivLength = 0, keyLength, blockSize } = info;
    if (mode === "gcm" ? iv.length === 0 : iv.length !== ivLength)
      throw nativeError("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector", TypeError);
    if (key.length !== keyLength) throw nativeError("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length", RangeError);
    if (mode === "gcm" || mode === "stream") {
      if (!(mode === "gcm" ? [4, 8, 12, 13, 14, 15, 16].includes(tagLength) : tagLength > 0 && tagLength <= BLOCK))
        throw badTagLength(tagLength);
      this.tagLength = tagLength;
    }
    this.handle = newCipher(mode === "stream" ? CHACHA : mode, key, iv, encrypts)!;
    this.encrypts = encrypts;
    this.hasBlocks = blockSize === BLOCK;
  }

  authenticate(data: Buffer): void {
    if (this.isFinished || !authenticate(this.handle, data)) throw badState("setAAD");
  }

  expectTag(tag: Buffer): void {
    if (this.isFinished || this.tagLength === undefined || this.tag) throw badState("setAuthTag");
    if (tag.length !== this.tagLength) throw badTagLength(tag.length);
    this.tag = Buffer.from(tag);
  }

  update(data: Buffer): Buffer {
    if (this.isFinished) throw new Error("Trying to add data in unsupported state");
    if (!this.hasBlocks) return apply(this.handle, data);
    const all = this.held.length > 0 ? Buffer.concat([this.held, data]) : data;
    // The last block may be the one with the padding.
    const kept = all.length % BLOCK || (this.pads && !this.encrypts ? Math.min(all.length, BLOCK) : 0);
    this.held = kept > 0 ? Buffer.alloc(kept, all.subarray(-kept)) : EMPTY;
    return apply(this.handle, all.subarray(0, all.length - kept));
  }

  finish(): Buffer {
    if (this.isFinished) throw nativeError("ERR_CRYPTO_INVALID_STATE", "Invalid state");
    this.isFinished = true;
    if (this.hasBlocks) return this.lastBlock();
    const tag = tagOf(this.handle)?.subarray(0, this.tagLength);
    if (this.encrypts) this.tag = tag;
    else if (tag && !(this.tag && areEqual(tag, this.tag)))
      throw new Error("Unsupported state or unable to authenticate data");
    return Buffer.alloc(0);
  }

  private lastBlock(): Buffer {
    const { held, pads } = this;
    if (pads && this.encrypts)
      return apply(this.handle, Buffer.concat([held, Buffer.alloc(BLOCK - held.length, BLOCK - held.length)]));
    if (pads ? held.length !== BLOCK : held.length % BLOCK !== 0) {
      throw nativeError(
        "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH",
        "error:1C80006B:Provider routines::wrong final block length",
      );
    }
    const block = apply(this.handle, held);
    if (!pads) return block;
    const count = block[BLOCK - 1];
    const wrongBits = block.reduce((bits, byte, index) => bits | (index >= BLOCK - count ? byte ^ count : 0), 0);
    if (count === 0 || count > BLOCK || wrongBits !== 0)
      throw nativeError("ERR_OSSL_BAD_DECRYPT", "error:1C800064:Provider routines::bad decrypt");
    return block.subarray(0, BLOCK - count);
  }
}

const message = Symbol("kHandle");

interface CipherStream extends LazyTransform {
  [message]: Message;
  _decoder: StringDecoder | null;
}

type CipherOptions = TransformOptions & { authTagLength?: number };
type Create = (name: string, key: unknown, iv: unknown, options?: CipherOptions) => CipherStream;

function decoderFor(stream: CipherStream, encoding: BufferEncoding | undefined): StringDecoder | undefined {
  if (!encoding || encoding === "buffer") return undefined;
  const decoder = new StringDecoder(encoding);
  if ((stream._decoder ??= decoder).encoding !== decoder.encoding) throw new Error("Cannot change encoding");
  return stream._decoder;
}

const methods: ThisType<CipherStream> = {
  update(data: unknown, inputEncoding?: BufferEncoding, outputEncoding?: BufferEncoding): Buffer | string {
    validateChunk(data);
    const output = this[message].update(toBytes(data, "data", inputEncoding));
    return decoderFor(this, outputEncoding)?.write(output) ?? output;
  },
  final(encoding?: BufferEncoding): Buffer | string {
    const output = this[message].finish();
    return decoderFor(this, encoding)?.end(output) ?? output;
  },
  setAutoPadding(pads: unknown): CipherStream {
    this[message].pads = !!pads;
    return this;
  },
  setAAD(data: unknown, options?: { encoding?: BufferEncoding }): CipherStream {
    this[message].authenticate(toBytes(data, "aadbuf", options?.encoding));
    return this;
  },
  _transform(chunk: unknown, encoding: BufferEncoding, done: TransformDone): void {
    done(null, this[message].update(toBytes(chunk, "data", encoding)));
  },
  _flush(done: TransformDone): void {
    try {
      this.push(this[message].finish());
    } catch (error) {
      return done(error as Error);
    }
    done();
  },
};

function define(
  className: string,
  encrypts: boolean,
  own: object & ThisType<CipherStream>,
): [Class: Function, create: Create] {
  const create: Create = (...args) => Reflect.construct(Class, args);
  function Class(this: CipherStream | void, ...args: Parameters<Create>): CipherStream | undefined {
    if (!(this instanceof Class)) return create(...args);
    const [stream, [name, key, iv, options]] = [this as CipherStream, args];
    validateString(name, "cipher");
    const vector = iv === null ? EMPTY : toBytes(iv, "iv", options?.encoding);
    stream._decoder = null;
    stream._options = options;
    stream[message] = new Message(name, secretOf(key, options?.encoding), vector, encrypts, options?.authTagLength);
  }
  defineStream(Object.defineProperty(Class, "name", { value: className }), { ...methods, ...own });
  return [Class, create];
}

export const [Cipheriv, createCipheriv] = define("Cipheriv", true, {
  getAuthTag(): Buffer {
    if (!this[message].tag) throw badState("getAuthTag");
    return Buffer.from(this[message].tag);
  },
});

export const [Decipheriv, createDecipheriv] = define("Decipheriv", false, {
  setAuthTag(tag: unknown, encoding?: BufferEncoding): CipherStream {
    this[message].expectTag(toBytes(tag, "buffer", encoding));
    return this;
  },
});
