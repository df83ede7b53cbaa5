// The methods give the same results whether or not they may skip `exec`.
// stats: regexp_exec_lookups >= 100
function run(make) {
  const text = "2024-02 é 1999-12 😀";
  return JSON.stringify([
    text.replace(make(/(?<year>\d{4})-(\d\d)/g), "$2/$<year>$<none>[$&|$$|$3|$01|$10]"),
    text.replace(make(/(?<year>\d{4})(x)?/g), (...values) => JSON.stringify(values)),
    text.replace(make(/é/), "$`$'"),
    text.replaceAll(make(/(?:)/gu), "."),
    text.split(make(/(-)|\s/), 5),
    text.split(make(/(?:)/u)).length,
    text.match(make(/\d+/g)),
    text.match(make(/\d/gy)),
    text.search(make(/\p{Emoji_Presentation}/v)),
    [...text.matchAll(make(/(?<n>\d)-/dg))].map((match) => [match.index, match.groups, match.indices]),
    [RegExp.$1, RegExp.lastMatch, RegExp.leftContext],
  ]);
}
const direct = run((regexp) => regexp);
console.log(direct);
console.log(run((regexp) => new (class extends RegExp {})(regexp)) === direct);

let calls = 0;
const exec = RegExp.prototype.exec;
RegExp.prototype.exec = function (text) {
  calls++;
  return exec.call(this, text);
};
console.log(run((regexp) => regexp) === direct, calls);
console.log(/(?<a>.)/.exec("x"), new RegExp("a/[/]\n", "yg"), RegExp.escape("a.b c-"));
