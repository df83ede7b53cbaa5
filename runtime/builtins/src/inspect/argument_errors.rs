//! Node's errors for arguments of the wrong type or range.

use std::fmt::Display;

use ingot_core::error::{RANGE_ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE};
use ingot_core::prelude::*;

use super::{Options, inspect};

/// Throws `ERR_INVALID_ARG_TYPE`. `expected` is what `typeof` says, or the name of a class.
#[cold]
pub fn invalid_argument<T>(cx: &mut Context, name: &str, expected: &str, value: Value) -> JsResult<T> {
    let relation = if expected.starts_with(char::is_uppercase) { "an instance of" } else { "of type" };
    invalid_type(cx, name, &format!("{relation} {expected}"), value)
}

/// Throws `ERR_INVALID_ARG_TYPE`. `expected` is the text after "must be".
#[inline]
pub fn invalid_type<T>(cx: &mut Context, name: &str, expected: &str, value: Value) -> JsResult<T> {
    let message = type_message(cx, name, expected, value)?;
    cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_TYPE", message)
}

/// Throws `ERR_OUT_OF_RANGE`. `range` is the text after "It must be".
#[cold]
pub fn out_of_range<T>(cx: &mut Context, name: &str, range: impl Display, value: Value) -> JsResult<T> {
    let message = range_message(cx, name, &range, value)?;
    cx.coded_error(&RANGE_ERROR_PROTOTYPE, "ERR_OUT_OF_RANGE", message)
}

#[cold]
pub(super) fn type_message(cx: &mut Context, name: &str, expected: &str, value: Value) -> JsResult<String> {
    let subject = match name {
        _ if name.ends_with(" argument") => name.to_owned(),
        _ if name.contains('.') => format!("\"{name}\" property"),
        _ => format!("\"{name}\" argument"),
    };
    Ok(format!("The {subject} must be {expected}. Received {}", received(cx, value)?))
}

pub(super) fn range_message(cx: &mut Context, name: &str, range: &dyn Display, value: Value) -> JsResult<String> {
    let number = value.as_bigint().map(JsBigInt::to_f64).or(value.as_number());
    let separates_digits = number.is_some_and(|number| number.fract() == 0.0 && number.abs() > 2f64.powi(32));
    let shown = inspect(cx, value, Options { separates_digits, ..Options::default() })?;
    Ok(format!("The value of \"{name}\" is out of range. It must be {range}. Received {shown}"))
}

/// What a message says of a value whose type is wrong.
pub(super) fn received(cx: &mut Context, value: Value) -> JsResult<String> {
    let brief = Options { depth: -1, ..Options::default() };
    Ok(match value.variant() {
        Variant::Undefined | Variant::Null => describe(value).to_string(),
        Variant::Object(object) if object.is_callable() => {
            format!("function {}", describe(object.get(cx, key!("name"))?))
        }
        Variant::Object(object) => match object.get(cx, key!("constructor"))?.as_object() {
            Some(class) => format!("an instance of {}", describe(class.get(cx, key!("name"))?)),
            None => inspect(cx, value, brief)?,
        },
        Variant::String(text) => {
            let text = if text.len() > 28 { format!("{}...", text.units().slice(0..25)) } else { text.to_string() };
            if text.contains('\'') { format!("type string ({text:?})") } else { format!("type string ('{text}')") }
        }
        _ => format!("type {} ({})", value.type_of(), inspect(cx, value, brief)?),
    })
}
