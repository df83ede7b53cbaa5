// Exercises tuples: convex hulls of point clouds, with destructuring, sorting and small helpers.
const scale = Number(process.argv[2] ?? 1);

type Point = readonly [number, number];

let seed = 3;
const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
const minus = ([ax, ay]: Point, [bx, by]: Point): Point => [ax - bx, ay - by];
const cross = ([ax, ay]: Point, [bx, by]: Point) => ax * by - ay * bx;
const rotate = ([x, y]: Point, [cos, sin]: Point): Point => [x * cos - y * sin, x * sin + y * cos];

function halfHull(points: Point[]) {
  const hull: Point[] = [];
  for (const point of points) {
    while (hull.length >= 2 && cross(minus(hull.at(-1)!, hull.at(-2)!), minus(point, hull.at(-1)!)) <= 0) hull.pop();
    hull.push(point);
  }
  return hull.slice(0, -1);
}

function convexHull(points: Point[]) {
  const sorted = [...points].sort(([ax, ay], [bx, by]) => ax - bx || ay - by);
  return [...halfHull(sorted), ...halfHull(sorted.reverse())];
}

function bounds(points: Point[]) {
  return points.reduce<[Point, Point]>(
    ([[left, top], [right, bottom]], [x, y]) => [[Math.min(left, x), Math.min(top, y)], [Math.max(right, x), Math.max(bottom, y)]],
    [[Infinity, Infinity], [-Infinity, -Infinity]],
  );
}

let corners = 0;
let slack = 0;
for (let round = 0; round < 2500 * scale; round++) {
  const hull = convexHull(Array.from({ length: 300 }, (): Point => [random() * 100, random() * 60]));
  const area = hull.reduce((total, point, i) => total + cross(point, hull[(i + 1) % hull.length]), 0) / 2;
  const boxes = hull.map((point, i) => {
    const [dx, dy] = minus(hull[(i + 1) % hull.length], point);
    const length = Math.sqrt(dx * dx + dy * dy);
    const [low, high] = bounds(hull.map((corner) => rotate(corner, [dx / length, -dy / length])));
    const [width, height] = minus(high, low);
    return width * height;
  });
  corners += hull.length;
  slack += Math.min(...boxes) / area;
}
console.log(`corners ${corners} slack ${slack.toFixed(4)}`);
