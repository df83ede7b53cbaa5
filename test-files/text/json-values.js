// Serializing notices what getters and toJSON do to an object on the way, and parsing has no depth limit.
const changing = { a: { toJSON: () => (delete changing.b, (changing.c = "new"), (changing.d = 4), 1) }, b: 2, c: 3 };
console.log(JSON.stringify(changing));
const shrinking = [{ toJSON: () => ((shrinking.length = 1), "first") }, 2, 3];
console.log(JSON.stringify(shrinking));
console.log(JSON.stringify({ b: [], 2: {}, 1: [undefined, , NaN], 'q"': new Number(1), [Symbol()]: 1 }, null, "→"));
console.log(JSON.stringify(["\ud83d", "😀", "\x01\b\\é", -0, 1e21, JSON.rawJSON("1e1000")]));
console.log(JSON.stringify({ a: 1, b: { a: 2, c: 3 }, get c() { return 4; } }, ["c", "b"]));
Object.prototype.toJSON = () => "patched";
console.log(JSON.stringify([{}]));
delete Object.prototype.toJSON;

console.log(JSON.parse('{"a":1,"__proto__":2,"a":3,"1":[0.1,-0,1e2,12345678901234567890,"\\u20ac\\n"]}'));
JSON.parse('{"big":[9007199254740993,"\\n"]}', (key, value, context) => (console.log(key, context), value));
console.log(JSON.parse("[".repeat(100000) + "]".repeat(100000)).length);
