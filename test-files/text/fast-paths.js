// stats: regexp_exec_lookups == 0
// stats: regexp_compilations == 2
// stats default: regexp_interpreted == 0
// stats default: regexp_native >= 1000
// stats baseline: regexp_native == 0
// stats: json_shape_lookups == 1
let total = 0;
for (let i = 0; i < 100; i++) {
  const text = `${i}, ${i + 1}`;
  total += text.replace(/\d+/g, "<$&>").length + text.split(/, /).length + text.match(/\d+/g).length;
  total += text.search(/, /) + [...text.matchAll(/\d+/g)].length + Number(new RegExp(", ").test(text));
}
console.log(total);

// Objects of one kind only: the seed of a run can make two kinds share their place in the table of models.
const rows = Array.from({ length: 50 }, (_, id) => `{"id":${id},"place":[1.5,"${id}"]}`);
console.log(JSON.parse(`[${rows}]`)[49]);
