//! Operators and conversions.

use std::cmp::Ordering;

use ingot_abi::operations::ErrorKind;

use crate::operators::{self, Arithmetic};
use crate::prelude::*;
use crate::string::block::{self, Block};
use crate::{bigint, error, intrinsics, number};

#[inline(always)]
fn on_numbers(operator: Arithmetic, lhs: Value, rhs: Value) -> Option<Value> {
    if let (Some(a), Some(b)) = (lhs.as_smi(), rhs.as_smi())
        && let Some(result) = operator.on_smis(a, b)
    {
        return Some(result);
    }
    Some(operator.on_numbers(lhs.as_number()?, rhs.as_number()?))
}

#[inline(always)]
fn binary(cx: &mut Context, operator: Arithmetic, lhs: Value, rhs: Value) -> JsResult {
    match on_numbers(operator, lhs, rhs) {
        Some(result) => Ok(result),
        None if let Some(result) = bigint::on_words(operator, lhs, rhs) => Ok(result.into()),
        None if operator == Arithmetic::Add => add_others(cx, lhs, rhs),
        None => operators::arithmetic(cx, operator, lhs, rhs),
    }
}

#[inline(never)]
fn add_others(cx: &mut Context, lhs: Value, rhs: Value) -> JsResult {
    match (lhs.as_string(), rhs.as_string()) {
        (Some(lhs), Some(rhs)) => lhs.concat(cx, rhs).map(Value::from),
        (Some(_), None) if rhs.is_number() => concat(cx, &[lhs, rhs]),
        (None, Some(_)) if lhs.is_number() => concat(cx, &[lhs, rhs]),
        _ => operators::arithmetic(cx, Arithmetic::Add, lhs, rhs),
    }
}

macro_rules! binary_operators {
    ($($name:ident: $operator:ident),* $(,)?) => {$(
        #[inline(always)]
        pub fn $name(cx: &mut Context, lhs: Value, rhs: Value) -> JsResult {
            binary(cx, Arithmetic::$operator, lhs, rhs)
        }
    )*};
}
binary_operators! {
    add: Add, subtract: Subtract, multiply: Multiply, divide: Divide, remainder: Remainder, power: Power,
    bit_and: BitAnd, bit_or: BitOr, bit_xor: BitXor,
    shift_left: ShiftLeft, shift_right: ShiftRight, shift_right_unsigned: ShiftRightUnsigned,
}

macro_rules! unary_operators {
    ($($name:ident: $operator:ident $constant:literal),* $(,)?) => {$(
        #[inline(always)]
        pub fn $name(cx: &mut Context, value: Value) -> JsResult {
            on_numbers(Arithmetic::$operator, value, Value::smi($constant))
                .map_or_else(|| operators::with_constant(cx, Arithmetic::$operator, value, $constant), Ok)
        }
    )*};
}
unary_operators! { negate: Multiply -1, bit_not: BitXor -1, increment: Add 1, decrement: Subtract 1 }

macro_rules! comparisons {
    ($($name:ident: $operator:tt),* $(,)?) => {$(
        #[inline(always)]
        pub fn $name(cx: &mut Context, lhs: Value, rhs: Value) -> JsResult {
            if let (Some(a), Some(b)) = (lhs.as_smi(), rhs.as_smi()) {
                return Ok((a $operator b).into());
            }
            Ok(match (lhs.as_number(), rhs.as_number()) {
                (Some(a), Some(b)) => a $operator b,
                _ if let (Some(a), Some(b)) = (lhs.as_string(), rhs.as_string()) => a.compare(b) $operator Ordering::Equal,
                _ => operators::compare(cx, lhs, rhs)?.is_some_and(|order| order $operator Ordering::Equal),
            }
            .into())
        }
    )*};
}
comparisons! { less: <, less_equal: <=, greater: >, greater_equal: >= }

#[inline(always)]
pub fn loose_equal(cx: &mut Context, lhs: Value, rhs: Value) -> JsResult {
    if rhs.is_nullish() {
        return Ok(lhs.is_nullish().into());
    }
    if (lhs.is_smi() && rhs.is_smi()) || (lhs.is_string() && rhs.is_string()) {
        return Ok(lhs.strict_equals(rhs).into());
    }
    operators::loose_equals(cx, lhs, rhs).map(Value::from)
}

#[inline(always)]
pub fn strict_equal(_: &mut Context, lhs: Value, rhs: Value) -> Value {
    (if lhs.is_smi() && rhs.is_smi() { lhs == rhs } else { lhs.strict_equals(rhs) }).into()
}

#[inline(always)]
pub fn not(_: &mut Context, value: Value) -> Value {
    (!value.to_boolean()).into()
}

#[inline(always)]
pub fn truthy(_: &mut Context, value: Value) -> usize {
    value.to_boolean().into()
}

#[inline(always)]
pub fn type_of(_: &mut Context, value: Value) -> Value {
    value.type_of().into()
}

#[inline(always)]
pub fn instance_of(cx: &mut Context, value: Value, constructor: Value) -> JsResult {
    operators::instance_of(cx, value, constructor).map(Value::from)
}

#[inline(always)]
pub fn to_number(cx: &mut Context, value: Value) -> JsResult {
    if value.is_number() { Ok(value) } else { value.to_number(cx).map(Value::number) }
}

#[inline(always)]
pub fn to_numeric(cx: &mut Context, value: Value) -> JsResult {
    if value.is_number() { Ok(value) } else { value.to_numeric(cx) }
}

#[inline(always)]
pub fn to_text(cx: &mut Context, value: Value) -> JsResult {
    if value.is_number() { Ok(value) } else { value.to_string(cx).map(Value::from) }
}

#[inline(always)]
pub fn to_key(cx: &mut Context, value: Value) -> JsResult {
    if value.is_number() || value.is_string() { Ok(value) } else { Ok(value.to_property_key(cx)?.to_value(cx)) }
}

#[inline(always)]
pub fn to_object(cx: &mut Context, value: Value) -> JsResult {
    value.to_object(cx).map(Value::from)
}

#[inline(always)]
pub fn sloppy_this(cx: &mut Context, value: Value) -> JsResult {
    if value.is_nullish() { Ok(intrinsics::GLOBAL.value(cx)) } else { to_object(cx, value) }
}

#[inline(always)]
pub fn is_object(_: &mut Context, value: Value) -> Value {
    value.is_object().into()
}

/// Up to this many units are gathered on the stack. Longer parts are joined as ropes, which copies nothing.
const SHORT_TEXT: usize = 192;

#[inline]
fn short_text<'a>(part: Value) -> Option<&'a [u8]> {
    part.as_string()?.flat_latin1().filter(|text| text.len() <= SHORT_TEXT / 3)
}

/// Short strings and small integers go straight into the result.
#[inline(never)]
pub fn concat(cx: &mut Context, parts: &[Value]) -> JsResult {
    let length = parts.iter().try_fold(0, |length, &part| match part.as_smi() {
        Some(integer) => Some(length + number::short_integer_length(integer)?),
        None => Some(length + short_text(part)?.len()),
    });
    let Some(length) = length.filter(|length| (2..=SHORT_TEXT).contains(length)) else { return concat_any(cx, parts) };
    let fill = |target: &mut [u8]| {
        let mut at = 0;
        for &part in parts {
            if let Some((digits, count)) = part.as_smi().and_then(number::short_integer) {
                block::copy_word(digits, count, &mut target[at..]);
                at += count;
            } else if let Some(text) = short_text(part) {
                block::copy(text, &mut target[at..]);
                at += text.len();
            }
        }
    };
    Ok(JsString::fill_latin1_loosely(cx, length, fill).into())
}

#[inline(never)]
fn concat_any(cx: &mut Context, parts: &[Value]) -> JsResult {
    let mut result = JsString::empty();
    let mut pending = [0; SHORT_TEXT + Block::LENGTH];
    let mut length = 0;
    let mut digits = number::Digits::new();
    for &part in parts {
        let text = match digits.format_value(part) {
            Some(digits) => Some(digits.as_bytes()),
            None => short_text(part),
        };
        if length > 0 && text.is_none_or(|text| length + text.len() > SHORT_TEXT) {
            let gathered = JsString::from_latin1(cx, &pending[..std::mem::take(&mut length)]);
            result = result.concat(cx, gathered)?;
        }
        match text {
            Some(text) => {
                block::copy(text, &mut pending[length..]);
                length += text.len();
            }
            None => result = result.concat(cx, super::string_operand(part))?,
        }
    }
    let gathered = JsString::from_latin1(cx, &pending[..length]);
    if result.is_empty() { Ok(gathered.into()) } else { result.concat(cx, gathered).map(Value::from) }
}

pub fn new_error(cx: &mut Context, kind: Value, parts: &[Value]) -> Value {
    let prototypes = [
        (ErrorKind::Type, &error::TYPE_ERROR_PROTOTYPE),
        (ErrorKind::Reference, &error::REFERENCE_ERROR_PROTOTYPE),
        (ErrorKind::Range, &error::RANGE_ERROR_PROTOTYPE),
        (ErrorKind::Syntax, &error::SYNTAX_ERROR_PROTOTYPE),
    ];
    let prototype = prototypes.into_iter().find(|&(known, _)| kind.as_integer() == Some(known as i64));
    let message = std::fmt::from_fn(|f| parts.iter().try_for_each(|&part| write!(f, "{}", describe(part))));
    cx.new_error(prototype.map_or(&error::ERROR_PROTOTYPE, |(_, prototype)| prototype), &message).into()
}
