// `tls.SecureContext`, and the authorities that are trusted by default.

import { Buffer } from "ingot:buffer";
import { constants, readFile } from "ingot:fs";
import { bundledRoots, createCredentials, type Credentials } from "ingot:tls";
import { bufferOver } from "../bytes.ts";
import { codedError, invalidArgType, invalidArgValue, notImplemented } from "../errors.ts";
import { validateArray } from "../validate.ts";

export interface ContextOptions {
  ca?: unknown;
  cert?: unknown;
  key?: unknown;
  pfx?: unknown;
  crl?: unknown;
  minVersion?: string;
  maxVersion?: string;
  secureProtocol?: string;
}

const VERSIONS = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

export const defaults = { minVersion: "TLSv1.2", maxVersion: "TLSv1.3" };

let extraAuthorities: string | undefined;
/** What `setDefaultCACertificates` has put in place of the bundled and the extra ones. */
let chosenAuthorities: string | undefined;
let plainContext: SecureContext | undefined;

function readExtraAuthorities(): string {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return (extraAuthorities ??= path ? (readFile(undefined, path, constants.O_RDONLY, "latin1") as string) : "");
  } catch (error) {
    process.stderr.write(`Warning: Ignoring extra certs from \`${path}\`, load failed: ${(error as Error).message}\n`);
    return (extraAuthorities = "");
  }
}

function toPem(value: unknown, name: string): string {
  if (value === undefined || value === null || value === false) return "";
  if (Array.isArray(value)) return value.map((item) => toPem(item?.pem ?? item, name)).join("\n");
  if (typeof value === "string") return value;
  if (ArrayBuffer.isView(value)) return bufferOver(value).toString("latin1");
  throw invalidArgType(name, ["string", "Buffer", "TypedArray", "DataView"], value);
}

function versionOf(name: string, bound: string): number {
  const index = VERSIONS.indexOf(name);
  if (index < 0)
    throw codedError(
      TypeError,
      "ERR_TLS_INVALID_PROTOCOL_VERSION",
      `"${name}" is not a valid ${bound} TLS protocol version`,
    );
  return index;
}

export class SecureContext {
  context: Credentials;
  _chain: string;

  constructor(options: ContextOptions = {}) {
    const [ca, cert, key] = (["ca", "cert", "key"] as const).map((name) => toPem(options[name], `options.${name}`));
    if (options.pfx) throw notImplemented("The TLS option pfx");
    if (options.crl) throw notImplemented("The TLS option crl");
    if (key.includes("ENCRYPTED")) throw notImplemented("An encrypted private key for TLS");
    const only = options.secureProtocol?.startsWith("TLSv1_2") ? "TLSv1.2" : undefined;
    const least = versionOf(only ?? options.minVersion ?? defaults.minVersion, "minimum");
    const most = versionOf(only ?? options.maxVersion ?? defaults.maxVersion, "maximum");
    const usesDefaults = !options.ca;
    this._chain = cert;
    this.context = createCredentials({
      ca: usesDefaults ? (chosenAuthorities ?? readExtraAuthorities()) : ca,
      cert,
      key,
      usesBundledRoots: usesDefaults && chosenAuthorities === undefined,
      allowsTls12: least <= 2 && most >= 2,
      allowsTls13: most >= 3,
    });
  }
}

/** Connections without options of their own share a context, which has parsed the authorities once. */
export function contextFor(options: ContextOptions & { secureContext?: SecureContext }): SecureContext {
  const { ca, cert, key, pfx, crl, minVersion, maxVersion, secureProtocol } = options;
  const isPlain = !(ca || cert || key || pfx || crl || minVersion || maxVersion || secureProtocol);
  return options.secureContext ?? (isPlain ? (plainContext ??= new SecureContext()) : new SecureContext(options));
}

export function setDefaultVersion(bound: keyof typeof defaults, version: string): void {
  defaults[bound] = version;
  plainContext = undefined;
}

export function firstCertificate(pem: string): Buffer | undefined {
  const block = pem.match(PEM_CERTIFICATE)?.[0];
  return block === undefined ? undefined : Buffer.from(block.split("-----")[2], "base64");
}

export function getCACertificates(type = "default"): string[] {
  const split = (pem: string) => pem.match(PEM_CERTIFICATE) ?? [];
  if (type === "extra") return split(readExtraAuthorities());
  if (type === "default")
    return chosenAuthorities === undefined
      ? ["bundled", "extra"].flatMap((one) => getCACertificates(one))
      : split(chosenAuthorities);
  if (type === "system") throw notImplemented("Reading the system's certificates");
  if (type !== "bundled") throw invalidArgValue("type", type);
  return bundledRoots().map(
    (der) =>
      `-----BEGIN CERTIFICATE-----\n${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----`,
  );
}

export function setDefaultCACertificates(certificates: unknown): void {
  validateArray(certificates, "certs");
  chosenAuthorities = toPem(certificates, "certs");
  plainContext = undefined;
}
