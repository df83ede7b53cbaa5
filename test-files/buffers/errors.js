// The errors of buffers and their views have Node's types and messages.
const bytes = new Uint8Array(4);
const view = new DataView(new ArrayBuffer(4));
const detached = new ArrayBuffer(4);
const detachedBytes = new Uint8Array(detached);
const detachedView = new DataView(detached);
detached.transfer();

for (const attempt of [
  () => new Uint8Array(-1),
  () => new Uint8Array(2 ** 53),
  () => new Uint8Array(2 ** 45),
  () => new ArrayBuffer(-1),
  () => new ArrayBuffer(2 ** 50),
  () => new ArrayBuffer(4, {maxByteLength: 2}),
  () => new Int32Array(new ArrayBuffer(8), 1),
  () => new Int32Array(new ArrayBuffer(7)),
  () => new Int32Array(new ArrayBuffer(8), 12),
  () => new Int32Array(new ArrayBuffer(8), 4, 4),
  () => new Int32Array(new ArrayBuffer(8), -1),
  () => detachedBytes.fill(1),
  () => new Uint8Array(detached),
  () => bytes.set([1], 4),
  () => bytes.set([1], -1),
  () => bytes.set(new BigInt64Array(1)),
  () => Uint8Array.prototype.fill.call([]),
  () => bytes.with(9, 1),
  () => bytes.sort(1),
  () => new Uint8Array(0).reduce(() => 1),
  () => new (Object.getPrototypeOf(Uint8Array)),
  () => view.getInt32(2),
  () => new DataView(1),
  () => new DataView(new ArrayBuffer(1), 2),
  () => new DataView(new ArrayBuffer(1), 0, 2),
  () => detachedView.getInt8(0),
  () => new ArrayBuffer(1).resize(1),
  () => new ArrayBuffer(1, {maxByteLength: 2}).resize(3),
  () => detached.slice(),
  () => Atomics.add(new Float32Array(1), 0, 1),
  () => Atomics.add(bytes, 9, 1),
  () => Atomics.wait(new Int32Array(1), 0, 0),
  () => Atomics.wait(bytes, 0, 0),
  () => Uint8Array.fromHex("x"),
  () => Uint8Array.fromBase64("*"),
  () => Uint8Array.fromBase64("a"),
  () => Uint8Array.fromHex(1),
  () => bytes.toBase64({alphabet: 1}),
  () => bytes.toBase64(1),
  () => Uint8Array.from.call(1),
  () => Uint8Array.of.call(function() { return bytes; }, 1, 2, 3, 4, 5),
]) {
  try {
    console.log("no error", attempt());
  } catch (error) {
    console.log(`${error}`);
  }
}
