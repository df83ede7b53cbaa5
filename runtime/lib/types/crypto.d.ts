// Unless a comment says otherwise, `undefined` means that the operation has failed.

/** State that lives in Rust. */
interface NativeHandle {
  readonly handle: unique symbol;
}

declare module "ingot:hash" {
  type Data = string | ArrayBufferView | ArrayBufferLike;
  type Derived = (error: Error | null, key: Buffer | undefined) => void;
  export const digestNames: string[];
  export function newHash(digest: string): NativeHandle;
  export function newHmac(digest: string, key: Data): NativeHandle;
  export function copy(state: NativeHandle): NativeHandle;
  export function update(state: NativeHandle, data: Data, encoding?: BufferEncoding): void;
  /** The result is a string if `encoding` is known. The state stays as it is. */
  export function finish(state: NativeHandle): Buffer;
  export function finish(state: NativeHandle, encoding?: BufferEncoding): Buffer | string;
  export function hashOnce(digest: string, data: Data): Buffer;
  export function hashOnce(digest: string, data: Data, encoding?: BufferEncoding): Buffer | string;
  /** Takes the same time wherever the two differ. */
  export function areEqual(first: Data, second: Data): boolean;
  export function hkdf(digest: string, material: Data, salt: Data, info: Data, length: number): Buffer | undefined;
  /** With a callback, these two work on another thread. */
  export function pbkdf2(
    digest: string,
    password: Data,
    salt: Data,
    iterations: number,
    length: number,
    callback?: Derived,
  ): Buffer;
  export function scrypt(
    password: Data,
    salt: Data,
    logCost: number,
    blockSize: number,
    lanes: number,
    length: number,
    callback?: Derived,
  ): Buffer;
}

declare module "ingot:random" {
  export function fill<T extends ArrayBufferView>(view: T): T;
  export function uuid(): string;
}

declare module "ingot:cipher" {
  export function newCipher(mode: string, key: Uint8Array, iv: Uint8Array, encrypts: boolean): NativeHandle | undefined;
  /** Whether the cipher could still take data that is only authenticated. */
  export function authenticate(cipher: NativeHandle, data: Uint8Array): boolean;
  /** ECB and CBC take whole blocks. */
  export function apply(cipher: NativeHandle, data: Uint8Array): Buffer;
  export function tagOf(cipher: NativeHandle): Buffer | undefined;
}

declare module "ingot:keys" {
  type Bytes = Uint8Array;
  /** Takes `n` and `e`, and for a private key `d`, `p` and `q`. */
  export function newRsaKey(...numbers: Bytes[]): NativeHandle | undefined;
  /** Gives `n`, `e`, `d`, `p`, `q` and `qi`. With a callback, it works on another thread. */
  export function generateRsa(
    bits: number,
    exponent: number,
    callback?: (error: Error | null, numbers?: Buffer[]) => void,
  ): Buffer[] | undefined;
  /** A length of salt selects PSS, where a negative one accepts any. */
  export function rsaSign(
    key: NativeHandle,
    name: string,
    digest: Bytes,
    saltLength: number | undefined,
  ): Buffer | undefined;
  export function rsaVerify(
    key: NativeHandle,
    name: string,
    digest: Bytes,
    saltLength: number | undefined,
    signature: Bytes,
  ): boolean;
  /** OAEP, or PKCS #1 v1.5 if the name of the digest is empty. */
  export function rsaEncrypt(key: NativeHandle, data: Bytes, name: string, label: Bytes | string): Buffer | undefined;
  export function rsaDecrypt(key: NativeHandle, data: Bytes, name: string, label: Bytes | string): Buffer | undefined;
  /** Curves have the names that JSON Web Keys use, and points come back uncompressed. */
  export function publicPoint(curve: string, secret: Bytes): Buffer | undefined;
  export function expandPoint(curve: string, point: Bytes): Buffer | undefined;
  export function agree(curve: string, secret: Bytes, point: Bytes): Buffer | undefined;
  /** `data` is a digest, but for Ed25519 the message. A signature is `r` and `s` side by side. */
  export function curveSign(curve: string, secret: Bytes, data: Bytes): Buffer | undefined;
  export function curveVerify(curve: string, point: Bytes, data: Bytes, signature: Bytes): boolean;
}
