// A numeric job: the steady temperature of a square plate whose top edge is at 100° and whose other edges are at 0°.
// It solves Laplace's equation by successive over-relaxation. By symmetry, the centre must come out at 25°.

const TOLERANCE = 1e-9;

class Plate {
  readonly size: number;
  readonly cells: Float64Array;

  constructor(size: number) {
    this.size = size;
    this.cells = new Float64Array(size * size).fill(100, 0, size);
  }

  /** Moves each inner cell towards the mean of its neighbours, and past it. Returns the largest correction. */
  sweep(factor: number): number {
    const { size, cells } = this;
    let largest = 0;
    for (let row = 1; row < size - 1; row++) {
      for (let at = row * size + 1; at < (row + 1) * size - 1; at++) {
        const correction = (cells[at - 1] + cells[at + 1] + cells[at - size] + cells[at + size]) / 4 - cells[at];
        cells[at] += factor * correction;
        largest = Math.max(largest, Math.abs(correction));
      }
    }
    return largest;
  }

  /** Returns the number of sweeps that it took. */
  settle(): number {
    const factor = 2 / (1 + Math.PI / this.size);
    let sweeps = 1;
    while (this.sweep(factor) > TOLERANCE) sweeps++;
    return sweeps;
  }
}

const size = Number(process.argv[2] ?? 401);
if (size < 5 || size % 2 !== 1) {
  console.error("usage: heat [SIZE], where SIZE is an odd number of cells, at least 5");
  process.exit(2);
}

const plate = new Plate(size);
console.log(`${size} x ${size} cells settled in ${plate.settle()} sweeps. Down the middle:`);
for (const fraction of [0, 0.25, 0.5, 0.75, 1]) {
  const row = Math.round(fraction * (size - 1));
  console.log(`row ${String(row).padStart(4)} ${plate.cells[row * size + (size - 1) / 2].toFixed(4).padStart(9)}°`);
}
