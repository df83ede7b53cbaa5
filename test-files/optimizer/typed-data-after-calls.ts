// A loop with a call-free copy, whose calling paths meet again before they read a typed array.
export {};
let shared = new Uint16Array(4);
let start: number = 1000;
function main(p: number) {
  const view = !2 ? shared : new Uint8Array(3);
  let last = () => 1000;
  const f = (x: number) => {
    if (view.length != last() && shared.buffer.resizable) shared.buffer.resize(32);
    return view[2];
  };
  let v: number = start;
  let w: number = p;
  for (let i = 3; i >= -1; i--) {
    view[(p >> 3) & 3] = f(-v);
    w = f(p) << -1.5;
  }
  console.log(view.join(), last(), v, w);
  return shared[v];
}
console.log(main(5), main(-2), shared.join());
