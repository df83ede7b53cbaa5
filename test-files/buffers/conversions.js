// Elements convert, overlap, sort and print as in Node.
const numbers = [-1.5, 2.5, 300, 65519.99, 2 ** 32 + 5, -0, NaN, 2 ** -25, 1.00048828125000022];
for (const Kind of [Int8Array, Uint8ClampedArray, Uint32Array, Float16Array, Float32Array]) {
  console.log(Kind.name, new Kind(numbers).join(), "|", new Kind(numbers).sort().join());
}
console.log(BigInt64Array.of(2n ** 63n, -1n, 5n).toSorted(), new BigUint64Array(BigInt64Array.of(-1n)));

const wide = Uint16Array.of(1, 2, 3, 4);
wide.set(new Uint8Array(wide.buffer, 0, 3), 1);
console.log(wide, wide.buffer, wide.subarray(1, 3).toSorted((a, b) => b - a));

const view = new DataView(new ArrayBuffer(8));
view.setFloat32(1, 1.5);
view.setInt16(6, -2, true);
const hex = new Uint8Array(view.buffer).toHex();
console.log(hex, view.getUint32(1, true), Uint8Array.fromHex(hex).toBase64({ alphabet: "base64url", omitPadding: true }));

const target = new Uint8Array(4);
console.log(target.setFromBase64("Zm9v YmFy"), target);
