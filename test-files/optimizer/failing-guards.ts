// stats default: guard_exits == 0
// stats guards: guard_exits >= 100
// No guard here fails by itself, so each exit of the last mode is forced, with objects and callers to rebuild.
class Vector {
  x: number;
  y: number;
  constructor(x: number, y: number) {
    this.x = x;
    this.y = y;
  }
  plus(other: Vector): Vector {
    return new Vector(this.x + other.x, this.y + other.y);
  }
}

function depth(n: number): number {
  return n === 0 ? 0 : depth(n - 1) + 1;
}

function walk(steps: Vector[]): number {
  let place = new Vector(0, 0);
  let calls = 0;
  const counted = (step: Vector) => ((calls += depth(step.x & 3)), step);
  for (let i = 0; i < 2000; i++) place = place.plus(counted(steps[i % steps.length]));
  return place.x * 3 + place.y + calls;
}

console.log(walk([new Vector(1, 2), new Vector(3, -4), new Vector(6, 5)]));
