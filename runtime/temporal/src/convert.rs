//! Conversions of arguments.

use ingot_core::prelude::*;
use temporal_rs::{Calendar, TimeZone, ZonedDateTime};

use crate::object::{Kind, OrThrow, Record, range_error, type_error};

/// `ToTemporalDate` and its like.
pub trait Convert: Sized {
    fn convert_with(cx: &mut Context, item: Value, options: Value) -> JsResult<Self>;

    fn convert(cx: &mut Context, item: Value) -> JsResult<Self> {
        Self::convert_with(cx, item, Value::UNDEFINED)
    }
}

pub type Converter<T> = fn(&mut Context, Value) -> JsResult<T>;

pub fn optional<T>(cx: &mut Context, value: Value, convert: Converter<T>) -> JsResult<Option<T>> {
    value.defined().map(|value| convert(cx, value)).transpose()
}

pub fn property<T>(cx: &mut Context, object: Value, key: PropertyKey, convert: Converter<T>) -> JsResult<Option<T>> {
    let value = object.get(cx, key)?;
    optional(cx, value, convert)
}

/// The text of a value that must be a string.
pub fn text(cx: &mut Context, value: Value) -> JsResult<String> {
    match value.as_string() {
        Some(string) => Ok(format!("{string}")),
        None => type_error(cx, &format!("Expected a string, but got {}.", describe(value))),
    }
}

/// `ToIntegerWithTruncation`. Callers narrow it with saturating casts, which keep it out of range.
pub fn truncated(cx: &mut Context, value: Value) -> JsResult<f64> {
    let number = value.to_number(cx)?;
    if number.is_finite() { Ok(number.trunc()) } else { range_error(cx, "Expected finite integer.") }
}

/// `ToPositiveIntegerWithTruncation`.
pub fn positive(cx: &mut Context, value: Value) -> JsResult<u8> {
    let number = truncated(cx, value)?;
    if number > 0.0 { Ok(number as u8) } else { range_error(cx, "Expected positive integer.") }
}

/// `ToIntegerIfIntegral`.
pub fn integral(cx: &mut Context, value: Value) -> JsResult<f64> {
    let number = value.to_number(cx)?;
    if number.fract() == 0.0 { Ok(number) } else { range_error(cx, "Expected finite integer.") }
}

/// The arguments of a constructor that give a year, a month and a day.
pub fn iso_date(cx: &mut Context, args: Args) -> JsResult<(i32, u8, u8)> {
    Ok((truncated(cx, args.get(0))? as i32, truncated(cx, args.get(1))? as u8, truncated(cx, args.get(2))? as u8))
}

pub fn epoch_nanoseconds(cx: &mut Context, value: Value) -> JsResult<i128> {
    Ok(i128::try_from(value.to_bigint(cx)?.to_ibig()).unwrap_or(i128::MAX))
}

/// The calendar argument of a constructor, which is an identifier.
pub fn calendar_identifier(cx: &mut Context, value: Value) -> JsResult<Calendar> {
    optional(cx, value, text)?.map_or(Ok(Calendar::ISO), |name| Calendar::try_from_utf8(name.as_bytes())).or_throw(cx)
}

/// `ToTemporalCalendarIdentifier`.
pub fn calendar(cx: &mut Context, value: Value) -> JsResult<Calendar> {
    match Record::of(value).and_then(|record| record.calendar()) {
        Some(calendar) => Ok(calendar),
        None => text(cx, value)?.parse::<Calendar>().or_throw(cx),
    }
}

/// `GetTemporalCalendarIdentifierWithISODefault`.
pub fn calendar_of(cx: &mut Context, item: Value) -> JsResult<Calendar> {
    match Record::of(item).and_then(|record| record.calendar()) {
        Some(calendar) => Ok(calendar),
        None => Ok(property(cx, item, key!("calendar"), calendar)?.unwrap_or_default()),
    }
}

/// `ToTemporalTimeZoneIdentifier`.
pub fn time_zone(cx: &mut Context, value: Value) -> JsResult<TimeZone> {
    match ZonedDateTime::of(value) {
        Some(zoned) => Ok(*zoned.time_zone()),
        None => TimeZone::try_from_str(&text(cx, value)?).or_throw(cx),
    }
}
