// Hashes and generators that overflow 32 or 53 bits give exact results without leaving the optimised body.
// stats default: guard_exits == 0
export {};
let seed = 1, wide = 7;
function next() { return (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0); }
function lossy() { return (wide = (wide * 1103515245 + 12345) % 2147483648); }
function djb(text: string) { let h = 5381; for (let i = 0; i < text.length; i++) h = h * 33 + text.charCodeAt(i); return h; }
function captured(state: number) { return () => (state = (state * 1664525 + 1013904223) % 4294967296); }
const stream = captured(9), totals = { sum: 0, last: 0 };
for (let i = 0; i < 2000; i++) { totals.sum += next(); totals.last = (lossy() ^ stream() ^ djb("some longer text " + i)) | 0; }
console.log(totals, seed, wide);
