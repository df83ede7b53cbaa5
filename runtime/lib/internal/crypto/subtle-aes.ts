// The modes of AES in `crypto.subtle`.

import { Buffer } from "ingot:buffer";
import { apply, newCipher } from "ingot:cipher";
import { areEqual } from "ingot:hash";
import { Message } from "./cipher.ts";
import { bufferSource, failure, need } from "./crypto-key.ts";
import type { Algorithm, CryptoKey } from "./crypto-key.ts";
import { identity, keyObject } from "./key-object.ts";

export function crypt(algorithm: Algorithm, key: CryptoKey, data: Buffer, encrypts: boolean): Buffer {
  const secret = key[keyObject][identity]();
  const begin = (mode: string, iv: Buffer, tagLength?: number) =>
    new Message(`aes-${secret.length * 8}-${mode}`, secret, iv, encrypts, tagLength);
  if (algorithm.name === "AES-KW") return wrap(secret, data, encrypts);
  if (algorithm.name === "AES-CTR")
    return count(algorithm, data, (counter, part) => begin("ctr", counter).update(part));

  const [isGcm, tagLength] = [algorithm.name === "AES-GCM", (algorithm.tagLength ?? 128) / 8];
  const message = begin(isGcm ? "gcm" : "cbc", bufferSource(need(algorithm, "iv")), tagLength);
  if (isGcm && algorithm.additionalData !== undefined) message.authenticate(bufferSource(algorithm.additionalData));
  if (isGcm && !encrypts) message.expectTag(data.subarray(-tagLength));
  const parts = [message.update(isGcm && !encrypts ? data.subarray(0, -tagLength) : data), message.finish()];
  return Buffer.concat(isGcm && encrypts ? [...parts, message.tag!] : parts);
}

/** Only the last `length` bits of the counter count, and they wrap around. */
function count(algorithm: Algorithm, data: Buffer, run: (counter: Buffer, part: Buffer) => Buffer): Buffer {
  const [counter, bits] = [bufferSource(need(algorithm, "counter")), need(algorithm, "length")];
  if (counter.length !== 16) throw failure("OperationError", "algorithm.counter must contain exactly 16 bytes");
  if (!(bits >= 1 && bits <= 128))
    throw failure("OperationError", "AES-CTR algorithm.length must be between 1 and 128");
  if (data.length > 16 * 2 ** bits) throw failure("OperationError", "The counter would repeat");
  const [start, period] = [BigInt(`0x${counter.toString("hex")}`), 1n << BigInt(bits)];
  const split = 16 * Number(period - (start % period));
  const wrapped = Buffer.from((start - (start % period)).toString(16).padStart(32, "0"), "hex");
  return Buffer.concat([run(counter, data.subarray(0, split)), run(wrapped, data.subarray(split))]);
}

/** RFC 3394 */
function wrap(secret: Buffer, data: Buffer, encrypts: boolean): Buffer {
  if (data.length % 8 !== 0 || data.length < (encrypts ? 16 : 24))
    throw failure("OperationError", "The data has no valid length for AES-KW");
  const [check, cipher] = [Buffer.alloc(8, 0xa6), newCipher("ecb", secret, Buffer.alloc(0), encrypts)!];
  const state = Buffer.concat(encrypts ? [check, data] : [data]);
  const words = state.length / 8 - 1;
  for (let index = 0; index < 6 * words; index++) {
    const step = encrypts ? index + 1 : 6 * words - index;
    const at = 8 * (1 + ((step - 1) % words));
    const mixInStep = () => state.writeInt32BE(state.readInt32BE(4) ^ step, 4);
    if (!encrypts) mixInStep();
    const block = apply(cipher, Buffer.concat([state.subarray(0, 8), state.subarray(at, at + 8)]));
    block.copy(state, 0, 0, 8);
    block.copy(state, at, 8);
    if (encrypts) mixInStep();
  }
  if (!encrypts && !areEqual(state.subarray(0, 8), check))
    throw failure("OperationError", "The wrapped key is not intact");
  return encrypts ? state : state.subarray(8);
}
