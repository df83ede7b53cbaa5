// A loop that is compiled for fixed buffers must notice when one is detached, and must serve resizable ones too.
function sum(array, count, interrupt) {
  let total = 0;
  for (let i = 0; i < count; i++) {
    if (i === 2) interrupt();
    total += array[i] ?? 1000;
  }
  return total;
}

const fixed = Int32Array.of(1, 2, 3, 4);
for (let round = 0; round < 3; round++) console.log(sum(fixed, 4, () => {}));
console.log(sum(fixed, 4, () => fixed.buffer.transfer()), fixed.length);

const resizable = new ArrayBuffer(16, { maxByteLength: 32 });
const tracking = new Int32Array(resizable).fill(7);
const window = new Int32Array(resizable, 4, 3);
console.log(sum(tracking, 4, () => resizable.resize(12)), tracking.length, window.length);
resizable.resize(24);
console.log(tracking, window);

// The prototype of another kind must not change how the elements are read.
const disguised = Reflect.construct(Int8Array, [[1, 2, 3]], Float64Array);
console.log(sum(disguised, 4, () => {}), disguised.byteLength);
