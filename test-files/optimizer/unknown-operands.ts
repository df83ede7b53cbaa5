// Sums of values that flow knows nothing about are numbers or strings, whichever they turn out to be.
// stats default: guard_exits == 0
const rows = JSON.parse('[[1, 2, 3], [0.5, -0.5, 0], ["1", 2, 3], [1, 2, "3"], [null, true, 4], [[], {}, 1], [-0.0, -0.0, -0.0]]');
for (const [a, b, c] of rows) console.log(a + b + c, (a + b) * c, a + b > c);
