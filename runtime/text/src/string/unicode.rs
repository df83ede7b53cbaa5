//! The methods of strings that know about Unicode: case, normalization and well-formedness.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use ingot_core::prelude::*;

use super::this_string;
use crate::locale;

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Lower,
    Upper,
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

pub fn to_case(cx: &mut Context, this: Value, method: &str, case: Case) -> JsResult {
    let string = this_string(cx, this, method)?;
    let Some(ascii) = string.units().as_ascii() else {
        return map_text(cx, string, if case == Case::Upper { &str::to_uppercase } else { &str::to_lowercase });
    };
    let first_to_change = if case == Case::Upper { b'a' } else { b'A' };
    let changes = |byte: u8| byte.wrapping_sub(first_to_change) < 26;
    let convert = |byte: u8| byte ^ u8::from(changes(byte)) << 5;
    let converted = match *ascii.as_bytes() {
        [byte] => JsString::character(convert(byte)),
        _ if !ascii.bytes().any(changes) => string,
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
    let normalize: fn(&str) -> String = match form.to_string().as_str() {
        "NFC" => |text| ComposingNormalizerBorrowed::new_nfc().normalize(text).into(),
        "NFKC" => |text| ComposingNormalizerBorrowed::new_nfkc().normalize(text).into(),
        "NFD" => |text| DecomposingNormalizerBorrowed::new_nfd().normalize(text).into(),
        "NFKD" => |text| DecomposingNormalizerBorrowed::new_nfkd().normalize(text).into(),
        _ => return cx.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD."),
    };
    if string.units().as_ascii().is_some() { Ok(string.into()) } else { map_text(cx, string, &normalize) }
}

fn has_lone_surrogate(string: JsString) -> bool {
    matches!(string.units(), Units::Utf16(units) if char::decode_utf16(units.iter().copied()).any(|c| c.is_err()))
}

pub fn is_well_formed(cx: &mut Context, this: Value, _: Args) -> JsResult {
    Ok((!has_lone_surrogate(this_string(cx, this, "isWellFormed")?)).into())
}

pub fn to_well_formed(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let string = this_string(cx, this, "toWellFormed")?;
    Ok(if has_lone_surrogate(string) { JsString::new(cx, &string.to_string()) } else { string }.into())
}
