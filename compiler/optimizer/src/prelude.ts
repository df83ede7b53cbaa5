// What optimised bodies run in place of the builtins of the same names, so that a callback can be inlined.
//
// Each call site gets its own copy. The optimizer has checked that `array` is a plain array, that the
// callback is callable, and that the builtin and `Symbol.species` are the original ones. A name that starts
// with `$` is a runtime operation.

type Visitor<R> = (value: unknown, index: number, array?: unknown[]) => R;
type Reducer = (accumulator: unknown, value: unknown, index: number, array: unknown[]) => unknown;
type Comparator = (later: unknown, earlier: unknown) => number;

declare function $call<A extends unknown[], R>(callee: (...args: A) => R, receiver: unknown, ...args: A): R;
declare function $new_sized_array(length: number): unknown[];
declare function $define_element(array: unknown[], index: number, value: unknown): void;
declare function $append(array: unknown[], value: unknown): void;
declare function $new_sort_plan(): number[];
declare function $begin_sort(plan: number[], array: unknown[], inPlace: boolean): unknown[];
declare function $advance_sort(plan: number[], items: unknown[], compare: Comparator): number;
declare function $insert_sorted(items: unknown[], from: number, to: number): void;
declare function $end_sort(plan: number[], items: unknown[], array: unknown[] | undefined): unknown[];
declare function $new_error(kind: number, message: string): Error;

function forEach(array: unknown[], visit: Visitor<void>, receiver: unknown): void {
  const length = array.length;
  for (let i = 0; i < length; i++) if (i in array) $call(visit, receiver, array[i], i, array);
}

function map(array: unknown[], convert: Visitor<unknown>, receiver: unknown): unknown[] {
  const length = array.length;
  const result = $new_sized_array(length);
  for (let i = 0; i < length; i++) if (i in array) $define_element(result, i, $call(convert, receiver, array[i], i, array));
  return result;
}

function filter(array: unknown[], keep: Visitor<unknown>, receiver: unknown): unknown[] {
  const length = array.length;
  const result: unknown[] = [];
  for (let i = 0; i < length; i++) {
    if (!(i in array)) continue;
    const value = array[i];
    if ($call(keep, receiver, value, i, array)) $append(result, value);
  }
  return result;
}

function some(array: unknown[], test: Visitor<unknown>, receiver: unknown): boolean {
  const length = array.length;
  for (let i = 0; i < length; i++) if (i in array && $call(test, receiver, array[i], i, array)) return true;
  return false;
}

function every(array: unknown[], test: Visitor<unknown>, receiver: unknown): boolean {
  const length = array.length;
  for (let i = 0; i < length; i++) if (i in array && !$call(test, receiver, array[i], i, array)) return false;
  return true;
}

function find(array: unknown[], test: Visitor<unknown>, receiver: unknown): unknown {
  const length = array.length;
  for (let i = 0; i < length; i++) {
    const value = array[i];
    if ($call(test, receiver, value, i, array)) return value;
  }
  return undefined;
}

function findIndex(array: unknown[], test: Visitor<unknown>, receiver: unknown): number {
  const length = array.length;
  for (let i = 0; i < length; i++) if ($call(test, receiver, array[i], i, array)) return i;
  return -1;
}

/** `reduce` with an initial value. */
function reduce(array: unknown[], combine: Reducer, accumulator: unknown): unknown {
  const length = array.length;
  for (let i = 0; i < length; i++) if (i in array) accumulator = $call(combine, undefined, accumulator, array[i], i, array);
  return accumulator;
}

/** `reduce` without one. */
function reduceFromFirst(array: unknown[], combine: Reducer): unknown {
  const length = array.length;
  let i = 0;
  while (i < length && !(i in array)) i++;
  if (i === length) throw $new_error(1, "Reduce of empty array with no initial value");
  let accumulator = array[i];
  for (i++; i < length; i++) if (i in array) accumulator = $call(combine, undefined, accumulator, array[i], i, array);
  return accumulator;
}

/** `Array.from` of a literal whose `length` is valid, and which has no iterator. */
function from(items: ArrayLike<unknown>, convert: Visitor<unknown>, receiver: unknown): unknown[] {
  const length = items.length;
  const result = $new_sized_array(length);
  for (let i = 0; i < length; i++) $define_element(result, i, $call(convert, receiver, items[i], i));
  return result;
}

function findLast(array: unknown[], test: Visitor<unknown>, receiver: unknown): unknown {
  for (let i = array.length >>> 0; i > 0; i--) {
    const value = array[i - 1];
    if ($call(test, receiver, value, i - 1, array)) return value;
  }
  return undefined;
}

function findLastIndex(array: unknown[], test: Visitor<unknown>, receiver: unknown): number {
  for (let i = array.length >>> 0; i > 0; i--) if ($call(test, receiver, array[i - 1], i - 1, array)) return i - 1;
  return -1;
}

/** `sort`, or with `inPlace` false `toSorted`. These are the two loops that `runtime/core/src/sort` leaves to its caller. */
function sort(array: unknown[], compare: Comparator, inPlace: boolean): unknown[] {
  const plan = $new_sort_plan();
  const items = $begin_sort(plan, array, inPlace);
  for (;;) {
    const task = $advance_sort(plan, items, compare);
    if (task === 0) return $end_sort(plan, items, inPlace ? array : undefined);
    let earlier = plan[0];
    let later = plan[1];
    let target = plan[2];
    if (task === 1) {
      for (; later < target; later++) {
        const item = items[later];
        let low = earlier;
        for (let high = later; low < high; ) {
          const middle = (low + high) >> 1;
          const goesAfter = +$call(compare, undefined, item, items[middle]) < 0 ? 0 : -1;
          low += (middle + 1 - low) & goesAfter;
          high = middle + ((high - middle) & goesAfter);
        }
        $insert_sorted(items, later, low);
      }
      continue;
    }
    const earlierStop = plan[3];
    const laterStop = plan[4];
    const step = plan[5];
    const patience = plan[6];
    // Masks of all ones or none stand in for branches, which no processor could predict.
    const isDown = step >> 1;
    for (let streak = 0, lastWin = 0; earlier !== earlierStop && later !== laterStop && streak < patience; target += step) {
      const laterWins = (+$call(compare, undefined, items[later], items[earlier]) < 0 ? -1 : 0) ^ isDown;
      items[target] = items[earlier ^ ((earlier ^ later) & laterWins)];
      later += step & laterWins;
      earlier += step & ~laterWins;
      streak = (streak & ~(laterWins ^ lastWin)) + 1;
      lastWin = laterWins;
    }
    plan[0] = earlier;
    plan[1] = later;
    plan[2] = target;
  }
}
