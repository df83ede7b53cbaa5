// stats: buffer_allocations <= 400
// Small buffers share blocks of memory, and nothing that a program can do shows it.
const arrays = Array.from({ length: 5000 }, (_, index) => new Uint8Array(index % 65).fill(index));
console.log(arrays.every((array, index) => array.length === index % 65 && array.every((byte) => byte === (index & 255))));
console.log(arrays[3].buffer, arrays[3].byteOffset, new Float64Array(new ArrayBuffer(16)), new Uint8Array(5));

const [moved, neighbour] = [Uint8Array.of(1, 2, 3), Uint8Array.of(4, 5, 6)];
const longer = new Uint8Array(moved.buffer.transfer(12));
longer.fill(9, 8);
console.log(moved.length, moved.buffer.detached, longer, neighbour);
const same = neighbour.buffer.transfer();
console.log(neighbour.length, same, structuredClone(same, { transfer: [same] }), same.detached);
