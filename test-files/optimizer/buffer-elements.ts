// stats default: guard_exits == 0
// stats all: guard_exits == 0
// A Buffer and a Uint8Array share the inline code for elements and for `length`.
function sum(bytes: Uint8Array): number {
  let total = 0;
  for (let index = 0; index < bytes.length; index++) total += bytes[index];
  for (const byte of bytes) total += byte;
  return total;
}

const buffer = Buffer.alloc(300);
for (let index = 0; index < buffer.length; index++) buffer[index] = index;
for (let round = 0; round < 3; round++) {
  console.log(sum(buffer), sum(buffer.subarray(round, 9)), sum(new Uint8Array([1, round])), Buffer.from("ab")[1]);
}
