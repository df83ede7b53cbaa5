// Exercises getters and setters: a tree of boxes whose sizes are computed on demand and cached.
const scale = Number(process.argv[2] ?? 1);

abstract class Box {
  parent?: Stack;
  abstract get width(): number;
  abstract get height(): number;
  get area() {
    return this.width * this.height;
  }
  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }
}

class Label extends Box {
  #letters = 1;
  get letters() {
    return this.#letters;
  }
  set letters(count) {
    this.#letters = count;
    this.parent?.invalidate();
  }
  get width() {
    return Math.min(this.letters, 40) * 7.5;
  }
  get height() {
    return Math.ceil(this.letters / 40) * 16;
  }
}

class Stack extends Box {
  #size: { width: number; height: number } | undefined;
  readonly children: Box[];
  readonly vertical: boolean;
  constructor(children: Box[], vertical: boolean) {
    super();
    this.children = children;
    this.vertical = vertical;
    children.forEach((child) => (child.parent = this));
  }
  invalidate() {
    this.#size = undefined;
    this.parent?.invalidate();
  }
  get size() {
    return (this.#size ??= this.children.reduce(
      ({ width, height }, child) =>
        this.vertical
          ? { width: Math.max(width, child.width), height: height + child.height }
          : { width: width + child.width, height: Math.max(height, child.height) },
      { width: 0, height: 0 },
    ));
  }
  get width() {
    return this.size.width + 4;
  }
  get height() {
    return this.size.height + 4;
  }
}

let seed = 11;
const random = (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;
const labels: Label[] = [];
function build(depth: number): Box {
  if (depth > 0) return new Stack(Array.from({ length: 2 + random(5) }, () => build(depth - 1)), depth % 2 === 0);
  labels.push(new Label());
  return labels[labels.length - 1];
}

const page = build(6);
let total = 0;
for (let edit = 0; edit < 900_000 * scale; edit++) {
  const label = labels[random(labels.length)];
  label.letters = 1 + random(200);
  total = (total + page.area + label.depth) % 1e9;
}
console.log(`labels ${labels.length} total ${total}`);
