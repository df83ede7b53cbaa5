// Splits ASN.1's DER into items, for keys and for certificates.

export interface Item {
  tag: number;
  contents: Buffer;
  /** The contents with the tag and the length before them. */
  whole: Buffer;
}

/** The items that follow one another in `bytes`. */
export function splitItems(bytes: Buffer, malformed: () => Error): Item[] {
  const items: Item[] = [];
  for (let at = 0; at < bytes.length;) {
    const lengthSize = bytes[at + 1] > 0x7f ? bytes[at + 1] & 0x7f : 0;
    const start = at + 2 + lengthSize;
    if (start > bytes.length || lengthSize > 4 || bytes[at + 1] === 0x80) throw malformed();
    const end = start + (lengthSize > 0 ? bytes.readUIntBE(at + 2, lengthSize) : bytes[at + 1]);
    if (end > bytes.length) throw malformed();
    items.push({ tag: bytes[at], contents: bytes.subarray(start, end), whole: bytes.subarray(at, end) });
    at = end;
  }
  return items;
}
