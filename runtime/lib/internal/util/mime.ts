// `MIMEType` and `MIMEParams`, as the WHATWG MIME Sniffing Standard parses and writes them.

import { codedError } from "../errors.ts";

const NOT_IN_TOKEN = /[^\w!#$%&'*+.^`|~-]/;
const NOT_IN_VALUE = /[^\t -~\x80-\xff]/;
/** A name, and a quoted or a bare value. */
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:[^"\\]|\\[^]?)*)"?[^;]*|([^;]*)))?/g;

const trimEnd = (text: string) => text.replace(/[\t\n\r ]+$/, "");

function syntaxError(part: string, source: string, index: number): Error {
  return codedError(
    TypeError,
    "ERR_INVALID_MIME_SYNTAX",
    `The MIME syntax for a ${part} in "${source}" is invalid${index < 0 ? "" : ` at ${index}`}`,
  );
}

function token(text: string, part: string, source = text): string {
  if (text === "" || NOT_IN_TOKEN.test(text)) throw syntaxError(part, source, text.search(NOT_IN_TOKEN));
  return text;
}

export class MIMEParams {
  readonly #values = new Map<string, string>();

  delete(name: string): void {
    this.#values.delete(name);
  }

  get(name: string): string | null {
    return this.#values.get(name) ?? null;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  set(name: string, value: string): void {
    const text = `${value}`;
    token(`${name}`, "parameter name");
    if (NOT_IN_VALUE.test(text)) throw syntaxError("parameter value", text, text.search(NOT_IN_VALUE));
    this.#values.set(`${name}`, text);
  }

  *entries(): Generator<[string, string]> {
    yield* this.#values;
  }

  *keys(): Generator<string> {
    yield* this.#values.keys();
  }

  *values(): Generator<string> {
    yield* this.#values.values();
  }

  [Symbol.iterator](): Generator<[string, string]> {
    return this.entries();
  }

  toString(): string {
    const encode = (value: string) =>
      value === "" || NOT_IN_TOKEN.test(value) ? `"${value.replace(/["\\]/g, "\\$&")}"` : value;
    return Array.from(this.#values, ([name, value]) => `${name}=${encode(value)}`).join(";");
  }

  toJSON(): string {
    return this.toString();
  }
}

export class MIMEType {
  #type: string;
  #subtype: string;
  readonly #params = new MIMEParams();

  constructor(input: string) {
    const source = `${input}`;
    const [, type, subtype, rest] = /^[\t\n\r ]*([^/]*)\/([^;]*)([^]*)$/.exec(trimEnd(source)) ?? ["", ""];
    this.#type = token(type, "type", source).toLowerCase();
    this.#subtype = token(trimEnd(subtype), "subtype", source).toLowerCase();
    for (const [, given, quoted, bare = ""] of rest.matchAll(PARAMETER)) {
      const [name, value] = [given.toLowerCase(), quoted?.replace(/\\([^])/g, "$1") ?? trimEnd(bare)];
      const isValid =
        name !== "" && !NOT_IN_TOKEN.test(name) && !NOT_IN_VALUE.test(value) && (value !== "" || quoted !== undefined);
      if (isValid && !this.#params.has(name)) this.#params.set(name, value);
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(type: string) {
    this.#type = token(`${type}`, "type").toLowerCase();
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(subtype: string) {
    this.#subtype = token(`${subtype}`, "subtype").toLowerCase();
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  get params(): MIMEParams {
    return this.#params;
  }

  toString(): string {
    const params = this.#params.toString();
    return params ? `${this.essence};${params}` : this.essence;
  }

  toJSON(): string {
    return this.toString();
  }
}
