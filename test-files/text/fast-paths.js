// stats: regexp_exec_lookups == 0
// stats: regexp_compilations == 2
// stats default: regexp_interpreted == 0
// stats default: regexp_native >= 1000
// stats baseline: regexp_native == 0
// stats: json_shape_lookups == 2
let total = 0;
for (let i = 0; i < 100; i++) {
  const text = `${i}, ${i + 1}`;
  total += text.replace(/\d+/g, "<$&>").length + text.split(/, /).length + text.match(/\d+/g).length;
  total += text.search(/, /) + [...text.matchAll(/\d+/g)].length + Number(new RegExp(", ").test(text));
}
console.log(total);

const rows = Array.from({ length: 50 }, (_, id) => `{"id":${id},"place":{"x":1.5,"y":"${id}"}}`);
console.log(JSON.parse(`[${rows}]`)[49]);
