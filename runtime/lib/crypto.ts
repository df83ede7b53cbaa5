import {
  generateKey,
  generateKeySync,
  hkdf,
  hkdfSync,
  pbkdf2,
  pbkdf2Sync,
  scrypt,
  scryptSync,
} from "./internal/crypto/derive.ts";
import { Hash, Hmac, createHash, createHmac, getHashes, hash, timingSafeEqual } from "./internal/crypto/hash.ts";
import { KeyObject, createSecretKey } from "./internal/crypto/key-object.ts";
import {
  getRandomValues,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
  randomUUIDv7,
} from "./internal/crypto/random.ts";
import { crypto as webcrypto } from "./internal/crypto/web.ts";
import { defineLazy } from "./internal/objects.ts";

const crypto = {
  Hash,
  Hmac,
  KeyObject,
  createHash,
  createHmac,
  createSecretKey,
  generateKey,
  generateKeySync,
  getFips: () => 0,
  getHashes,
  getRandomValues,
  hash,
  hkdf,
  hkdfSync,
  pbkdf2,
  pbkdf2Sync,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
  randomUUIDv7,
  scrypt,
  scryptSync,
  timingSafeEqual,
  webcrypto,
  constants: {
    SSL_OP_ALL: 0x80000850,
    SSL_OP_LEGACY_SERVER_CONNECT: 4,
    SSL_OP_NO_SSLv2: 0,
    SSL_OP_NO_SSLv3: 1 << 25,
    SSL_OP_NO_TLSv1: 1 << 26,
    SSL_OP_NO_TLSv1_2: 1 << 27,
    SSL_OP_NO_TLSv1_1: 1 << 28,
    RSA_PKCS1_PADDING: 1,
    RSA_NO_PADDING: 3,
    RSA_PKCS1_OAEP_PADDING: 4,
    RSA_X931_PADDING: 5,
    RSA_PKCS1_PSS_PADDING: 6,
    RSA_PSS_SALTLEN_DIGEST: -1,
    RSA_PSS_SALTLEN_MAX_SIGN: -2,
    RSA_PSS_SALTLEN_AUTO: -2,
    POINT_CONVERSION_COMPRESSED: 2,
    POINT_CONVERSION_UNCOMPRESSED: 4,
    POINT_CONVERSION_HYBRID: 6,
  },
};

// Deprecated names that packages still call.
for (const name of ["pseudoRandomBytes", "prng", "rng"])
  Object.defineProperty(crypto, name, { value: randomBytes, writable: true, configurable: true });

defineLazy(crypto, () => require<typeof import("./internal/crypto/cipher.ts")>("./internal/crypto/cipher.ts"), [
  "Cipheriv",
  "Decipheriv",
  "createCipheriv",
  "createDecipheriv",
  "getCipherInfo",
  "getCiphers",
]);
defineLazy(crypto, () => require<typeof import("./internal/crypto/public-key.ts")>("./internal/crypto/public-key.ts"), [
  "ECDH",
  "Sign",
  "Verify",
  "createECDH",
  "createPrivateKey",
  "createPublicKey",
  "createSign",
  "createVerify",
  "diffieHellman",
  "generateKeyPair",
  "generateKeyPairSync",
  "getCurves",
  "privateDecrypt",
  "publicEncrypt",
  "sign",
  "verify",
]);
defineLazy(crypto, () => require<typeof import("./internal/crypto/subtle.ts")>("./internal/crypto/subtle.ts"), [
  "subtle",
]);

export default crypto;
