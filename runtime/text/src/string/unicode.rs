//! The methods of strings that know about Unicode: case, normalization and well-formedness.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use icu_normalizer::properties::CanonicalCombiningClassMapBorrowed;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use ingot_core::prelude::*;
use ingot_core::string::block::{self, Block, CodeUnit};

use super::this_string;
use crate::locale;

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Lower,
    Upper,
}

impl Case {
    /// Leaves any byte alone that is no ASCII letter.
    #[inline(always)]
    fn of_ascii(self, byte: u8) -> u8 {
        let first_to_change = if self == Self::Upper { b'a' } else { b'A' };
        byte ^ u8::from(byte.wrapping_sub(first_to_change) < 26) << 5
    }
}

/// Transforms each run of whole characters, and keeps the lone surrogates between them.
fn map_text(cx: &mut Context, string: JsString, map: &dyn Fn(&str) -> String) -> JsResult {
    let (mut result, mut run) = (StringBuilder::with_capacity(string.len()), String::with_capacity(string.len()));
    for decoded in char::decode_utf16(string.units().iter()) {
        match decoded {
            Ok(c) => run.push(c),
            Err(lone) => {
                result.push_str(&map(&std::mem::take(&mut run)));
                result.push_unit(lone.unpaired_surrogate());
            }
        }
    }
    result.push_str(&map(&run));
    result.finish(cx).map(Value::from)
}

/// The text in `case`, if each of its units maps to one unit whatever its neighbours are.
fn map_units(text: Units, case: Case) -> Option<Vec<u16>> {
    let mut units = super::wide(text).into_owned();
    for unit in &mut units {
        *unit = match *unit {
            ..0x80 => case.of_ascii(*unit as u8).into(),
            // Punctuation, arrows, mathematics, drawing, and CJK.
            0x2000..0x2100 | 0x2190..0x2400 | 0x2500..0x2C00 | 0x2E80..0xA4D0 => continue,
            _ => {
                let c = char::from_u32((*unit).into()).filter(|&c| c != 'Σ' || case == Case::Upper)?;
                if case == Case::Upper { only_unit(c.to_uppercase()) } else { only_unit(c.to_lowercase()) }?
            }
        };
    }
    Some(units)
}

fn only_unit(mut text: impl ExactSizeIterator<Item = char>) -> Option<u16> {
    text.next().filter(|_| text.len() == 0)?.try_into().ok()
}

#[inline(never)]
pub fn to_case(cx: &mut Context, this: Value, method: &str, case: Case) -> JsResult {
    let string = this_string(cx, this, method)?;
    let Units::Latin1(bytes) = string.units() else { return to_unicode_case(cx, string, case) };
    let convert = |block: Block| Block::from_bytes(block.bytes().map(|byte| case.of_ascii(byte)));
    let (mut changed, mut foreign) = (0, 0);
    for chunk in bytes.chunks(Block::LENGTH) {
        let (block, mask) = (u8::truncated(chunk), Block::first(chunk.len()));
        (changed, foreign) = (changed | (!convert(block).equal(block) & mask), foreign | (!block.at_most(0x7F) & mask));
    }
    let converted = match *bytes {
        _ if foreign != 0 => return to_unicode_case(cx, string, case),
        _ if changed == 0 => string,
        [byte] => JsString::character(case.of_ascii(byte)),
        _ => JsString::fill_latin1_loosely(cx, bytes.len(), |target| {
            for (chunk, start) in bytes.chunks(Block::LENGTH).zip((0..).step_by(Block::LENGTH)) {
                block::copy(&convert(u8::truncated(chunk)).bytes()[..chunk.len()], &mut target[start..]);
            }
        }),
    };
    Ok(converted.into())
}

#[inline(never)]
fn to_unicode_case(cx: &mut Context, string: JsString, case: Case) -> JsResult {
    match map_units(string.units(), case) {
        Some(units) => Ok(JsString::from_utf16(cx, &units).into()),
        None => map_text(cx, string, if case == Case::Upper { &str::to_uppercase } else { &str::to_lowercase }),
    }
}

/// Of the languages with rules of their own, this knows the Turkic ones, where the dot of `i` survives.
pub fn to_locale_case(cx: &mut Context, this: Value, args: Args, method: &str, case: Case) -> JsResult {
    let string = this_string(cx, this, method)?;
    let tag = locale::requested(cx, args.get(0))?.map(|tag| tag.to_string().to_ascii_lowercase());
    match (tag.as_deref().and_then(|tag| tag.split('-').next()), case) {
        (Some("tr" | "az"), Case::Upper) => map_text(cx, string, &|text| text.replace('i', "İ").to_uppercase()),
        (Some("tr" | "az"), Case::Lower) => map_text(cx, string, &|text| {
            text.replace("I\u{307}", "i").replace('İ', "i").replace('I', "ı").to_lowercase()
        }),
        _ => to_case(cx, string.into(), method, case),
    }
}

/// ECMA-262 `sec-string.prototype.normalize`
pub fn normalize(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let string = this_string(cx, this, "normalize")?;
    let form = args.get(0).defined().map_or(Ok(string!("NFC")), |form| form.to_string(cx))?;
    type Normalize = for<'a> fn(&'a [u16]) -> Cow<'a, [u16]>;
    let normalize: Normalize = match form.units().as_ascii() {
        Some("NFC") => |text| ComposingNormalizerBorrowed::new_nfc().normalize_utf16(text),
        Some("NFKC") => |text| ComposingNormalizerBorrowed::new_nfkc().normalize_utf16(text),
        Some("NFD") => |text| decompose(DecomposingNormalizerBorrowed::new_nfd(), text),
        Some("NFKD") => |text| decompose(DecomposingNormalizerBorrowed::new_nfkd(), text),
        _ => return cx.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD."),
    };
    if string.units().as_ascii().is_some() {
        return Ok(string.into());
    }
    if has_lone_surrogate(string) {
        let map = |text: &str| String::from_utf16_lossy(&normalize(&text.encode_utf16().collect::<Vec<_>>()));
        return map_text(cx, string, &map);
    }
    let Cow::Owned(units) = normalize(&super::wide(string.units())) else { return Ok(string.into()) };
    JsString::check_length(cx, units.len())?;
    Ok(JsString::from_utf16(cx, &units).into())
}

/// Most text has nothing to decompose, which a table finds out sooner than the normalizer does.
fn decompose<'a>(normalizer: DecomposingNormalizerBorrowed<'static>, text: &'a [u16]) -> Cow<'a, [u16]> {
    /// The units that have been seen to be starters without a decomposition of either kind.
    static INERT: [AtomicBool; 1 << 16] = [const { AtomicBool::new(false) }; 1 << 16];
    let is_known = |&unit: &u16| INERT[usize::from(unit)].load(Relaxed);
    let learn = |&unit: &u16| {
        let is_starter = |c| CanonicalCombiningClassMapBorrowed::new().get_u8(c) == 0;
        let is_inert = char::from_u32(unit.into()).is_some_and(is_starter)
            && DecomposingNormalizerBorrowed::new_nfkd().is_normalized_utf16(&[unit]);
        INERT[usize::from(unit)].store(is_inert, Relaxed);
        is_inert
    };
    let is_inert = |units: &[u16]| {
        units.iter().fold(true, |all, unit| all & is_known(unit))
            || units.iter().all(|unit| is_known(unit) || learn(unit))
    };
    if text.chunks(64).all(is_inert) { Cow::Borrowed(text) } else { normalizer.normalize_utf16(text) }
}

fn has_lone_surrogate(string: JsString) -> bool {
    let Units::Utf16(units) = string.units() else { return false };
    let has_surrogate = units.iter().fold(false, |found, unit| found | (unit >> 11 == 0xD800 >> 11));
    has_surrogate && char::decode_utf16(units.iter().copied()).any(|c| c.is_err())
}

pub fn is_well_formed(cx: &mut Context, this: Value, _: Args) -> JsResult {
    Ok((!has_lone_surrogate(this_string(cx, this, "isWellFormed")?)).into())
}

pub fn to_well_formed(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let string = this_string(cx, this, "toWellFormed")?;
    Ok(if has_lone_surrogate(string) { JsString::new(cx, &string.to_string()) } else { string }.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_that_is_mapped_alone_is_mapped_as_in_a_text() {
        for text in ('\0'..='\u{FFFF}').map(String::from) {
            let units: Vec<_> = text.encode_utf16().collect();
            for (case, expected) in [(Case::Lower, text.to_lowercase()), (Case::Upper, text.to_uppercase())] {
                let mapped = map_units(Units::Utf16(&units), case);
                assert!(mapped.is_none_or(|units| units.into_iter().eq(expected.encode_utf16())), "{text}");
            }
        }
    }
}
