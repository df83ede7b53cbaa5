// The keys that a shape keeps stay right when objects change while they are listed or copied.
const make = () => JSON.parse('{"a":1,"b":2.5,"c":3}');
const list = (o, visit = () => {}) => { const keys = []; for (const key in o) { keys.push(key); visit(o); } return keys.join(); };
Object.keys(make()).reverse();
console.log(Object.keys(make()), list(make()), list(make(), (o) => delete o.c), list(make(), (o) => (o.d = 1)));
const source = make();
console.log(Object.assign({ set a(_) { delete source.b; source.c = "changed"; } }, source));
const copy = { ...make() };
copy.b = "text";
console.log(copy, { ...make(), ...{ [Symbol.iterator]: 1, 0: 0 } }, "b" in copy, Object.hasOwn(copy, "toString"), "late" in copy);
Object.prototype.late = 1;
console.log(list(make()), "late" in copy, Object.hasOwn(copy, "late"));
delete Object.prototype.late;
console.log(list(make()), "late" in copy);
