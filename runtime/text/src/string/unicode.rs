//! The methods of strings that know about Unicode: case, normalization and well-formedness.

use std::borrow::Cow;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use ingot_core::prelude::*;

use super::this_string;
use crate::locale;

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Lower,
    Upper,
}

impl Case {
    /// Leaves any unit alone that is no ASCII letter.
    #[inline(always)]
    fn of_ascii(self, unit: u16) -> u16 {
        let first_to_change = if self == Self::Upper { b'a' } else { b'A' };
        unit ^ u16::from(unit.wrapping_sub(first_to_change.into()) < 26) << 5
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
    let mut units = vec![0; text.len()];
    text.copy_to_utf16(&mut units);
    for chunk in units.chunks_mut(16) {
        chunk.iter_mut().for_each(|unit| *unit = case.of_ascii(*unit));
        if chunk.iter().fold(0, |all, unit| all | unit) < 0x80 {
            continue;
        }
        // Nothing from the radicals of CJK to the end of Yi has case.
        for unit in chunk.iter_mut().filter(|unit| !matches!(**unit, ..0x80 | 0x2E80..0xA4D0)) {
            let c = char::from_u32((*unit).into()).filter(|&c| c != 'Σ' || case == Case::Upper)?;
            *unit = if case == Case::Upper { only_unit(c.to_uppercase()) } else { only_unit(c.to_lowercase()) }?;
        }
    }
    Some(units)
}

fn only_unit(mut text: impl ExactSizeIterator<Item = char>) -> Option<u16> {
    text.next().filter(|_| text.len() == 0)?.try_into().ok()
}

pub fn to_case(cx: &mut Context, this: Value, method: &str, case: Case) -> JsResult {
    let string = this_string(cx, this, method)?;
    let Some(ascii) = string.units().as_ascii() else {
        return match map_units(string.units(), case) {
            Some(units) => Ok(JsString::from_utf16(cx, &units).into()),
            None => map_text(cx, string, if case == Case::Upper { &str::to_uppercase } else { &str::to_lowercase }),
        };
    };
    let convert = |byte: u8| case.of_ascii(byte.into()) as u8;
    let converted = match *ascii.as_bytes() {
        [byte] => JsString::character(convert(byte)),
        _ if ascii.bytes().all(|byte| convert(byte) == byte) => string,
        _ => JsString::fill_latin1(cx, ascii.len(), |target| {
            target.iter_mut().zip(ascii.as_bytes()).for_each(|(to, &from)| *to = convert(from));
        }),
    };
    Ok(converted.into())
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
        Some("NFD") => |text| DecomposingNormalizerBorrowed::new_nfd().normalize_utf16(text),
        Some("NFKD") => |text| DecomposingNormalizerBorrowed::new_nfkd().normalize_utf16(text),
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
