// Fields are initialised once, wherever `super(...)` is called from.
class Base { base = "base"; }
class Inline extends Base { own = this.base; constructor(own) { super(); this.argument = own; } }
class Twice extends Base { own = 1; constructor(flag) { if (flag) super(); else super(); } }
class Arrow extends Base { own = () => this.base; constructor() { const call = () => super(); call(); } }
class Evaluated extends Base { own = 3; constructor() { eval("super()"); } }
console.log(new Inline(0), new Twice(true), new Arrow().own(), new Evaluated());

const make = () => class {
  #value = 1;
  #twice() { return this.#value * 2; }
  get #hidden() { return this.#twice(); }
  static read(object) { return #value in object ? object.#hidden : "foreign"; }
};
const [First, Second] = [make(), make()];
console.log(First.read(new First()), First.read(new Second()));

try { class Late { [Late.name]() {} } } catch (error) { console.log(error.message); }
