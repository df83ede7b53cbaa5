// Waiters are woken in order, by position, or by their timeout.
const cells = new Int32Array(new SharedArrayBuffer(8));
console.log(Atomics.waitAsync(cells, 0, 1), Atomics.waitAsync(cells, 0, 0, 0), Atomics.wait(cells, 0, 0, 1));
for (const [name, index, timeout] of [["first", 0], ["elsewhere", 1], ["second", 0, 5]]) {
  Atomics.waitAsync(cells, index, 0, timeout).value.then((reason) => console.log(name, reason));
}
console.log(Atomics.notify(cells, 0, 1));
setTimeout(() => console.log(Atomics.notify(cells, 0)), 100);
