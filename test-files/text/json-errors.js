// Invalid JSON and circular structures are reported in V8's words.
const invalid = [
  "", "{", '{"a"', '{"a":1', '{"a":1,}', "[", "[1,]", "[1 2]", '"a', '"\\x"', '"\\', '"\\u12"', '"\n"', '"\\ሴ"',
  "-", "01", "1.", "1e", "1 2", "tru", "trux", 'tr"', "tr1", "undefined", "[object Object]", "\n\r\n [1 2",
  "x234567890123456789012345", "[1,2,3,4,5,6,7,8,9,10,11,x,12,13,14,15,16]", "[1,2,3,4,5,6,7,8,9,x]",
];
const long = { b: { c: [{ d: { e: {} } }] } };
long.b.c[0].d.e.f = long;
const short = [[]];
short[0][0] = short[0];
const attempts = [
  ...invalid.map((text) => () => JSON.parse(text)),
  ...[long, short, 1n].map((value) => () => JSON.stringify(value)),
  ...["", " 1", "1 ", "{}"].map((text) => () => JSON.rawJSON(text)),
];
for (const attempt of attempts) {
  try {
    attempt();
  } catch (error) {
    console.log(`${error.name}: ${error.message}`);
  }
}
