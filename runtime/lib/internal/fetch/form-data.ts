// `FormData`, and its form as `multipart/form-data`.

import { Buffer } from "ingot:buffer";
import { inspect, type InspectOptions } from "ingot:inspect";
import { Blob, blobBytes, File } from "../blob.ts";
import { refuseCloning } from "../cloning.ts";
import { exposeInterface } from "../objects.ts";
import { PairIterator, requireArguments } from "./headers.ts";

type Entry = [name: string, value: string | File];

function toEntry(method: string, args: unknown[]): Entry {
  requireArguments(args.length, 2, `FormData.${method}`);
  const [name, value, filename] = args;
  const key = `${name}`.toWellFormed();
  if (!(value instanceof Blob)) {
    if (args.length > 2)
      throw new TypeError(`Failed to execute '${method}' on 'FormData': parameter 2 is not of type 'Blob'`);
    return [key, `${value}`.toWellFormed()];
  }
  if (value instanceof File && filename === undefined) return [key, value];
  return [
    key,
    new File([value], `${filename ?? "blob"}`, { type: value.type, lastModified: (value as File).lastModified }),
  ];
}

export class FormData {
  #entries: Entry[] = [];

  constructor(form: undefined = undefined) {
    if (form !== undefined)
      throw new TypeError("FormData constructor: Argument 1 could not be converted to: undefined.");
  }

  append(...args: unknown[]): void {
    this.#entries.push(toEntry("append", args));
  }

  delete(name: unknown): void {
    this.#entries = this.#entries.filter((entry) => entry[0] !== `${name}`);
  }

  get(name: unknown): string | File | null {
    return this.#entries.find((entry) => entry[0] === `${name}`)?.[1] ?? null;
  }

  getAll(name: unknown): (string | File)[] {
    return this.#entries.filter((entry) => entry[0] === `${name}`).map((entry) => entry[1]);
  }

  has(name: unknown): boolean {
    return this.#entries.some((entry) => entry[0] === `${name}`);
  }

  set(...args: unknown[]): void {
    const entry = toEntry("set", args);
    const at = this.#entries.findIndex(([name]) => name === entry[0]);
    this.delete(entry[0]);
    this.#entries.splice(at < 0 ? Infinity : at, 0, entry);
  }

  keys(): PairIterator<string> {
    return new PairIterator(() => this.#entries, 0);
  }

  values(): PairIterator<string | File> {
    return new PairIterator(() => this.#entries, 1);
  }

  entries(): PairIterator<Entry> {
    return new PairIterator(() => this.#entries, 2);
  }

  forEach(callback: (value: string | File, name: string, form: this) => void, thisArg: unknown = globalThis): void {
    for (const [name, value] of this.entries()) callback.call(thisArg, value, name, this);
  }

  [inspect.custom](_depth: number, options: InspectOptions): string {
    const grouped = this.#entries.map(([name]) => [
      name,
      this.getAll(name).length > 1 ? this.getAll(name) : this.get(name),
    ]);
    return `FormData ${inspect(Object.fromEntries(grouped), options)}`;
  }
}
exposeInterface(FormData);
refuseCloning(FormData);
Object.defineProperty(FormData.prototype, Symbol.iterator, {
  value: FormData.prototype.entries,
  writable: true,
  configurable: true,
});

const withCrlf = (text: string) => text.replace(/\r\n?|\n/g, "\r\n");
const quoted = (text: string) => `"${text.replace(/[\r\n"]/g, encodeURIComponent)}"`;

/** The bytes, and their media type. */
export function encodeMultipart(form: FormData): [Buffer, string] {
  const boundary = `----formdata-ingot-${[0, 1].map(() => Math.random().toString(36).slice(2).padEnd(11, "0")).join("")}`;
  const parts: Buffer[] = [];
  for (const [name, value] of form.entries()) {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrlf(name))}`;
    if (typeof value === "string") {
      parts.push(Buffer.from(`${head}\r\n\r\n${withCrlf(value)}\r\n`));
    } else {
      const facts = `${value.name ? `; filename=${quoted(value.name)}` : ""}\r\nContent-Type: ${value.type || "application/octet-stream"}`;
      parts.push(Buffer.from(`${head}${facts}\r\n\r\n`), blobBytes(value), Buffer.from("\r\n"));
    }
  }
  return [Buffer.concat([...parts, Buffer.from(`--${boundary}--\r\n`)]), `multipart/form-data; boundary=${boundary}`];
}

function parameterOf(text: string, name: string): string | undefined {
  for (const [, key, inQuotes, bare] of text.matchAll(/;\s*([\w*-]+)=(?:"([^"]*)"|([^;\s]*))/g)) {
    if (key.toLowerCase() === name) return inQuotes ?? bare;
  }
}

export function decodeMultipart(body: Buffer, type: string): FormData {
  const malformed = () => new TypeError("Failed to parse body as FormData.");
  const boundary = parameterOf(type, "boundary");
  const form = new FormData();
  let at = boundary ? body.indexOf(`--${boundary}`) : -1;
  if (at < 0) throw malformed();
  const delimiter = `\r\n--${boundary}`;
  for (at += delimiter.length - 2; body.toString("latin1", at, at + 2) !== "--";) {
    const headEnd = body.indexOf("\r\n\r\n", at);
    const end = headEnd < 0 ? -1 : body.indexOf(delimiter, headEnd + 2);
    if (end < 0) throw malformed();
    const lines = body.toString("utf8", at, headEnd).split("\r\n");
    const field = (name: string) =>
      lines
        .find((line) => line.toLowerCase().startsWith(name))
        ?.slice(name.length)
        .trim();
    const disposition = field("content-disposition:") ?? "";
    const [name, filename] = ["name", "filename"].map((key) =>
      parameterOf(disposition, key)?.replace(/%0A|%0D|%22/gi, decodeURIComponent),
    );
    if (name === undefined) throw malformed();
    const content = body.subarray(headEnd + 4, end);
    form.append(
      name,
      filename === undefined
        ? content.toString()
        : new File([content], filename, { type: field("content-type:") ?? "text/plain" }),
    );
    at = end + delimiter.length;
  }
  return form;
}
