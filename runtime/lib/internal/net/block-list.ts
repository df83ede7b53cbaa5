// `net.BlockList` and `net.SocketAddress`.

import { parseAddress } from "ingot:net";
import { clone } from "../cloning.ts";
import { codedError, invalidArgValue } from "../errors.ts";
import { validateInt32, validateObject, validateString } from "../validate.ts";
import { toPort } from "./addresses.ts";

const V4_PREFIX = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255];

export class SocketAddress {
  readonly address: string;
  readonly port: number;
  readonly family: string;
  readonly flowlabel: number;

  constructor(options: { address?: string; port?: number; family?: string; flowlabel?: number } = {}) {
    validateObject(options, "options");
    const family = String(options.family ?? "ipv4").toLowerCase();
    if (family !== "ipv4" && family !== "ipv6") throw invalidArgValue("options.family", options.family);
    const { address = family === "ipv4" ? "127.0.0.1" : "::", port = 0, flowlabel = 0 } = options;
    validateString(address, "options.address");
    const parsed = parseAddress(address);
    if (parsed?.bytes.length !== (family === "ipv4" ? 4 : 16))
      throw codedError(Error, "ERR_INVALID_ADDRESS", "Invalid socket address");
    this.address = parsed.text;
    this.port = toPort(port, "options.port");
    this.family = family;
    this.flowlabel = flowlabel;
  }

  static isSocketAddress(value: unknown): boolean {
    return value instanceof SocketAddress;
  }

  static parse(input: string): SocketAddress | undefined {
    validateString(input, "input");
    const isV6 = input.startsWith("[");
    const [address, port = ""] = isV6 ? input.slice(1).replace("]:", "]").split("]") : input.split(":");
    try {
      return new SocketAddress({ address, port: +port, family: isV6 ? "ipv6" : "ipv4" });
    } catch {
      return undefined;
    }
  }

  [clone](): SocketAddress {
    return new SocketAddress(this);
  }

  toJSON(): object {
    return { ...this };
  }
}

type Given = string | SocketAddress;

function toAddress(address: Given, family: string, name: string): SocketAddress {
  if (address instanceof SocketAddress) return address;
  validateString(address, name);
  validateString(family, "family");
  return new SocketAddress({ address, family });
}

/** The 128 bits of an address as text, which compares as the number does. IPv4 is mapped into IPv6. */
function bitsOf({ address }: SocketAddress): string {
  const { bytes } = parseAddress(address)!;
  return (bytes.length === 4 ? [...V4_PREFIX, ...bytes] : bytes)
    .map((byte) => byte.toString(2).padStart(8, "0"))
    .join("");
}

export class BlockList {
  #rules: { first: string; last: string; kind: string; text: string }[] = [];

  static isBlockList(value: unknown): boolean {
    return value instanceof BlockList;
  }

  #add(kind: string, address: SocketAddress, rest: string, first: string, last: string): void {
    this.#rules.unshift({
      first,
      last,
      kind,
      text: `${kind}: ${address.family.replace("ip", "IP")} ${address.address}${rest}`,
    });
  }

  addAddress(given: Given, family = "ipv4"): void {
    const address = toAddress(given, family, "address");
    this.#add("Address", address, "", bitsOf(address), bitsOf(address));
  }

  addRange(from: Given, to: Given, family = "ipv4"): void {
    const [start, end] = [toAddress(from, family, "start"), toAddress(to, family, "end")];
    if (bitsOf(start) > bitsOf(end)) throw invalidArgValue("start", start, "must come before end");
    this.#add("Range", start, `-${end.address}`, bitsOf(start), bitsOf(end));
  }

  addSubnet(given: Given, prefix: number, family = "ipv4"): void {
    const network = toAddress(given, family, "network");
    const width = network.family === "ipv4" ? 32 : 128;
    validateInt32(prefix, "prefix", 0, width);
    const fixed = bitsOf(network).slice(0, 128 - width + prefix);
    this.#add("Subnet", network, `/${prefix}`, fixed.padEnd(128, "0"), fixed.padEnd(128, "1"));
  }

  check(address: Given, family = "ipv4"): boolean {
    if (
      typeof address === "string" &&
      parseAddress(address)?.bytes.length !== (family.toLowerCase() === "ipv4" ? 4 : 16)
    )
      return false;
    const bits = bitsOf(toAddress(address, family, "address"));
    return this.#rules.some(({ first, last }) => first <= bits && bits <= last);
  }

  get rules(): string[] {
    return ["Address", "Subnet", "Range"].flatMap((kind) =>
      this.#rules.filter((rule) => rule.kind === kind).map((rule) => rule.text),
    );
  }

  /** The two share their rules. */
  [clone](): BlockList {
    const copy = new BlockList();
    copy.#rules = this.#rules;
    return copy;
  }

  toJSON(): string[] {
    return this.rules;
  }
}
