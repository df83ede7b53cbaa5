// Reads the fields of a certificate from DER, and checks that it is one for a host.

import { parseAddress } from "ingot:net";
import { fingerprints } from "ingot:tls";
import { type Item, splitItems } from "../der-items.ts";
import { codedError } from "../errors.ts";

type Name = Record<string, string | string[] | undefined>;

export interface Certificate {
  subject?: Name;
  issuer?: Name;
  subjectaltname?: string;
  valid_from?: string;
  valid_to?: string;
  raw?: Buffer;
  issuerCertificate?: Certificate;
  [other: string]: unknown;
}

const Tag = { BOOLEAN: 1, UTC_TIME: 0x17, BMP_STRING: 0x1e, VERSION: 0xa0, EXTENSIONS: 0xa3, IP_ADDRESS: 0x87 };
/** By the bytes of their object identifiers. */
const ATTRIBUTES: Record<string, string | undefined> = {
  "550403": "CN",
  "550405": "serialNumber",
  "550406": "C",
  "550407": "L",
  "550408": "ST",
  "55040a": "O",
  "55040b": "OU",
  "2a864886f70d010901": "emailAddress",
};
const ALTERNATIVE_NAMES = "551d11";
const BASIC_CONSTRAINTS = "551d13";
const NAME_KINDS: Record<number, string | undefined> = { 0x81: "email", 0x82: "DNS", 0x86: "URI", 0x87: "IP Address" };
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

function elementsOf(bytes: Buffer): Item[] {
  return splitItems(bytes, () => codedError(Error, "ERR_TLS_INVALID_CERTIFICATE", "The certificate is malformed"));
}

function toName({ contents }: Item): Name {
  const name: Name = Object.create(null);
  for (const attribute of elementsOf(contents).flatMap((set) => elementsOf(set.contents))) {
    const [id, value] = elementsOf(attribute.contents);
    const key = ATTRIBUTES[id.contents.toString("hex")];
    const text =
      value.tag === Tag.BMP_STRING
        ? Buffer.from(value.contents).swap16().toString("utf16le")
        : value.contents.toString();
    if (key !== undefined) name[key] = name[key] === undefined ? text : [name[key], text].flat();
  }
  return name;
}

function toTime({ tag, contents }: Item): string {
  const digits = contents.toString("latin1");
  const full = tag === Tag.UTC_TIME ? `${digits < "50" ? "20" : "19"}${digits}` : digits;
  const [month, day, ...clock] = [4, 6, 8, 10, 12].map((at) => full.slice(at, at + 2));
  return `${MONTHS[+month - 1]} ${`${+day}`.padStart(2)} ${clock.join(":")} ${full.slice(0, 4)} GMT`;
}

function toAlternativeName({ tag, contents }: Item): string {
  const groups = () =>
    Array.from({ length: contents.length >> 1 }, (_, index) =>
      contents
        .readUInt16BE(2 * index)
        .toString(16)
        .toUpperCase(),
    );
  const address = () => (contents.length === 4 ? contents.join(".") : groups().join(":"));
  const text = tag === Tag.IP_ADDRESS ? address() : contents.toString("latin1");
  // A name must not pass for several, so one with a comma is quoted, and has the comma escaped.
  const safe = /^[ -~]*$/.test(text) && !/[",\\']/.test(text) ? text : JSON.stringify(text).replaceAll(",", "\\u002c");
  return NAME_KINDS[tag] === undefined ? "othername:<unsupported>" : `${NAME_KINDS[tag]}:${safe}`;
}

function fieldsOf(der: Buffer): Item[] {
  return elementsOf(elementsOf(elementsOf(der)[0].contents)[0].contents).filter((field) => field.tag !== Tag.VERSION);
}

export function isSelfIssued(der: Buffer): boolean {
  const [, , issuer, , subject] = fieldsOf(der);
  return issuer.contents.equals(subject.contents);
}

export function parseCertificate(der: Buffer): Certificate {
  const [serial, , issuer, validity, subject, publicKey, ...rest] = fieldsOf(der);
  const list = rest.find((field) => field.tag === Tag.EXTENSIONS);
  const extensions =
    list === undefined
      ? []
      : elementsOf(elementsOf(list.contents)[0].contents).map((extension) => elementsOf(extension.contents));
  const extension = (id: string) => {
    const found = extensions.find((parts) => parts[0].contents.toString("hex") === id);
    return found && elementsOf(elementsOf(found.at(-1)!.contents)[0].contents);
  };
  const names = extension(ALTERNATIVE_NAMES);
  const [from, to] = elementsOf(validity.contents).map(toTime);
  const [sha1, sha256, sha512] = fingerprints(der).map((digest) =>
    digest
      .toString("hex")
      .toUpperCase()
      .replace(/..(?!$)/g, "$&:"),
  );
  return {
    subject: toName(subject),
    issuer: toName(issuer),
    ...(names && { subjectaltname: names.map(toAlternativeName).join(", ") }),
    ca: extension(BASIC_CONSTRAINTS)?.[0]?.tag === Tag.BOOLEAN,
    pubkey: publicKey.whole,
    valid_from: from,
    valid_to: to,
    fingerprint: sha1,
    fingerprint256: sha256,
    fingerprint512: sha512,
    serialNumber: serial.contents
      .toString("hex")
      .toUpperCase()
      .replace(/^00(?=..)/, ""),
    raw: der,
  };
}

/** A wildcard stands for a part of the first label alone, and needs two labels after it. */
function matchesHost(host: string, pattern: string): boolean {
  const [[first, ...rest], [wanted, ...wantedRest]] = [host, pattern].map((name) =>
    name
      .replace(/\.$/, "")
      .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
      .split("."),
  );
  if (!/^[!-~]+$/.test(pattern) || [wanted, ...wantedRest].includes("") || rest.join(".") !== wantedRest.join("."))
    return false;
  const [prefix, suffix, ...more] = wanted.split("*");
  if (suffix === undefined || wanted.includes("xn--")) return first === wanted;
  return (
    more.length === 0 &&
    rest.length >= 2 &&
    first.length >= prefix.length + suffix.length &&
    first.startsWith(prefix) &&
    first.endsWith(suffix)
  );
}

export function checkServerIdentity(given: unknown, certificate: Certificate): Error | undefined {
  const host = `${given}`.replace(/\.$/, "");
  const names = certificate.subjectaltname?.split(", ") ?? [];
  const ofKind = (kind: string) => names.filter((name) => name.startsWith(kind)).map((name) => name.slice(kind.length));
  const address = parseAddress(host)?.text;
  const [domains, common] = [ofKind("DNS:"), certificate.subject?.CN];
  let reason: string;
  if (address !== undefined) {
    const listed = ofKind("IP Address:").map((one) => parseAddress(one)?.text);
    if (listed.includes(address)) return undefined;
    reason = `IP: ${host} is not in the cert's list: ${listed.join(", ")}`;
  } else if (domains.length > 0) {
    if (domains.some((pattern) => matchesHost(host, pattern))) return undefined;
    reason = `Host: ${host}. is not in the cert's altnames: ${certificate.subjectaltname}`;
  } else if (common !== undefined) {
    if ([common].flat().some((pattern) => matchesHost(host, pattern))) return undefined;
    reason = `Host: ${host}. is not cert's CN: ${common}`;
  } else {
    reason = "Cert does not contain a DNS name";
  }
  const error = codedError(
    Error,
    "ERR_TLS_CERT_ALTNAME_INVALID",
    `Hostname/IP does not match certificate's altnames: ${reason}`,
  );
  return Object.assign(error, { reason, host, cert: certificate });
}
