// stats default: property_misses <= 1500
// A symbol in a constant has a cache as a name has, and other constants that are used as keys still work.
const state = Symbol("state");
const [name, position] = JSON.parse('["name", 1]');
const read = (object) => `${object[state]} ${object[name]} ${object[position]}`;
function write(object, value) {
  "use strict";
  object[state] = object[name] = object[position] = value;
  return object;
}
let last;
for (let index = 0; index < 20_000; index++) last = read(write({}, index));
console.log(last);

const inherited = { set [state](value) { console.log("set", value); }, get [state]() { return "got"; } };
const traps = { get: (_, key) => typeof key, set: (_, key) => (console.log("trap", key), true) };
for (const object of [Object.create(inherited), new Proxy({}, traps), [], () => {}, Object.freeze({}), "text", null]) {
  try {
    write(object, "v");
  } catch (error) {
    console.log(error.name);
  }
  if (object !== null) console.log(read(object));
}
