// Exercises lazy lists: thunks, memoising getters and recursion, merged into the Hamming numbers.
const scale = Number(process.argv[2] ?? 1);

class Lazy<T> {
  readonly head: T;
  #make: (() => Lazy<T>) | null;
  #tail: Lazy<T> | null = null;
  constructor(head: T, make: () => Lazy<T>) {
    this.head = head;
    this.#make = make;
  }
  get tail(): Lazy<T> {
    if (this.#make) [this.#tail, this.#make] = [this.#make(), null];
    return this.#tail!;
  }
  map<U>(change: (value: T) => U): Lazy<U> {
    return new Lazy(change(this.head), () => this.tail.map(change));
  }
  drop(count: number) {
    let list: Lazy<T> = this;
    while (count-- > 0) list = list.tail;
    return list;
  }
}

const merge = (a: Lazy<number>, b: Lazy<number>): Lazy<number> =>
  new Lazy(Math.min(a.head, b.head), () => merge(a.head <= b.head ? a.tail : a, b.head <= a.head ? b.tail : b));

function smooth(factors: number[]) {
  const numbers: Lazy<number> = new Lazy(1, () => factors.map((factor) => numbers.map((n) => n * factor)).reduce(merge));
  return numbers;
}

let checksum = 0;
for (let round = 0; round < 600 * scale; round++) {
  checksum = (checksum + smooth([2, 3, 5, 7 + (round % 2) * 4]).drop(3000 + (round % 50)).head) % 1_000_000_007;
}
console.log(`checksum ${checksum}`);
