//! The encodings that Node knows by name.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::Simd;
use base64::engine::general_purpose::{NO_PAD, PAD};
use encoding_rs::mem;
use ingot_core::error::{ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE};
use ingot_core::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

static STANDARD: LazyLock<Simd> = LazyLock::new(|| Simd::standard(PAD));
static URL_SAFE: LazyLock<Simd> = LazyLock::new(|| Simd::url_safe(NO_PAD));

const NOT_A_DIGIT: u8 = 0xFF;

/// The value of each digit of both alphabets.
static BASE64_DIGITS: [u8; 256] = {
    let mut table = [NOT_A_DIGIT; 256];
    let mut value = 0;
    while value < 64 {
        table[b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[value] as usize] = value as u8;
        value += 1;
    }
    (table[b'-' as usize], table[b'_' as usize]) = (62, 63);
    table
};

static HEX_DIGITS: [u8; 256] = {
    let mut table = [NOT_A_DIGIT; 256];
    let mut byte = 0;
    while byte < 128 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            table[byte] = value as u8;
        }
        byte += 1;
    }
    table
};

impl Encoding {
    /// The encoding that a string names, in any case.
    #[inline]
    pub fn named(name: Value) -> Option<Self> {
        let name = name.as_string()?.units();
        let mut lower = [0; 9];
        let lower = lower.get_mut(..name.len()).filter(|_| name.fits_latin1())?;
        name.copy_to_latin1(lower);
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"utf8" | b"utf-8" => Self::Utf8,
            b"utf16le" | b"utf-16le" | b"ucs2" | b"ucs-2" => Self::Utf16,
            b"latin1" | b"binary" => Self::Latin1,
            b"ascii" => Self::Ascii,
            b"base64" => Self::Base64,
            b"base64url" => Self::Base64Url,
            b"hex" => Self::Hex,
            _ => return None,
        })
    }

    /// The encoding that an argument names. `undefined` means UTF-8.
    #[inline]
    pub fn from_value(cx: &mut Context, name: Value) -> JsResult<Self> {
        if name.is_undefined() {
            return Ok(Self::Utf8);
        }
        let name = name.to_string(cx)?;
        Self::named(name.into()).map_or_else(
            || cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_UNKNOWN_ENCODING", format_args!("Unknown encoding: {name}")),
            Ok,
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf8",
            Self::Utf16 => "utf16le",
            Self::Latin1 => "latin1",
            Self::Ascii => "ascii",
            Self::Base64 => "base64",
            Self::Base64Url => "base64url",
            Self::Hex => "hex",
        }
    }

    /// The bytes that `text` makes. For base64 and hex, malformed text makes fewer.
    pub fn byte_length(self, text: Units) -> usize {
        match (self, text) {
            (Self::Utf8, Units::Latin1(bytes)) if bytes.is_ascii() => bytes.len(),
            (Self::Utf8, Units::Latin1(bytes)) => bytes.len() + bytes.iter().filter(|byte| !byte.is_ascii()).count(),
            (Self::Utf8, Units::Utf16(units)) => utf8_length(units),
            (Self::Utf16, _) => text.len() * 2,
            (Self::Latin1 | Self::Ascii, _) => text.len(),
            (Self::Base64 | Self::Base64Url, _) => {
                let padding = text.iter().rev().take(2).take_while(|&unit| unit == b'='.into()).count();
                (text.len() - padding) * 3 / 4
            }
            (Self::Hex, _) => text.len() / 2,
        }
    }

    /// The bytes of `text`, which are borrowed where the string has them already.
    #[inline]
    pub fn encode(self, text: Units<'_>) -> Cow<'_, [u8]> {
        match (self, text) {
            (Self::Latin1 | Self::Ascii, Units::Latin1(bytes)) => Cow::Borrowed(bytes),
            (Self::Utf8, Units::Latin1(bytes)) if bytes.is_ascii() => Cow::Borrowed(bytes),
            _ => {
                let mut bytes = vec![0; self.byte_length(text)];
                let length = self.write(text, &mut bytes);
                bytes.truncate(length);
                Cow::Owned(bytes)
            }
        }
    }

    /// Writes as many whole characters as fit, and returns the count of their bytes.
    pub fn write(self, text: Units, target: &mut [u8]) -> usize {
        match (self, text) {
            (Self::Utf8, _) => write_utf8(text, target),
            (Self::Utf16, _) => {
                let pairs = target.as_chunks_mut().0.iter_mut().zip(text.iter());
                2 * pairs.map(|(pair, unit)| *pair = unit.to_le_bytes()).count()
            }
            (Self::Latin1 | Self::Ascii, Units::Latin1(bytes)) => copy_prefix(bytes, target),
            (Self::Latin1 | Self::Ascii, Units::Utf16(units)) => {
                target.iter_mut().zip(units).map(|(byte, &unit)| *byte = unit as u8).count()
            }
            (Self::Base64 | Self::Base64Url, _) => write_base64(&Self::Latin1.encode(text), target),
            (Self::Hex, _) => write_hex(&Self::Latin1.encode(text), target),
        }
    }

    /// The string that `bytes` stand for. Malformed UTF-8 becomes U+FFFD.
    pub fn decode(self, cx: &mut Context, bytes: &[u8]) -> JsResult<JsString> {
        let length = match self {
            Self::Utf8 if !bytes.is_ascii() => {
                let mut units = vec![0; bytes.len() + 1];
                let length = mem::convert_utf8_to_utf16(bytes, &mut units);
                return check_length(cx, length).map(|()| JsString::from_utf16(cx, &units[..length]));
            }
            Self::Utf8 | Self::Latin1 | Self::Ascii => bytes.len(),
            Self::Utf16 => bytes.len() / 2,
            Self::Base64 => bytes.len().div_ceil(3) * 4,
            Self::Base64Url => (bytes.len() * 4).div_ceil(3),
            Self::Hex => bytes.len() * 2,
        };
        check_length(cx, length)?;
        Ok(match self {
            _ if length == 0 => JsString::empty(),
            Self::Utf8 | Self::Latin1 => JsString::from_latin1(cx, bytes),
            Self::Ascii => JsString::fill_latin1(cx, length, |text| {
                text.iter_mut().zip(bytes).for_each(|(unit, byte)| *unit = byte & 0x7F);
            }),
            Self::Utf16 => {
                let units: Vec<_> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
                JsString::from_utf16(cx, &units)
            }
            Self::Base64 | Self::Base64Url => JsString::fill_latin1(cx, length, |text| {
                let engine = if self == Self::Base64 { &*STANDARD } else { &*URL_SAFE };
                engine.encode_slice(bytes, text).expect("the string has the exact length");
            }),
            Self::Hex => JsString::fill_latin1(cx, length, |text| {
                let digit = |value: u8| value + if value < 10 { b'0' } else { b'a' - 10 };
                let pairs = text.as_chunks_mut().0.iter_mut().zip(bytes);
                pairs.for_each(|(pair, byte)| *pair = [digit(byte >> 4), digit(byte & 15)]);
            }),
        })
    }
}

/// Runs a loop with AVX2 if the processor has it. What `work` calls must be inlined to gain from that.
#[inline(always)]
fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if std::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn run<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has the feature.
        return unsafe { run(work) };
    }
    work()
}

fn utf8_length(units: &[u16]) -> usize {
    with_wide_vectors(
        #[inline(always)]
        || count_utf8(units),
    )
}

#[inline(always)]
fn count_utf8(units: &[u16]) -> usize {
    let (mut length, mut surrogates) = (units.len(), 0);
    // Sums that fit 16 bits fill the vectors.
    for block in units.chunks(1 << 14) {
        let mut extra = 0u16;
        for &unit in block {
            extra += u16::from(unit > 0x7F) + u16::from(unit > 0x7FF);
            surrogates |= u16::from(unit & 0xF800 == 0xD800);
        }
        length += usize::from(extra);
    }
    let is_pair = |pair: &&[u16]| pair[0] & 0xFC00 == 0xD800 && pair[1] & 0xFC00 == 0xDC00;
    if surrogates == 0 { length } else { length - 2 * units.windows(2).filter(is_pair).count() }
}

fn check_length(cx: &mut Context, length: usize) -> JsResult<()> {
    if length <= JsString::MAX_LENGTH {
        return Ok(());
    }
    let message = format_args!("Cannot create a string longer than {:#x} characters", JsString::MAX_LENGTH);
    cx.coded_error(&ERROR_PROTOTYPE, "ERR_STRING_TOO_LONG", message)
}

/// Copies as much as both have, and returns how much that is.
pub fn copy_prefix(source: &[u8], target: &mut [u8]) -> usize {
    let length = source.len().min(target.len());
    target[..length].copy_from_slice(&source[..length]);
    length
}

fn write_utf8(text: Units, target: &mut [u8]) -> usize {
    // No unit makes less than a byte, so the rest cannot matter.
    match text.slice(0..text.len().min(target.len() + 1)) {
        Units::Latin1(bytes) if bytes.is_ascii() => copy_prefix(bytes, target),
        Units::Latin1(bytes) => mem::convert_latin1_to_utf8_partial(bytes, target).1,
        Units::Utf16(units) => mem::convert_utf16_to_utf8_partial(units, target).1,
    }
}

/// Stops at the first pair that is malformed.
fn write_hex(text: &[u8], target: &mut [u8]) -> usize {
    let pairs = text.as_chunks::<2>().0.iter().map(|pair| pair.map(|digit| HEX_DIGITS[usize::from(digit)]));
    let bytes = pairs.map_while(|[high, low]| (high | low < 16).then_some(high << 4 | low));
    target.iter_mut().zip(bytes).map(|(place, byte)| *place = byte).count()
}

/// Whether `text` has nothing but digits of the standard alphabet.
#[inline]
pub fn is_standard_base64(text: &[u8]) -> bool {
    with_wide_vectors(
        #[inline(always)]
        || has_only_digits(text),
    )
}

#[inline(always)]
fn has_only_digits(text: &[u8]) -> bool {
    // Without an early exit, the loop is vectorised.
    let is_digit = |byte: u8| ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'/') < 11) | (byte == b'+');
    text.iter().fold(0, |strays, &byte| strays | u8::from(!is_digit(byte))) == 0
}

/// Skips what is no digit, and stops at padding.
fn write_base64(text: &[u8], target: &mut [u8]) -> usize {
    const BLOCK: usize = 64;
    // The crate is fast but strict, and may leave garbage when it fails. So it gets only digits of its own alphabet.
    let (blocks, _) = text[..text.len().min(target.len() / 3 * 4)].as_chunks::<BLOCK>();
    let blocks = with_wide_vectors(
        #[inline(always)]
        || {
            let mut count = 0;
            while count < blocks.len() && has_only_digits(&blocks[count]) {
                count += 1;
            }
            count
        },
    );
    let whole = STANDARD.decode_slice(&text[..blocks * BLOCK], target).unwrap_or(0) / 3;
    let (mut written, mut bits, mut count) = (whole * 3, 0u32, 0);
    let digits = text[whole * 4..].iter().take_while(|&&digit| digit != b'=');
    for value in digits.map(|&digit| BASE64_DIGITS[usize::from(digit)]).filter(|&value| value != NOT_A_DIGIT) {
        (bits, count) = (bits << 6 | u32::from(value), count + 6);
        if count >= 8 {
            let Some(place) = target.get_mut(written) else { break };
            count -= 8;
            *place = (bits >> count) as u8;
            written += 1;
        }
    }
    written
}
