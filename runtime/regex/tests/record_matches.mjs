// Prints seeded random patterns with the matches that Node finds, for `differential.rs`:
//
//     node record_matches.mjs [PATTERNS [SEED]] > matches.tsv

const ATOMS = String.raw`a a b c A é . \n \w \W \d \s \S [ab] [^a] [a-c1] [^] [^\s,] ab abc aaaaaaaab σ \ud83d \ude00`.split(" ");
const UNICODE_ATOMS = String.raw`😀 [😀b] \p{Ll} \P{Lu} \u{10400}`.split(" ");
const ASSERTIONS = ["^", "$", "\\b", "\\B"];
const QUANTIFIERS = ["*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0}", "{1}"];
const LATIN1 = [..."aaabbcAB1 \néÉ"];
const WIDE = [..."Σς😀\u{10428}ſ"];

let state = Number(process.argv[3] ?? 1);
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
const pick = (choices) => choices[below(choices.length)];
const times = (count, make) => Array.from({ length: count }, make);

function pattern(unicode) {
  let groups = 0;
  const alternative = (depth) => times(below(4), () => term(depth)).join("");
  const disjunction = (depth) => times(below(3) ? 1 : pick([2, 2, 3, 5]), () => alternative(depth)).join("|");
  function term(depth) {
    const kind = below(depth ? 15 : 10);
    if (kind === 0) return pick(ASSERTIONS);
    if (kind === 10) return `(${pick(["?=", "?!", "?<=", "?<!"])}${disjunction(depth - 1)})`;
    let atom = pick(kind === 1 && unicode ? UNICODE_ATOMS : ATOMS);
    if (kind === 2 && groups) atom = `\\${1 + below(groups)}`;
    if (kind > 12) groups++;
    if (kind > 10) atom = `(${kind > 12 ? "" : "?:"}${disjunction(depth - 1)})`;
    return below(2) ? atom : atom + pick(kind > 10 ? QUANTIFIERS : [...QUANTIFIERS, "{5,20}"]) + pick(["", "", "?"]);
  }
  return disjunction(2);
}

for (let count = Number(process.argv[2] ?? 800); count > 0; count--) {
  const flags = [..."imsu"].filter(() => below(3) === 0).join("");
  const source = pattern(flags.includes("u"));
  const regex = new RegExp(source, `d${flags}`);
  // Long subjects reach the vector code, but a repeated group could take for ever on them.
  const isSimple = !/\)[*+{]/.test(source) && source.length < 30;
  const piece = (index) => pick(index % 2 && !below(3) ? WIDE : LATIN1).repeat(index > 3 ? pick([1, 1, 2, 17]) : 1);
  const cases = times(isSimple ? 6 : 4, (_, index) => times(below(9), () => piece(index)).join(""))
    .map((subject) => [subject, regex.exec(subject)?.indices])
    // Unlike the specification, V8 also tries a Unicode pattern in the middle of a surrogate pair.
    .filter(([subject, groups]) => !regex.unicode || !groups || subject.slice(groups[0][0]).isWellFormed())
    .map(([subject, groups]) => `${subject.replaceAll("\n", "¶")}=${groups?.map((g) => g ?? "-").join(" ") ?? ""}`);
  console.log([source, flags, ...cases].join("\t"));
}
