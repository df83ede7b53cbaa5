//! The functions of the global object that parse numbers and code text.

mod percent;

use std::borrow::Cow;

use ingot_core::number;
use ingot_core::prelude::*;

use crate::string::wide;

pub static PARSE_FLOAT: Intrinsic = Intrinsic::function(NativeCode::new("parseFloat", 1, parse_float), &[]);
pub static PARSE_INT: Intrinsic = Intrinsic::function(NativeCode::new("parseInt", 2, parse_int), &[]);

pub static FUNCTIONS: &[Builtin] = &[
    Builtin::object("parseFloat", &PARSE_FLOAT),
    Builtin::object("parseInt", &PARSE_INT),
    Builtin::method("decodeURI", 1, |cx, _, args| {
        decode(cx, args, |text| percent::decode_uri(text, percent::RESERVED))
    }),
    Builtin::method("decodeURIComponent", 1, |cx, _, args| decode(cx, args, |text| percent::decode_uri(text, b""))),
    Builtin::method("encodeURI", 1, |cx, _, args| {
        encode(cx, args, |text| percent::encode_uri(text, percent::RESERVED))
    }),
    Builtin::method("encodeURIComponent", 1, |cx, _, args| encode(cx, args, |text| percent::encode_uri(text, b""))),
    Builtin::method("escape", 1, |cx, _, args| encode(cx, args, |text| Some(percent::escape(text.iter())))),
    Builtin::method("unescape", 1, |cx, _, args| decode(cx, args, |text| Some(percent::unescape(text)))),
    Builtin::method("isFinite", 1, |cx, _, args| Ok(args.get(0).to_number(cx)?.is_finite().into())),
    Builtin::method("isNaN", 1, |cx, _, args| Ok(args.get(0).to_number(cx)?.is_nan().into())),
];

fn encode(cx: &mut Context, args: Args, code: fn(Units) -> Option<Vec<u8>>) -> JsResult {
    let Some(bytes) = code(args.get(0).to_string(cx)?.units()) else { return cx.uri_error("URI malformed") };
    JsString::check_length(cx, bytes.len())?;
    Ok(JsString::from_latin1(cx, &bytes).into())
}

fn decode(cx: &mut Context, args: Args, code: fn(&[u16]) -> Option<Vec<u16>>) -> JsResult {
    let Some(units) = code(&wide(args.get(0).to_string(cx)?.units())) else { return cx.uri_error("URI malformed") };
    Ok(JsString::from_utf16(cx, &units).into())
}

/// The start of `text` that a number could be in, without leading space.
#[inline(always)]
fn numeric_prefix(text: Units<'_>) -> Cow<'_, [u8]> {
    match if text.get(0).is_some_and(|first| (0x21..0x7F).contains(&first)) { text } else { text.trim_start() } {
        Units::Latin1(bytes) => bytes.into(),
        units => units.iter().map_while(|unit| u8::try_from(unit).ok().filter(u8::is_ascii_graphic)).collect(),
    }
}

fn split_sign(text: &[u8]) -> (f64, &[u8]) {
    match text {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] | rest => (1.0, rest),
    }
}

/// ECMA-262 `sec-parsefloat-string`
fn parse_float(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let text = numeric_prefix(args.get(0).to_string(cx)?.units());
    let (sign, digits) = split_sign(&text);
    let magnitude = match digits {
        [b'0'..=b'9' | b'.', ..] => fast_float2::parse_partial(digits).map_or(f64::NAN, |(x, _)| x),
        _ if digits.starts_with(b"Infinity") => f64::INFINITY,
        _ => f64::NAN,
    };
    Ok(Value::number(sign * magnitude))
}

/// ECMA-262 `sec-parseint-string-radix`
fn parse_int(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let text = args.get(0).to_string(cx)?;
    let radix = args.get(1).to_uint32(cx)?;
    let text = numeric_prefix(text.units());
    let (sign, text) = split_sign(&text);
    let (radix, text) = match (radix, text) {
        (0 | 16, [b'0', b'x' | b'X', rest @ ..]) => (16, rest),
        (0, _) => (10, text),
        (2..=36, _) => (radix, text),
        _ => return Ok(Value::NAN),
    };
    let values = text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
    let append =
        |(count, x): (usize, u64), digit| (count + 1, x.wrapping_mul(radix.into()).wrapping_add(u64::from(digit)));
    let (count, exact) = values.clone().fold((0, 0), append);
    // Ten digits in any radix are a safe integer.
    if (1..=10).contains(&count) && (sign > 0.0 || exact != 0) {
        return Ok(Value::integer(if sign > 0.0 { exact as i64 } else { -(exact as i64) }));
    }
    let estimate = values.fold(0.0, |x, digit| x * f64::from(radix) + f64::from(digit));
    let magnitude = match radix {
        _ if count == 0 => None,
        _ if estimate <= number::MAX_SAFE_INTEGER as f64 => Some(estimate),
        10 => fast_float2::parse(&text[..count]).ok(),
        _ if radix.is_power_of_two() => number::parse_power_of_two(&text[..count], radix),
        _ => Some(estimate),
    };
    Ok(Value::number(sign * magnitude.unwrap_or(f64::NAN)))
}
