export enum Kind {
  Circle,
  Square,
}

export type Shape = { kind: Kind.Circle; radius: number } | { kind: Kind.Square; side: number };

export class Registry<T extends Shape> {
  readonly #items = new Map<string, T>();

  async add(name: string, item: Promise<T>) {
    this.#items.set(name, await item);
    return [...this.#items.keys()];
  }
}
