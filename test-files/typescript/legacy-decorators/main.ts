// Legacy decorators, with the metadata of their types.
export {};
(Reflect as any).metadata = (key: string, value: any) => (_: any, member?: string) =>
  console.log(key, member, [value].flat().map((type) => type?.name));
const note = (label: string) => (_: any, member?: string, extra?: any) => console.log(label, member, typeof extra);
const doubled = (_: any, __: string, descriptor: PropertyDescriptor) => {
  const original = descriptor.value;
  descriptor.value = function (n: number) { return 2 * original.call(this, n); };
};
const tagged = (target: any): any => class extends target { tag = "tagged"; };
class Dependency {}
@tagged
class Service {
  @note("field") name: string = "service";
  static create() { return new Service(new Dependency()); }
  constructor(@note("parameter") private dependency: Dependency) {}
  @doubled scale(n: number): number { return n; }
}
const service = Service.create();
console.log(service.scale(4), Object.keys(service));
