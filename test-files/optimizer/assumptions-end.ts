// Whatever optimised code assumes of prototypes can be changed while it runs.
export {};
class Animal { legs = 4; sound() { return "..."; } get pairs() { return this.legs / 2; } }
class Dog extends Animal { sound() { return super.sound() + "woof"; } }
class Robot { sound() { return "beep"; } }
const plain = { a: 1 }, list = [1, 2, 3];
function probe(i: number) {
  const dog = new Dog();
  return [dog.sound(), dog.pairs, dog instanceof Animal, (plain as any).b, "b" in plain, list[5] ?? "none", list[-1] ?? "none", [...list].length, list.map((n) => n * i)];
}
const changes = [
  () => {},
  () => { Animal.prototype.sound = () => "new"; },
  () => Object.defineProperty(Animal.prototype, "pairs", { get: () => "many" }),
  () => { (Object.prototype as any).b = "inherited"; },
  () => { (Array.prototype as any)[5] = "five"; },
  () => { (Array.prototype as any)[-1] = "minus"; },
  () => Object.setPrototypeOf(Dog.prototype, Robot.prototype),
  () => Object.setPrototypeOf(Dog, Robot),
  () => { Array.prototype.map = () => ["mine"] as any; },
];
const seen: string[] = [];
for (let i = 0; i < changes.length; i++) { changes[i](); probe(i); seen.push(JSON.stringify(probe(i))); }
console.log(seen.join("\n"));
