//! `Number` and its prototype.

pub mod format;

use std::ops::RangeInclusive;

use ingot_core::intrinsics::NUMBER_PROTOTYPE;
use ingot_core::number::{self, MAX_SAFE_INTEGER};
use ingot_core::prelude::*;

use crate::{global, locale, text_result, this_primitive, wrap_if_constructing};

pub static NUMBER: Intrinsic = Intrinsic::constructor(
    "Number",
    1,
    construct,
    &NUMBER_PROTOTYPE,
    &[
        Builtin::method("isFinite", 1, |_, _, args| test(args, f64::is_finite)),
        Builtin::method("isInteger", 1, |_, _, args| test(args, is_integer)),
        Builtin::method("isNaN", 1, |_, _, args| test(args, f64::is_nan)),
        Builtin::method("isSafeInteger", 1, |_, _, args| test(args, is_safe_integer)),
        Builtin::object("parseFloat", &global::PARSE_FLOAT),
        Builtin::object("parseInt", &global::PARSE_INT),
        Builtin::constant("MAX_VALUE", f64::MAX),
        Builtin::constant("MIN_VALUE", 0f64.next_up()),
        Builtin::constant("NaN", f64::NAN),
        Builtin::constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        Builtin::constant("POSITIVE_INFINITY", f64::INFINITY),
        Builtin::constant("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER as f64),
        Builtin::constant("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64)),
        Builtin::constant("EPSILON", f64::EPSILON),
    ],
);

pub static METHODS: &[Builtin] = &[
    Builtin::object("constructor", &NUMBER),
    Builtin::method("toExponential", 1, to_exponential),
    Builtin::method("toFixed", 1, to_fixed),
    Builtin::method("toPrecision", 1, to_precision),
    Builtin::method("toString", 1, to_string),
    Builtin::method("valueOf", 0, |cx, this, _| this_number(cx, this, "valueOf").map(Value::number)),
    Builtin::method("toLocaleString", 0, to_locale_string),
];

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let numeric = args.first().map_or(Ok(Value::smi(0)), |value| value.to_numeric(cx))?;
    let number = numeric.as_bigint().map_or(numeric, |bigint| Value::number(bigint.to_f64()));
    wrap_if_constructing(cx, number, args, &NUMBER_PROTOTYPE)
}

fn test(args: Args, predicate: fn(f64) -> bool) -> JsResult {
    Ok(args.get(0).as_number().is_some_and(predicate).into())
}

pub fn is_integer(x: f64) -> bool {
    // Any larger number is whole, and a cast is quicker than the C library's `trunc`.
    if x.abs() <= MAX_SAFE_INTEGER as f64 { x as i64 as f64 == x } else { x.is_finite() }
}

fn is_safe_integer(x: f64) -> bool {
    is_integer(x) && x.abs() <= MAX_SAFE_INTEGER as f64
}

fn this_number(cx: &mut Context, this: Value, method: &str) -> JsResult<f64> {
    this_primitive(cx, this, "Number", method, Value::as_number)
}

fn decimal(cx: &mut Context, x: f64) -> JsResult {
    Ok(number::to_string(cx, x).into())
}

fn within(cx: &mut Context, argument: f64, range: RangeInclusive<u8>, what: &str) -> JsResult<usize> {
    let (low, high) = range.into_inner();
    if !(f64::from(low)..=f64::from(high)).contains(&argument) {
        return cx.range_error(format_args!("{what} argument must be between {low} and {high}"));
    }
    Ok(argument as usize)
}

/// The argument of `toString`, for numbers and BigInts.
pub fn radix(cx: &mut Context, argument: Value) -> JsResult<u32> {
    if let Some(radix @ 2..=36) = argument.as_smi() {
        return Ok(radix.cast_unsigned());
    }
    let radix = argument.defined().map_or(Ok(10.0), |radix| radix.to_integer_or_infinity(cx))?;
    Ok(within(cx, radix, 2..=36, "toString() radix")? as u32)
}

/// ECMA-262 `sec-number.prototype.toexponential`
fn to_exponential(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let x = this_number(cx, this, "toExponential")?;
    let decimals = args.get(0).to_integer_or_infinity(cx)?;
    if !x.is_finite() {
        return decimal(cx, x);
    }
    let decimals = within(cx, decimals, 0..=100, "toExponential()")?;
    text_result(cx, &format::exponential(x, args.get(0).defined().map(|_| decimals)))
}

/// ECMA-262 `sec-number.prototype.tofixed`
fn to_fixed(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let x = this_number(cx, this, "toFixed")?;
    let decimals = args.get(0).to_integer_or_infinity(cx)?;
    let decimals = within(cx, decimals, 0..=100, "toFixed() digits")?;
    if let Some(text) = format::short_fixed(cx, x, decimals) {
        return Ok(text);
    }
    if x.abs() < 1e21 { text_result(cx, &format::fixed(x, decimals)) } else { decimal(cx, x) }
}

/// ECMA-262 `sec-number.prototype.toprecision`
fn to_precision(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let x = this_number(cx, this, "toPrecision")?;
    let count = args.get(0).to_integer_or_infinity(cx)?;
    if args.get(0).is_undefined() || !x.is_finite() {
        return decimal(cx, x);
    }
    let count = within(cx, count, 1..=100, "toPrecision()")?;
    text_result(cx, &format::precision(x, count))
}

/// ECMA-262 `sec-number.prototype.tostring`
fn to_string(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let x = this_number(cx, this, "toString")?;
    let radix = radix(cx, args.get(0))?;
    if let Some(integer) = this.as_integer() {
        return Ok(format::Backwards::new().digits(integer.unsigned_abs(), radix, 1).finish(cx, integer < 0));
    }
    if radix == 10 || !x.is_finite() { decimal(cx, x) } else { text_result(cx, &format::in_radix(x, radix)) }
}

fn to_locale_string(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let x = this_number(cx, this, "toLocaleString")?;
    if let Some(result) = locale::format_specially(cx, key!("number"), Value::number(x), args) {
        return result;
    }
    let magnitude = match x {
        _ if x.is_nan() => return decimal(cx, x),
        _ if x.is_infinite() => "∞".into(),
        _ => locale::group_thousands(&format::short(x.abs(), 3)),
    };
    text_result(cx, &format!("{}{magnitude}", if x.is_sign_negative() { "-" } else { "" }))
}
