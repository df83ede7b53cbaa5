// `node:punycode`: the encoding of RFC 3492, which old URL parsers load.

const BASE = 36;
const LEAST_THRESHOLD = 1;
const GREATEST_THRESHOLD = 26;
const FIRST_BIAS = 72;
const FIRST_NON_ASCII = 128;
const LIMIT = 0x7fffffff;
const DIGITS = "abcdefghijklmnopqrstuvwxyz0123456789";
const PREFIX = "xn--";

const ucs2 = {
  decode: (text: string) => Array.from(text, (character) => character.codePointAt(0)!),
  encode: (points: readonly number[]) => points.map((point) => String.fromCodePoint(point)).join(""),
};

function threshold(position: number, bias: number): number {
  return Math.min(Math.max((position + 1) * BASE - bias, LEAST_THRESHOLD), GREATEST_THRESHOLD);
}

function nextBias(delta: number, length: number, isFirst: boolean): number {
  const span = BASE - LEAST_THRESHOLD;
  let scaled = Math.floor(delta / (isFirst ? 700 : 2));
  let bias = 0;
  for (scaled += Math.floor(scaled / length); scaled > (span * GREATEST_THRESHOLD) / 2; bias += BASE) {
    scaled = Math.floor(scaled / span);
  }
  return bias + Math.floor(((span + 1) * scaled) / (scaled + 38));
}

function bounded(value: number): number {
  if (value > LIMIT) throw new RangeError("Overflow: input needs wider integers to process");
  return value;
}

function writeNumber(value: number, bias: number): string {
  let text = "";
  for (let least = threshold(0, bias); value >= least; least = threshold(text.length, bias)) {
    text += DIGITS[least + ((value - least) % (BASE - least))];
    value = Math.floor((value - least) / (BASE - least));
  }
  return text + DIGITS[value];
}

function encode(text: string): string {
  const points = ucs2.decode(text);
  const ascii = points.filter((point) => point < FIRST_NON_ASCII);
  const others = [...new Set(points)].filter((point) => point >= FIRST_NON_ASCII).sort((a, b) => a - b);
  let encoded = ascii.length > 0 ? `${ucs2.encode(ascii)}-` : "";
  let [placed, previous, delta, bias] = [ascii.length, FIRST_NON_ASCII, 0, FIRST_BIAS];
  for (const current of others) {
    delta = bounded(delta + (current - previous) * (placed + 1));
    for (const point of points) {
      if (point < current) delta++;
      if (point !== current) continue;
      encoded += writeNumber(bounded(delta), bias);
      bias = nextBias(delta, placed + 1, placed === ascii.length);
      placed++;
      delta = 0;
    }
    previous = current + 1;
    delta++;
  }
  return encoded;
}

function decode(text: string): string {
  const asciiLength = Math.max(text.lastIndexOf("-"), 0);
  const points = ucs2.decode(text.slice(0, asciiLength));
  if (points.some((point) => point >= FIRST_NON_ASCII)) {
    throw new RangeError("Illegal input >= 0x80 (not a basic code point)");
  }
  let [point, index, bias] = [FIRST_NON_ASCII, 0, FIRST_BIAS];
  for (let at = asciiLength > 0 ? asciiLength + 1 : 0; at < text.length; ) {
    let delta = 0;
    for (let position = 0, weight = 1; ; position++) {
      const digit = at < text.length ? DIGITS.indexOf(text[at++].toLowerCase()) : -1;
      if (digit < 0) throw new RangeError("Invalid input");
      delta = bounded(delta + digit * weight);
      if (digit < threshold(position, bias)) break;
      weight = bounded(weight * (BASE - threshold(position, bias)));
    }
    const places = points.length + 1;
    bias = nextBias(delta, places, index === 0);
    point = bounded(point + Math.floor((index + delta) / places));
    index = (index + delta) % places;
    points.splice(index++, 0, point);
  }
  return ucs2.encode(points);
}

/** Converts each label of a domain name. What comes before the `@` of an address stays. */
function convertLabels(name: string, convert: (label: string) => string): string {
  const start = name.indexOf("@") + 1;
  return name.slice(0, start) + name.slice(start).split(/[.\u3002\uff0e\uff61]/).map(convert).join(".");
}

function toASCII(name: string): string {
  return convertLabels(name, (label) => (/[^\0-\x7f]/.test(label) ? PREFIX + encode(label) : label));
}

function toUnicode(name: string): string {
  return convertLabels(name, (label) => (label.startsWith(PREFIX) ? decode(label.slice(PREFIX.length).toLowerCase()) : label));
}

export default { version: "2.1.0", ucs2, decode, encode, toASCII, toUnicode };
