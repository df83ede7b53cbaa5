// The methods of a prototype that replaces the original one are found without an exit.
// stats default: guard_exits == 0
function Counter() {
  this.count = 0;
}
Counter.prototype = {
  add(step) {
    return (this.count += step);
  },
};
let total = 0;
for (let i = 0; i < 100; i++) total += new Counter().add(i);
console.log(total);
