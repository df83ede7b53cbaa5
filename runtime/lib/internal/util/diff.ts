// The shortest way to edit one list into another, by Eugene Myers's algorithm.

import { validateString } from "../validate.ts";

/** 1 for an item of the first list alone, -1 for one of the second alone, and 0 for one of both. */
export type Edit = [side: 1 | 0 | -1, item: string];

export function edits(
  first: ArrayLike<string>,
  second: ArrayLike<string>,
  match = (a: string, b: string) => a === b,
): Edit[] {
  /** For each count of edits, how far into `first` that gets on each diagonal, from the lowest in steps of two. */
  const rounds: number[][] = [];
  const skipsSecond = (before: number[], index: number) =>
    index === 0 || (index < before.length && before[index - 1] < before[index]);

  for (let count = 0; ; count++) {
    const [before, reached] = [rounds[count - 1] ?? [0], [] as number[]];
    rounds.push(reached);
    for (let index = 0; index <= count; index++) {
      let x = skipsSecond(before, index) ? before[index] : before[index - 1] + 1;
      let y = x - (2 * index - count);
      while (x < first.length && y < second.length && match(first[x], second[y])) [x, y] = [x + 1, y + 1];
      reached.push(x);
      if (x >= first.length && y >= second.length) return retrace(count, index);
    }
  }

  function retrace(count: number, index: number): Edit[] {
    const path: Edit[] = [];
    for (; count >= 0; count--) {
      const before = rounds[count - 1] ?? [0];
      const isDown = skipsSecond(before, index);
      const start = isDown ? before[index] : before[index - 1] + 1;
      const diagonal = 2 * index - count;
      for (let x = rounds[count][index] - 1; x >= start; x--)
        path.push([0, first[x].length < second[x - diagonal].length ? second[x - diagonal] : first[x]]);
      if (count > 0) path.push(isDown ? [-1, second[start - diagonal - 1]] : [1, first[start - 1]]);
      if (!isDown) index--;
    }
    return path.reverse();
  }
}

export function diff(actual: string | string[], expected: string | string[]): Edit[] {
  if (actual === expected) return [];
  for (const [name, value] of Object.entries({ actual, expected })) {
    if (Array.isArray(value)) value.forEach((item, index) => validateString(item, `${name}[${index}]`));
    else validateString(value, name);
  }
  return edits(actual, expected);
}
