import buffer, { Buffer as Imported, isAscii, isUtf8, transcode } from "node:buffer";
import { StringDecoder } from "node:string_decoder";

function show(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
}

console.log(Imported === Buffer, Buffer.name, Object.getPrototypeOf(Buffer) === Uint8Array, Buffer.poolSize);
for (const encoding of ["utf8", "UTF-16le", "latin1", "ascii", "base64", "base64url", "hex"]) {
  const bytes = Buffer.from("añ€😀\ud800z");
  const text = bytes.toString(encoding);
  console.log(encoding, JSON.stringify(text), Buffer.from(text, encoding), Buffer.byteLength(text, encoding));
}
for (const text of ["YQ", "YQ==YQ==", "Y Q\n=", "_-+/", "Y", "=YQ", "YW*Jj"]) console.log(Buffer.from(text, "base64"));
console.log(Buffer.from("abz1", "hex"), Buffer.from([0xe2, 0x82, 0x41, 0xf0, 0x9f, 0xff]).toString());

const digits = Buffer.alloc(300, "any bytes ÿ?>").toString("base64");
for (const variant of [
  digits,
  digits.replace(/.{76}/g, "$&\n"),
  digits.replaceAll("/", "_"),
  `${digits.slice(0, 130)}=${digits}`,
]) {
  console.log(Buffer.from(variant, "base64").toString("hex").slice(-30), Buffer.alloc(100).write(variant, "base64"));
}

const memory = new ArrayBuffer(8);
for (const args of [
  [[257, -1, 1.5, "2"]],
  [new Uint16Array([258, 3])],
  [memory, 2, 3],
  [memory, 9],
  [memory, 1, 8],
  [new String("x")],
  [{ length: 2, 0: 7 }],
  [{ type: "Buffer", data: [1] }],
  [{ [Symbol.toPrimitive]: () => "p" }],
  [1],
  [null],
  [{}],
  ["a", "nope"],
])
  show(() => Buffer.from(...args));
for (const args of [[3, "ab"], [4, "YWI=", "base64"], [2, 257], [-1], ["1"], [NaN], [1.5], [2, "zz", "hex"]])
  show(() => Buffer.alloc(...args));
console.log(
  Buffer.concat([Buffer.of(1), new Uint8Array([2, 3])], 5),
  Buffer.concat([]),
  Buffer.copyBytesFrom(new Uint16Array([1, 2]), 1),
);
show(() => Buffer.concat([Buffer.of(1), "x"]));
show(() => Buffer.byteLength(5));
console.log("pooled", Buffer.from("a").buffer === Buffer.from("b").buffer, Buffer.alloc(3).buffer.byteLength);

const text = Buffer.from("one two one");
console.log(
  text.indexOf("one", 1),
  text.lastIndexOf("one"),
  text.indexOf(111, -3),
  text.includes("x"),
  text.indexOf("", 99),
);
console.log(
  text.lastIndexOf("one", -99),
  text.indexOf("6e65", "hex"),
  text.indexOf(Buffer.from("tw")),
  text.lastIndexOf(32, 6),
);
console.log(
  text.slice(-3).toString(),
  text.subarray(4, 2),
  text.toString("utf8", -1, 3),
  text.map((byte) => byte + 1),
  [...text.slice(9)],
);
console.log(
  text.compare(Buffer.from("one"), 0, 3, 0, 3),
  Buffer.compare(text, Buffer.from("p")),
  text.equals(text.slice()),
);
console.log(
  text.copy(text, 0, 4, 7),
  `${text}`,
  JSON.stringify(text.slice(0, 2)),
  text.fill("é", 1, 4),
  text.slice(0, 4).swap16(),
);
const small = Buffer.alloc(4);
console.log(
  small.write("a€b"),
  small.write("€€", 1),
  small.write("ffee", 2, "hex"),
  small.write("xyz", 1, 1, "latin1"),
  small,
);
for (const action of [
  () => small.write("a", 5),
  () => small.write(1),
  () => small.copy(small, -1),
  () => text.swap32(),
  () => small.equals("a"),
])
  show(action);

const numbers = Buffer.alloc(8);
for (const [kind, value] of [
  ["Int8", -2],
  ["UInt16BE", 513],
  ["Int32LE", -70000],
  ["UInt32BE", 4e9],
  ["FloatBE", 1.1],
  ["DoubleLE", -0.1],
  ["BigInt64BE", -5n],
  ["BigUInt64LE", 2n ** 63n],
]) {
  console.log(numbers.fill(0)[`write${kind}`](value), numbers, numbers[`read${kind}`]());
}
console.log(numbers.writeIntBE(-(2 ** 40), 1, 6), numbers.readIntBE(1, 6), numbers.readUIntLE(0, 3));
for (const action of [
  () => numbers.readInt32LE(5),
  () => numbers.readUInt8(1.5),
  () => numbers.readUInt8("0"),
  () => small.readDoubleBE(),
  () => numbers.writeUInt8(256),
  () => numbers.writeIntLE(2 ** 47, 0, 6),
  () => numbers.writeBigUInt64BE(-1n),
  () => numbers.readIntLE(0, 7),
])
  show(action);

console.log(Buffer.alloc(52), Object.assign(Buffer.of(1), { tag: "x" }), Buffer.alloc(0), { nested: [Buffer.of(2)] });
buffer.INSPECT_MAX_BYTES = 2;
console.log(text, isUtf8(Buffer.of(0xff)), isAscii(memory), transcode(Buffer.from("é€"), "utf8", "latin1"));

for (const encoding of ["utf8", "base64", "hex"]) {
  const decoder = new StringDecoder(encoding);
  const bytes = Buffer.from("a€😀");
  console.log(
    [...bytes.subarray(0, -1)].map((byte) => decoder.write(Buffer.of(byte))),
    decoder.lastNeed,
    [decoder.end()],
  );
}
const wide = new StringDecoder("utf16le");
console.log([wide.write(Buffer.of(97, 0, 0x3d, 0xd8)), wide.end(Buffer.of(0, 0xde))]);
show(() => new StringDecoder("nope"));

const blob = new Blob(["ab", new Uint8Array([99]), new Blob(["é"])], { type: "Text/Plain" });
console.log(blob, await blob.text(), await blob.slice(1, -2).bytes(), new File(["x"], "a.txt", { lastModified: 5 }));
for await (const chunk of blob.slice(0, 2).stream()) console.log(chunk);
