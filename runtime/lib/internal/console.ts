// The class `Console`.

import { callFor, methods, type State } from "ingot:console";
import { codedError } from "./errors.ts";

interface Output {
  isTTY?: boolean;
  write(text: string): unknown;
}

interface Options {
  stdout?: Output;
  stderr?: Output;
  colorMode?: boolean | "auto";
  inspectOptions?: object;
}

function writable(stream: Output | undefined, name: string): Output {
  if (typeof stream?.write === "function") return stream;
  throw codedError(TypeError, "ERR_CONSOLE_WRITABLE_STREAM", `Console expects a writable stream instance for ${name}`);
}

const kState = Symbol("state");

export function Console(this: object | undefined, first?: Output | Options, second?: Output): object {
  const self = (this instanceof Console ? this : Object.create(Console.prototype)) as Record<string, Function>;
  const options: Options = first && !("write" in first) ? first : { stdout: first, stderr: second };
  const stdout = writable(options.stdout, "stdout");
  const stderr = writable(options.stderr ?? stdout, "stderr");
  const { colorMode = "auto", inspectOptions } = options;
  const stream = (descriptor: number) => (descriptor === 1 ? stdout : stderr);
  const state: State = {
    indent: 0,
    counts: Object.create(null),
    timers: Object.create(null),
    inspectOptions: (to) => ({ colors: colorMode === "auto" ? stream(to).isTTY === true : colorMode, ...inspectOptions }),
    write: (to, text) => void stream(to).write(text),
  };
  Object.defineProperty(self, kState, { value: state });
  for (const name of Object.keys(methods)) self[name] = self[name].bind(self);
  return self;
}

for (const [name, method] of Object.entries(methods)) {
  Console.prototype[name] = function (this: { [kState]: State }, ...args: unknown[]) {
    callFor(this[kState], method, ...args);
  };
}
