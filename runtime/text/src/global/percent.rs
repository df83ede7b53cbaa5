//! Percent coding of UTF-16 text: that of URIs, and the older one of `escape`.

use ingot_core::prelude::Units;

/// The letters, digits and marks, which a URI never escapes.
static UNESCAPED: [bool; 128] = {
    let (mut table, mut byte) = ([false; 128], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'-' | b'_' | b'.' | b'!' | b'~' | b'*' | b'\'' | b'(' | b')');
        byte += 1;
    }
    table
};
/// What `encodeURI` and `decodeURI` leave as it is, because it gives a URI its structure.
pub const RESERVED: &[u8] = b";/?:@&=+$,#";

fn push_hex(out: &mut Vec<u8>, prefix: &[u8], bytes: &[u8]) {
    out.extend_from_slice(prefix);
    out.extend(bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(hex_digit));
}

fn hex_digit(value: u8) -> u8 {
    b"0123456789ABCDEF"[usize::from(value & 15)]
}

/// Reads `prefix` and `count` hexadecimal digits from the front of `text`.
#[inline]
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
pub fn encode_uri(text: Units, preserved: &[u8]) -> Option<Vec<u8>> {
    let (mut out, mut index) = (Vec::with_capacity(text.len() * 2), 0);
    while index < text.len() {
        let (code, width) = text.code_point_at(index);
        index += width;
        if UNESCAPED.get(code as usize) == Some(&true) {
            out.push(code as u8);
            continue;
        }
        for byte in char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes() {
            if !preserved.is_empty() && preserved.contains(&byte) {
                out.push(byte);
            } else {
                out.extend_from_slice(&[b'%', hex_digit(byte >> 4), hex_digit(byte & 15)]);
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
        if !preserved.is_empty() && preserved.contains(&bytes[0]) {
            out.extend_from_slice(&escape[..3]);
            continue;
        }
        if bytes[0].is_ascii() {
            out.push(bytes[0].into());
            continue;
        }
        let length = bytes[0].leading_ones().clamp(1, 4) as usize;
        for byte in &mut bytes[1..length] {
            *byte = take_hex(&mut text, b"%", 2)? as u8;
        }
        str::from_utf8(&bytes[..length]).ok()?.encode_utf16().for_each(|unit| out.push(unit));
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
