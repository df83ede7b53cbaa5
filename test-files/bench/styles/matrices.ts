// Exercises nested arrays in a functional style: a small neural network with `map`, `reduce` and `zip`.
const scale = Number(process.argv[2] ?? 1);

let seed = 7;
const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647 - 0.5;
const zip = <A, B>(a: A[], b: B[]) => a.map((item, i): [A, B] => [item, b[i]]);
const dot = (a: number[], b: number[]) => a.reduce((total, x, i) => total + x * b[i], 0);
const transpose = (rows: number[][]) => rows[0].map((_, i) => rows.map((row) => row[i]));
const matrix = (rows: number, columns: number) => Array.from({ length: rows }, () => Array.from({ length: columns }, random));
const squash = (x: number) => x / (1 + Math.abs(x));
const forward = (weights: number[][], input: number[]) => weights.map((row) => squash(dot(row, input)));
const nudge = (weights: number[][], errors: number[], input: number[]) =>
  zip(weights, errors).map(([row, error]) => row.map((weight, i) => weight - 0.02 * error * input[i]));

const samples = matrix(64, 12).map((input) => ({ input, target: [input[0] * input[1], input[2] - input[3], input[4] / 2] }));
let network = { hidden: matrix(24, 12), output: matrix(3, 24) };
let loss = 0;
for (let epoch = 0; epoch < 2000 * scale; epoch++) {
  loss = 0;
  for (const { input, target } of samples) {
    const middle = forward(network.hidden, input);
    const errors = zip(forward(network.output, middle), target).map(([got, wanted]) => got - wanted);
    const blame = transpose(network.output).map((column) => dot(column, errors));
    network = { hidden: nudge(network.hidden, blame, input), output: nudge(network.output, errors, middle) };
    loss += dot(errors, errors);
  }
}
console.log(`loss ${loss.toFixed(9)}`);
