// What optimised bodies run in place of the builtins of the same names, so that a callback can be inlined.
//
// Each call site gets its own copy. The optimizer has checked that `array` is a plain array, that the
// callback is callable, and that the builtin and `Symbol.species` are the original ones. A name that starts
// with `$` is a runtime operation.

type Visitor<R> = (value: unknown, index: number, array?: unknown[]) => R;
type Reducer = (accumulator: unknown, value: unknown, index: number, array: unknown[]) => unknown;

declare function $call<A extends unknown[], R>(callee: (...args: A) => R, receiver: unknown, ...args: A): R;
declare function $new_sized_array(length: number): unknown[];
declare function $define_element(array: unknown[], index: number, value: unknown): void;
declare function $append(array: unknown[], value: unknown): void;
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
