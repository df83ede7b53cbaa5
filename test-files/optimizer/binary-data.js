// stats default: binary_calls <= 60
// Reading and writing numbers through a DataView or a Buffer makes no calls.
function viaView(view, little) {
  let sum = 0;
  for (let at = 0; at + 8 <= view.byteLength; at += 3) {
    view.setFloat64(at, at / 3, little);
    sum += view.getFloat64(at, little) + view.getUint8(at) + view.getInt8(at + 7) + view.getUint32(at + 1, true);
    view.setFloat32(at, -at / 7);
    sum += view.getFloat32(at) + view.getInt16(at, little) + view.getUint16(at);
    view.setInt32(at, at * 1e9, little);
    view.setUint16(at + 1, -at - 0.5);
    sum += view.getInt32(at);
  }
  return sum;
}

function viaBuffer(buffer) {
  let sum = 0;
  for (let at = 0; at + 8 <= buffer.length; ) {
    buffer.writeDoubleBE(at / 3, at);
    sum += buffer.readDoubleBE(at) + buffer.readUInt8(at) + buffer.readInt8(at + 7) + buffer.readUInt32LE(at + 1);
    buffer.writeFloatLE(-at / 7, at);
    sum += buffer.readFloatLE(at) + buffer.readInt16BE(at) + buffer.readUInt16LE();
    buffer.writeInt32BE(-at * 1000.5, at);
    sum += buffer.readInt32LE(at);
    at = buffer.writeUInt16BE(at, at + 1);
  }
  return sum;
}

for (let round = 0; round < 4; round++) {
  console.log(viaView(new DataView(new ArrayBuffer(3000), round, 2000), round % 2), viaBuffer(Buffer.alloc(2000 + round)));
}

const write = (buffer, value, at) => buffer.writeUInt16LE(value, at);
const read = (view, at) => view.getInt32(at);
const [detached, resizable] = [new ArrayBuffer(8), new ArrayBuffer(8, { maxByteLength: 16 })];
const views = [new DataView(new ArrayBuffer(8), 2), new DataView(detached), new DataView(resizable), { __proto__: null }];
detached.transfer();
resizable.resize(16);
function attempt(action) {
  try {
    return action();
  } catch (error) {
    return error.code ?? error.name;
  }
}
for (const [value, at] of [[1, 2], [1, 3], [1, -1], [1, 0.5], [65536, 0], [-0.5, 0], [NaN, 0], ["7", 0], [1, "1"]]) {
  console.log(attempt(() => write(Buffer.alloc(4), value, at)));
}
for (const view of views) console.log([2, 3, -1, 0.5, 12].map((at) => attempt(() => read(view, at))));
