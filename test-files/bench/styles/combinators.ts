// Exercises closures that return closures: parser combinators with tuple results, over arithmetic expressions.
const scale = Number(process.argv[2] ?? 1);

type Parser<T> = (text: string, at: number) => [T, number] | null;

const satisfy = (test: (code: number) => boolean): Parser<number> => (text, at) =>
  at < text.length && test(text.charCodeAt(at)) ? [text.charCodeAt(at), at + 1] : null;
const symbol = (char: string) => satisfy((code) => code === char.charCodeAt(0));
const map = <A, B>(parser: Parser<A>, change: (value: A) => B): Parser<B> => (text, at) => {
  const result = parser(text, at);
  return result && [change(result[0]), result[1]];
};
const pair = <A, B>(first: Parser<A>, second: Parser<B>): Parser<[A, B]> => (text, at) => {
  const left = first(text, at);
  if (!left) return null;
  const right = second(text, left[1]);
  return right && [[left[0], right[0]], right[1]];
};
const either = <T>(...options: Parser<T>[]): Parser<T> => (text, at) => {
  for (const option of options) {
    const result = option(text, at);
    if (result) return result;
  }
  return null;
};
const many = <T>(parser: Parser<T>): Parser<T[]> => (text, at) => {
  const values: T[] = [];
  for (let result = parser(text, at); result; result = parser(text, at)) {
    values.push(result[0]);
    at = result[1];
  }
  return [values, at];
};
const chain = (operand: Parser<number>, operator: Parser<number>, apply: (a: number, op: number, b: number) => number) =>
  map(pair(operand, many(pair(operator, operand))), ([first, rest]) => rest.reduce((a, [op, b]) => apply(a, op, b), first));

const digit = map(satisfy((code) => code >= 48 && code <= 57), (code) => code - 48);
const integer = map(pair(digit, many(digit)), ([first, rest]) => rest.reduce((a, b) => a * 10 + b, first));
const group = map(pair(symbol("("), pair((text, at) => sum(text, at), symbol(")"))), ([, [value]]) => value);
const product = chain(either(integer, group), symbol("*"), (a, _, b) => (a * b) % 10007);
const sum: Parser<number> = chain(product, either(symbol("+"), symbol("-")), (a, op, b) =>
  (op === 43 ? a + b : a + 10007 - b) % 10007);

let seed = 5;
const random = (bound: number) => (seed = (seed * 48271) % 2147483647) % bound;
const expression = (depth: number): string =>
  depth === 0 || random(5) === 0 ? String(random(1000)) : `(${expression(depth - 1)}${"+-*"[random(3)]}${expression(depth - 1)})`;

const inputs = Array.from({ length: 200 }, () => expression(7));
let checksum = 0;
for (let round = 0; round < 40 * scale; round++) {
  for (const input of inputs) {
    const [value, end] = sum(input, 0)!;
    checksum = (checksum * 31 + value + end) % 1000003;
  }
}
console.log(`checksum ${checksum}`);
