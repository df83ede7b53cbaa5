// The part of `node:vm` that runs code in the program's own context. There are no other contexts.

import { unimplemented } from "ingot:library";
import { invalidArgType } from "./internal/errors.ts";
import { validateString } from "./internal/validate.ts";

const evaluate = eval;

class Script {
  #code: string;

  constructor(code: string) {
    this.#code = `${code}`;
    // A syntax error comes from the constructor. A function's body allows all that a script does, but for `#!`.
    new Function(this.#code.replace(/^#!.*/, ""));
  }

  runInThisContext(): unknown {
    return evaluate(this.#code);
  }
}

for (const name of ["runInContext", "runInNewContext", "createCachedData"]) {
  const value = unimplemented(`node:vm.Script.prototype.${name}`);
  Object.defineProperty(Script.prototype, name, { value, writable: true, configurable: true });
}

export default {
  Script,
  createScript: (code: string) => new Script(code),
  runInThisContext: (code: string): unknown => evaluate(`${code}`),
  isContext(object: unknown): boolean {
    if (typeof object !== "object" || object === null) throw invalidArgType("object", "Object", object);
    return false;
  },
  compileFunction(code: string, parameters: string[] = []): Function {
    validateString(code, "code");
    return Object.defineProperty(new Function(...parameters, code), "name", { value: "" });
  },
};
