// Before ES2022, a field is assigned after the parameter properties, and one without a value does not exist.
export {};
class Base { set watched(value: number) { console.log("setter", value); } }
class Derived extends Base {
  absent?: string;
  watched = 1;
  copy = this.given;
  static total = 2;
  constructor(public given: number) { super(); }
}
class Implicit extends Derived { more = this.copy + Derived.total; }
console.log(new Implicit(5));
