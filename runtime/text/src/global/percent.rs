//! Percent coding of UTF-16 text: that of URIs, and the older one of `escape`.

/// Never escaped in a URI, like letters and digits.
const MARKS: &[u8] = b"-_.!~*'()";
/// What `encodeURI` and `decodeURI` leave as it is, because it gives a URI its structure.
pub const RESERVED: &[u8] = b";/?:@&=+$,#";

fn push_hex(out: &mut Vec<u8>, prefix: &[u8], bytes: &[u8]) {
    out.extend_from_slice(prefix);
    out.extend(
        bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| b"0123456789ABCDEF"[usize::from(digit)]),
    );
}

/// Reads `prefix` and `count` hexadecimal digits from the front of `text`.
fn take_hex(text: &mut &[u16], prefix: &[u8], count: usize) -> Option<u16> {
    let (escape, rest) = text.split_at_checked(prefix.len() + count)?;
    let (start, digits) = escape.split_at(prefix.len());
    start.iter().copied().eq(prefix.iter().map(|&byte| u16::from(byte))).then_some(())?;
    let value =
        digits.iter().try_fold(0, |value, &unit| Some(value * 16 + char::from_u32(unit.into())?.to_digit(16)?))?;
    *text = rest;
    Some(value as u16)
}

/// ECMA-262 `sec-encode`. Fails on a lone surrogate.
pub fn encode_uri(text: impl Iterator<Item = u16>, preserved: &[u8]) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(text.size_hint().0);
    for c in char::decode_utf16(text) {
        for byte in c.ok()?.encode_utf8(&mut [0; 4]).bytes() {
            if byte.is_ascii_alphanumeric() || MARKS.contains(&byte) || preserved.contains(&byte) {
                out.push(byte);
            } else {
                push_hex(&mut out, b"%", &[byte]);
            }
        }
    }
    Some(out)
}

/// ECMA-262 `sec-decode`. Fails on a malformed escape or malformed UTF-8.
pub fn decode_uri(mut text: &[u16], preserved: &[u8]) -> Option<Vec<u16>> {
    let mut out = Vec::with_capacity(text.len());
    while let Some((&unit, rest)) = text.split_first() {
        if unit != b'%'.into() {
            out.push(unit);
            text = rest;
            continue;
        }
        let escape = text;
        let mut bytes = [take_hex(&mut text, b"%", 2)? as u8; 4];
        if preserved.contains(&bytes[0]) {
            out.extend_from_slice(&escape[..3]);
            continue;
        }
        let length = bytes[0].leading_ones().clamp(1, 4) as usize;
        for byte in &mut bytes[1..length] {
            *byte = take_hex(&mut text, b"%", 2)? as u8;
        }
        out.extend(str::from_utf8(&bytes[..length]).ok()?.encode_utf16());
    }
    Some(out)
}

/// ECMA-262 `sec-escape-string`
pub fn escape(text: impl Iterator<Item = u16>) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.size_hint().0);
    for unit in text {
        match unit.to_be_bytes() {
            [0, byte] if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => out.push(byte),
            [0, byte] => push_hex(&mut out, b"%", &[byte]),
            bytes => push_hex(&mut out, b"%u", &bytes),
        }
    }
    out
}

/// ECMA-262 `sec-unescape-string`
pub fn unescape(mut text: &[u16]) -> Vec<u16> {
    let next = || {
        let escaped = take_hex(&mut text, b"%u", 4).or_else(|| take_hex(&mut text, b"%", 2));
        escaped.or_else(|| text.split_off_first().copied())
    };
    std::iter::from_fn(next).collect()
}
