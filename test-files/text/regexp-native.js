// stats default: regexp_interpreted == 1
// stats default: regexp_native >= 20
const show = (match) => console.log(match && [match.index, ...match]);

// Constants, and copies with flags that do not change what matches, share the code of a literal.
const word = /(\w+)-(?:x|y|z|xy)\b/;
show(new RegExp("[^\\s,]+;", "i").exec("a, longer_than_a_block_of_text;"));
show(new RegExp(word, "y").exec("ab-xy"));
show(new RegExp(word.source, "g").exec("→ ab-xy"));
show(new RegExp(`${word.source}!`).exec("ab-z!"));
show(new RegExp(word.source.slice(0, 6)).exec("ab-z!"));

// The stack grows, in each width.
for (const unit of ["a", "→"]) {
  const match = /^(?:(.)|b)*?(?:(.)c|.)*$/.exec(unit.repeat(100_000) + "bc");
  console.log(match[0].length, match[1], match[2]);
}

show(/(?<a>x)\k<a>|(?<a>y)\k<a>/i.exec("-yY"));
show(/(?<=\1(\d+))px/.exec("1212px"));
show(/\p{Lu}\p{Ll}+(?!\P{L})/u.exec("x Ωμέγα𐐨"));
show(/^.{2,3}?$/su.exec("😀\n😀"));
show(/(?:(?!b|c)(?=\w).)+(?<=(?!x)a)/.exec("b-xaxc"));
show(/(?:(a)|(b))+/.exec("ab"));
show(/^(?:break|case|catch|class|const)$/m.exec("cases\nclass\n"));
show(/[\p{L}--[a-z]]+/v.exec("abÇDe"));

// The groups of the latest match are found again when they are asked for.
/(\d+)-(\d+)/.test("from 10-20 on");
/never/.test("this fails");
console.log(RegExp.$1, RegExp.$2, RegExp.leftContext, RegExp.lastMatch, RegExp.input);
"a1b22".replace(/(\d+)/g, "<$1>");
console.log(RegExp.$1, RegExp.leftContext);
console.log("a, b;c".split(/([,;]) ?/, 4), "abc".split(/(?:)/), "path?query".replace(/\?.*/, ""));
