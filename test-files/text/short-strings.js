// Strings of every length around a block of sixteen units, in each width and form, against plain loops.
let state = 1;
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
const ALPHABETS = ["ab", 'aB, "\\\n', "abÉÿ", "ab,šĬ€"];
const codes = (text) => Array.from({ length: text.length }, (_, index) => text.charCodeAt(index));
const plain = (...texts) => String.fromCharCode(...texts.flatMap(codes));

function make(length) {
  const alphabet = ALPHABETS[below(4)];
  const text = plain(...Array.from({ length }, () => alphabet[below(alphabet.length)]));
  const cut = below(length + 1);
  return [text, text.slice(0, cut) + text.slice(cut), `→${text}`.slice(1)][below(3)];
}

const occursAt = (text, needle, at) => codes(needle).every((code, index) => text.charCodeAt(at + index) === code);
function search(text, needle) {
  for (let at = 0; at + needle.length <= text.length; at++) if (occursAt(text, needle, at)) return at;
  return -1;
}

let checks = 0;
function same(what, actual, expected) {
  checks++;
  if (String(codes(String(actual))) !== String(codes(String(expected)))) console.log(what, actual, expected);
}

let digest = 0;
for (let round = 0; round < 360; round++) {
  const [text, other, needle] = [make(round % 40), make(below(20)), make(1 + below(3))];
  const number = below(10 ** below(10)) * (round % 7 ? 1 : -1);
  same("+", text + other, plain(text, other));
  same("template", `${other}${number}${text}`, plain(other, number.toFixed(), text));
  same("join", [text, "", other].join(needle), plain(text, needle, needle, other));
  same("split", text.split(needle).join(needle), text);
  same("indexOf", text.indexOf(needle), search(text, needle));
  same("startsWith", [text.startsWith("a"), text.startsWith("ab,")], [occursAt(text, "a", 0), occursAt(text, "ab,", 0)]);
  same("endsWith", text.endsWith("ab"), occursAt(text, "ab", text.length - 2));
  same("padStart", other.padStart(other.length + (round % 20), "."), plain(...Array(round % 20).fill("."), other));
  same("toUpperCase", text.toUpperCase(), plain(...[...text].map((letter) => letter.toUpperCase())));
  same("JSON", Object.entries(JSON.parse(JSON.stringify({ [text]: other }))), [text, other]);
  const order = [text < text + other, text + "a" < text + needle, text === plain(text), text.localeCompare(other)];
  for (const code of codes(JSON.stringify([text, order, number / 1000]))) digest = (Math.imul(digest, 31) + code) | 0;
}
console.log(checks, digest);
