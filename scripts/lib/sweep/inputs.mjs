// The inputs of the sweep. Each has `size` items, and is the same under every engine.

const WORDS = ["alpha", "Beta", "gamma", "delta", "Epsilon", "zeta", "eta"];

export const integers = (size) => Array.from({ length: size }, (_, index) => (index * 7919) % 10007);
export const floats = (size) => integers(size).map((integer) => integer / 7);
export const words = (size) => integers(size).map((integer) => WORDS[integer % WORDS.length] + integer);
export const text = (size) => words(size).join(" ");
export const wideText = (size) => words(size).join(" → ");
export const pairs = (size) => words(size).map((word, index) => [word, index]);
export const dictionary = (size) => Object.fromEntries(pairs(size));
export const records = (size) => words(size).map((name, id) => ({ id, name, score: id / 4, tags: ["a", "b"] }));
export const json = (size) => JSON.stringify(records(size));
export const bytes = (size) => Buffer.from(text(size));
export const doubles = (size) => Float64Array.from(floats(size));

/** A row of the sweep: makes an input of the size that is asked for, and gives the work to time. */
export function on(make, work) {
  return (size) => {
    const input = make(size);
    return () => work(input);
  };
}

/** As `on`, for a function that takes one item at a time. */
export const onEach = (make, work) => on(make, (items) => items.map(work));
