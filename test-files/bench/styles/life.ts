// Exercises a functional style with inferred types: the game of life on nested arrays that are never mutated.
const scale = Number(process.argv[2] ?? 1);
const SIZE = 64;

const range = (length: number) => Array.from({ length }, (_, i) => i);
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const wrap = (index: number) => (index + SIZE) % SIZE;
const OFFSETS = range(9).map((i) => [(i % 3) - 1, Math.floor(i / 3) - 1]).filter(([dx, dy]) => dx !== 0 || dy !== 0);

const neighbours = (grid: boolean[][], x: number, y: number) =>
  OFFSETS.filter(([dx, dy]) => grid[wrap(y + dy)][wrap(x + dx)]).length;
const survives = (alive: boolean, count: number) => count === 3 || (alive && count === 2);
const step = (grid: boolean[][]) => grid.map((row, y) => row.map((alive, x) => survives(alive, neighbours(grid, x, y))));
const population = (grid: boolean[][]) => sum(grid.map((row) => row.filter(Boolean).length));
const start = (salt: number) => range(SIZE).map((y) => range(SIZE).map((x) => (x * x * 7 + y * 13 + x * y * salt) % 11 < 4));

const populations = range(8 * scale).map((salt) => population(range(100).reduce(step, start(salt + 1))));
console.log(`first ${populations.slice(0, 8).join(" ")}`);
console.log(`total ${sum(populations)}`);
