// flags: --expose-home-object
// With the flag, every method shows its home object, whether or not it uses `super`.
class Base {
  plain() {}
  static make() {}
  get size() { return 0; }
}
class Derived extends Base {
  plain() { return super.plain(); }
}
const literal = { method() {}, arrow: () => {}, classic: function () {} };
console.log(typeof Symbol.homeObject);
console.log(Base.prototype.plain[Symbol.homeObject] === Base.prototype, Base.make[Symbol.homeObject] === Base);
console.log(Object.getOwnPropertyDescriptor(Base.prototype, "size").get[Symbol.homeObject] === Base.prototype);
console.log(Derived.prototype.plain[Symbol.homeObject] === Derived.prototype, literal.method[Symbol.homeObject] === literal);
console.log(literal.arrow[Symbol.homeObject], literal.classic[Symbol.homeObject], Math.max[Symbol.homeObject]);
