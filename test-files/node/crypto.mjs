import crypto from "node:crypto";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { promisify } from "node:util";
import zlib from "node:zlib";

function show(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const bytes = (length, first = 0) => Buffer.from(Array.from({ length }, (_, index) => first + index));

for (const name of ["MD5", "RSA-SHA1", "sha224", "SHA-384", "sha512-256", "sha3-256", "ripemd160", "blake2b512"]) {
  console.log(
    crypto.hash(name, "é", "base64"),
    crypto.createHmac(name, bytes(200)).update("6162", "hex").digest("base64"),
  );
}
console.log(await text(Readable.from(["a", "b"]).pipe(crypto.createHash("sha1").setEncoding("hex"))));
console.log(
  hex(await promisify(crypto.pbkdf2)("p", "s", 3, 70, "sha512")),
  hex(crypto.hkdfSync("sha256", "k", "", "i", 40)),
  hex(await promisify(crypto.scrypt)("p", "s", 8, { N: 16 })),
);
for (const action of [
  () => crypto.createHash("md5").update(1),
  () => crypto.createHmac("nope", "k"),
  () => crypto.scryptSync("p", "s", 8, { N: 3 }),
  () => crypto.randomInt(2, 2),
  () => crypto.timingSafeEqual(bytes(1), bytes(2)),
  () => crypto.randomBytes(-1),
  () => crypto.getRandomValues(new Float32Array(1)),
  () => crypto.randomInt(7, 8),
  () => crypto.createCipheriv("aes-128-cbc", bytes(15), bytes(16)),
  () => crypto.createCipheriv("aes-128-cbc", bytes(16), null),
  () => crypto.createCipheriv("x", "", ""),
  () => crypto.createDecipheriv("aes128", bytes(16), bytes(16)).final(),
  () => crypto.createPrivateKey("nothing"),
  () => crypto.createSecretKey("k").export({ format: "jwk" }),
])
  show(action);

for (const [name, key, iv] of [
  ["aes-128-cbc", 16, 16],
  ["aes-192-ctr", 24, 16],
  ["aes-256-cfb", 32, 16],
  ["aes-128-ofb", 16, 16],
  ["aes-256-ecb", 32, 0],
  ["aes-256-gcm", 32, 12],
  ["aes-128-gcm", 16, 20],
  ["chacha20-poly1305", 32, 12],
]) {
  const [cipher, decipher, misled] = ["createCipheriv", "createDecipheriv", "createDecipheriv"].map((create, index) =>
    crypto[create](name, bytes(key, index >> 1), bytes(iv)),
  );
  const isAuthenticated = /gcm|poly/.test(name);
  if (isAuthenticated) for (const side of [cipher, decipher]) side.setAAD(bytes(19));
  const encrypted =
    cipher.update("seven é", "utf8", "base64") + cipher.update(bytes(41, 48), null, "base64") + cipher.final("base64");
  if (isAuthenticated) for (const side of [decipher, misled]) side.setAuthTag(cipher.getAuthTag());
  console.log(
    encrypted,
    isAuthenticated && hex(cipher.getAuthTag()),
    decipher.update(encrypted, "base64", "utf8") + decipher.final("utf8"),
  );
  show(() => misled.update(encrypted, "base64").length + misled.final().length);
}

// Made by Node with the passphrase "secret", each with its signature of "data".
const KEYS = [
  [
    "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-256-CBC,F57DEE7328823FE882C0D03B0A790FCD\n\ncZTu5lxx8Xn2v7jcXhuC55Q7mVxa4NtLu6WGs4UuY9i70Skc5AtQK+KXLyeMQYyb\ns/HhIl9IiRJsdZ5X8L7u7mktuc+un2wKawaLQfejzbvbi6JlKH0CzttxzUT0ZYwT\nnyNbDPP/9QLDMBk76rDJomhMSBrOuPSkCUWcvII9nu8Gxo2UETBD5uGJQxrhxSIs\nYJruaAdJNbQdoQGQ9F+2lcPFayPqy4t+k47oHipPwCnrVYXKtcGLjF6Avweq4BBS\nfrvn3U0MuceuQkZPNSKgJfzcDcc1K2RxSRh683YuSqTs17TQAluncDK59+Vxwzue\ngOkDGV8N6u9gqm2HXe8/gbii8bKHs+vfEqGj1XQw+d8JyiIx36QAjJ8Hu2FGBwrq\nXSxkzYSNg/25XiMoHdUpkdUrltbC0QyGn8PrkLgkadZIxuttYpDE2he+dN39Lzua\nFarF9wJFTVA3/Brh1/A+ffj8Pb50hZbn8qA0fcr98JiHP3pkw9hi+SfFCFCiiI9B\nVg8Xdo6urvqugkxe/UnBHdnkAbQSmAQa/QNbwmK5cIHw7X87/ZLEBVzdw912OkzB\n0aFEluppVwtKo9aQwGLkRTv2Ds7KjmYdqATWv7GUsteKynrGQwjHBehxOwvSsgJ/\nZaYU3P2f9mFNdIL+/ygOALGgRQMV8B3WebVip/3xLcAOqlqXsQg24g1PbWHFlVxW\nA8WPD9Ff0OOlqa1cOHfYwQxCAjTVY6kYPucP5ym8idJ7Du3+ljWHyWIFviHu1UD5\nPvGoj5WcDu+tbD1cZWnZ0DVSdPNp7AJwz4b3am2YPt1is9cZGwTWjBF0WYS/Nckt\n-----END RSA PRIVATE KEY-----\n",
    "sha256",
    "EhgcKsXKkczJ3Z+A81tNg6xhDDzhI6qaYnmlkjwBdGwnh8W0WQCJhhBg0+Z8fjgLeMMlwLXeMGv+/h8+zHZNPGyDrYtHaioyyCMMSsFI1gyZB9XgK+rEOxHLeHECOmb8mpOkzc8Sp+o6GDRfPyViuHMtRwcwINlnniUY1pYYYAE=",
  ],
  [
    "-----BEGIN EC PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-256-CBC,D57AC01191C182BA164248B4033C5D3D\n\nSIcnCtuDfVMDClDSIdgieoRqZHKNK9sPSYjvl8Ilxl5A/zosv7GgmKN4cH6YbeD6\nyeR3gh4++WuRjVMzUZx5Exyc/D/+MsK5/k39gwgQNx6k1XGPldvHePih7Z/BZtNn\nz5c9Do7tE5pA950MYzwwPH7jJ5qU2/ZlnVTa5G87rfU=\n-----END EC PRIVATE KEY-----\n",
    "sha256",
    "MEYCIQDcVgp4vjeHwKb6NmTNeIwprB2rIAX3yhe7E66LNdB+LgIhAMhvEDZkooI5soSHPxVikqIOGOWFBXageUlOGhIlfmix",
  ],
  [
    "-----BEGIN ENCRYPTED PRIVATE KEY-----\nMIIBJDBfBgkqhkiG9w0BBQ0wUjAxBgkqhkiG9w0BBQwwJAQQqiEo9tAVcHo2vhrn\nTAa2PAICCAAwDAYIKoZIhvcNAgkFADAdBglghkgBZQMEASoEEO+4JdYv11XOIfH7\nXBqQsMsEgcD34BSN+FSX74UeRs6i6ObvsS3yYe5nX2Hv8bSQbpLz9B3kzaTIT79W\nuetQV7INk8siwExIYExNKRI3yzbnMUZwOpt1bsGs6xhiuopt4qi9vJTrY6jOiDA7\nz1ReIqlrVaILOhx04nDU6mtC/fWpqh6xYm9tveAnEdtG6fseEpoxqRzhN29eGdjS\nBiB/6bmEQKo/eqgYrVVJq6qq0nxYeJGsgmys3rk1NvZIqoFjEe/EaztDSH3Crk7i\nKylz5PyE4hI=\n-----END ENCRYPTED PRIVATE KEY-----\n",
    "sha1",
    "MGUCMAl4unW04S9XchzPc9+iOMJTdXrNi/lhPr5kvy99np7jGZu7xXMqGFkxJwSv1CIRzAIxAPpWqBnHVg9vxFsat9v1uE8ZUK7jZxE0len83tqeHHrIYvghOaM1D6QHIFVq3dEx0A==",
  ],
  [
    "-----BEGIN ENCRYPTED PRIVATE KEY-----\nMIGjMF8GCSqGSIb3DQEFDTBSMDEGCSqGSIb3DQEFDDAkBBB8EY7L7xUQaeSRNJLb\nBWwzAgIIADAMBggqhkiG9w0CCQUAMB0GCWCGSAFlAwQBKgQQEXPR0L040EqINnhj\nJAcyVARAORq4n5Il8qkF+m0O3WjLKffS8TRjs0jCH5n+VL0dy4BOgUCkqZLiy+5A\nt029gxz3iFcw4L8KfwWWMpIQYoEQVQ==\n-----END ENCRYPTED PRIVATE KEY-----\n",
    null,
    "Ce7oZcic7UB1/ySHNK+787LygWgE7JJ+5GyoO2IKHj26JL/DLEm4mC4AEdsmX+rVayoZyq7Et+/ZgmuseXJWBw==",
  ],
];
for (const [pem, digest, signature] of KEYS) {
  const key = crypto.createPrivateKey({ key: pem, passphrase: "secret" });
  const publicKey = crypto.createPublicKey(key);
  const exported = [
    key.export({ type: "pkcs8", format: "pem" }),
    publicKey.export({ type: "spki", format: "pem" }),
    JSON.stringify(Object.entries(key.export({ format: "jwk" })).sort()),
  ];
  console.log(
    key.asymmetricKeyType,
    key.asymmetricKeyDetails,
    crypto.hash("sha1", exported.join()),
    crypto.createPrivateKey({ key: key.export({ format: "jwk" }), format: "jwk" }).equals(key),
  );
  const own = crypto.sign(digest, Buffer.from("data"), exported[0]);
  console.log(
    [
      [signature, "data"],
      [own, "data"],
      [own, "other"],
      ["AAAA", "data"],
    ].map(([claimed, data]) => crypto.verify(digest, Buffer.from(data), exported[1], Buffer.from(claimed, "base64"))),
  );
}
const rsa = { key: KEYS[0][0], passphrase: "secret" };
const pss = { ...rsa, padding: crypto.constants.RSA_PKCS1_PSS_PADDING };
console.log(
  crypto
    .createVerify("RSA-SHA256")
    .update("x")
    .verify(pss, crypto.createSign("sha256").update("x").sign(pss, "hex"), "hex"),
);
console.log(
  `${crypto.privateDecrypt({ ...rsa, oaepHash: "sha256" }, crypto.publicEncrypt({ ...rsa, oaepHash: "sha256" }, Buffer.from("hidden")))}`,
);
const fresh = await promisify(crypto.generateKeyPair)("rsa", {
  modulusLength: 1024,
  privateKeyEncoding: { type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "p" },
});
console.log(
  crypto.createPublicKey({ key: fresh.privateKey, passphrase: "p" }).equals(fresh.publicKey),
  fresh.publicKey.asymmetricKeyDetails,
);
for (const publicExponent of [0, 4]) {
  await promisify(crypto.generateKeyPair)("rsa", { modulusLength: 1024, publicExponent }).catch(() =>
    console.log("refused"),
  );
}
const [left, right] = [1, 2].map((first) => crypto.createECDH("secp256k1").setPrivateKey(bytes(32, first)));
console.log(left.computeSecret(right.getPublicKey(null, "compressed"), null, "hex"));
const [a, b] = [1, 2].map(() => crypto.generateKeyPairSync("x25519"));
console.log(
  crypto.diffieHellman({ ...a, publicKey: b.publicKey }).equals(crypto.diffieHellman({ ...b, publicKey: a.publicKey })),
);

const { subtle } = globalThis.crypto;
const rejected = (error) => console.log(error.name);
const mac = await subtle.importKey("raw", bytes(8), { name: "hmac", hash: "SHA-256" }, true, ["verify", "sign"]);
console.log(
  hex(await subtle.digest("SHA-1", bytes(3))),
  hex(await subtle.sign("HMAC", mac, bytes(1))),
  mac.algorithm,
  Object.entries(await subtle.exportKey("jwk", mac))
    .sort()
    .join(),
);
const password = await subtle.importKey("raw", bytes(4), "PBKDF2", false, ["deriveKey"]);
for (const algorithm of [
  { name: "AES-GCM", iv: bytes(12), additionalData: bytes(2), tagLength: 96 },
  { name: "AES-CBC", iv: bytes(16) },
  { name: "AES-CTR", counter: bytes(16, 240), length: 2 },
]) {
  const key = await subtle.deriveKey(
    { name: "PBKDF2", hash: "SHA-1", salt: bytes(2), iterations: 2 },
    password,
    { name: algorithm.name, length: 128 },
    false,
    ["encrypt", "decrypt"],
  );
  const encrypted = await subtle.encrypt(algorithm, key, bytes(20));
  console.log(hex(encrypted), hex(await subtle.decrypt(algorithm, key, encrypted)));
}
const wrapper = await subtle.importKey("raw", bytes(16), "AES-KW", true, ["wrapKey", "unwrapKey"]);
const wrapped = await subtle.wrapKey("raw", wrapper, wrapper, "AES-KW");
console.log(
  hex(wrapped),
  (await subtle.unwrapKey("raw", wrapped, wrapper, "AES-KW", "AES-GCM", false, ["encrypt"])).algorithm,
);
for (const algorithm of [
  { name: "ECDSA", namedCurve: "P-521", hash: "SHA-256" },
  { name: "Ed25519" },
  { name: "RSA-PSS", hash: "SHA-256", saltLength: 32, modulusLength: 1024, publicExponent: Uint8Array.of(1, 0, 1) },
]) {
  const pair = await subtle.generateKey(algorithm, false, ["sign", "verify"]);
  const publicKey = await subtle.importKey("jwk", await subtle.exportKey("jwk", pair.publicKey), algorithm, true, [
    "verify",
  ]);
  console.log(
    publicKey.algorithm,
    pair.privateKey.usages,
    await subtle.verify(algorithm, publicKey, await subtle.sign(algorithm, pair.privateKey, bytes(5)), bytes(5)),
  );
}
await subtle.exportKey("raw", password).catch(rejected);
await subtle.digest("MD5", bytes(1)).catch(rejected);
await subtle.unwrapKey("raw", bytes(24), wrapper, "AES-KW", "AES-GCM", false, ["encrypt"]).catch(rejected);

const large = Buffer.from(
  Array.from({ length: 20000 }, (_, index) => `${index * 7919} `)
    .join("")
    .repeat(4),
);
for (const [pack, unpack] of [
  ["Gzip", "Unzip"],
  ["DeflateRaw", "InflateRaw"],
  ["BrotliCompress", "BrotliDecompress"],
]) {
  const packer = zlib[`create${pack}`]({ params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } });
  console.log(
    (await buffer(Readable.from([large, large]).pipe(packer).pipe(zlib[`create${unpack}`]()))).equals(
      Buffer.concat([large, large]),
    ),
    packer.bytesWritten,
  );
}
const deflate = zlib.createDeflate();
deflate.write("flushed");
await new Promise((resolve) => deflate.flush(zlib.constants.Z_SYNC_FLUSH, resolve));
console.log(`${zlib.inflateSync(deflate.read(deflate.readableLength), { finishFlush: zlib.constants.Z_SYNC_FLUSH })}`);
const inflate = new zlib.Inflate();
const [small, target] = [zlib.deflateSync("abcdef"), Buffer.alloc(4)];
inflate._handle.writeSync(inflate._finishFlushFlag, small, 0, small.length, target, 0, 4);
console.log(`${target}`, inflate._chunkSize);
const dictionary = Buffer.from("dictionary");
const packed = zlib.deflateSync("a dictionary", { dictionary });
for (const action of [
  () => `${zlib.inflateSync(packed, { dictionary })}`,
  () => zlib.inflateSync(packed),
  () => zlib.gunzipSync(packed),
  () => zlib.gzipSync(1),
  () => zlib.gzipSync("", { level: 10 }),
  () => zlib.gunzipSync(zlib.gzipSync(large), { maxOutputLength: 9 }),
  () => `${zlib.gunzipSync(Buffer.concat([zlib.gzipSync("padded"), Buffer.alloc(3)]))}`,
  () => zlib.brotliDecompressSync(zlib.brotliCompressSync("cut short").subarray(0, 4)),
  () => zlib.brotliDecompressSync(bytes(9, 250)),
  () => zlib.inflateSync(Buffer.alloc(0)),
])
  show(action);
await buffer(zlib.createGunzip().end(zlib.gzipSync("cut").subarray(0, 12))).catch((error) =>
  console.log(error.code, error.errno),
);
console.log(
  await text(
    new Blob(["web"]).stream().pipeThrough(new CompressionStream("gzip")).pipeThrough(new DecompressionStream("gzip")),
  ),
);
await text(new Blob(["web"]).stream().pipeThrough(new DecompressionStream("gzip"))).catch(rejected);
