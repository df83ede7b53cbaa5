//! `Date` and its prototype.

mod calendar;
mod format;
mod parse;
mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

use ingot_core::ordinary_to_primitive;
use ingot_core::prelude::*;

use self::calendar::{DAY, Fields, HOUR, MILLISECOND, MINUTE, MONTH, MS_PER_MINUTE, SECOND, YEAR, clip};
use crate::{locale, text_result};

object_class! {
    pub struct DateObject {
        /// Milliseconds since the epoch, or NaN.
        time: f64,
    } as Class::new("Date").summarized_by(summarize);
}

const INVALID: &str = "Invalid Date";

pub static DATE: Intrinsic = Intrinsic::constructor(
    "Date",
    7,
    construct,
    &PROTOTYPE,
    &[
        Builtin::method("now", 0, |_, _, _| Ok(Value::number(now()))),
        Builtin::method("parse", 1, |cx, _, args| Ok(Value::number(parse_string(args.get(0).to_string(cx)?)))),
        Builtin::method("UTC", 7, |cx, _, args| Ok(Value::number(clip(time_from_fields(cx, args)?)))),
    ],
);

macro_rules! getter {
    ($name:literal, $zone:ident, |$time:ident| $result:expr) => {
        Builtin::method($name, 0, |cx, this, _| get(cx, this, Zone::$zone, |$time| $result))
    };
    ($name:literal, $zone:ident, $field:ident) => {
        getter!($name, $zone, |time| calendar::split(time)[$field])
    };
}

macro_rules! setter {
    ($name:literal, $zone:ident, $first:ident..=$last:ident) => {
        Builtin::method($name, ($last - $first + 1) as u16, |cx, this, args| {
            let date = this.receiver(cx, concat!("Date.prototype.", $name))?;
            set(cx, date, Zone::$zone, $first, $last, &args)
        })
    };
}

macro_rules! formatter {
    ($name:literal, $format:path) => {
        NativeCode::new($name, 0, |cx, this, _| print(cx, this, concat!("Date.prototype.", $name), $format))
    };
}

macro_rules! locale_formatter {
    ($name:literal, $format:path) => {
        Builtin::method($name, 0, |cx, this, args| {
            let time = this.downcast::<DateObject>().map(|date| date.time()).filter(|time| !time.is_nan());
            time.and_then(|time| locale::format_specially(cx, key!($name), Value::number(time), args))
                .unwrap_or_else(|| print(cx, this, concat!("Date.prototype.", $name), $format))
        })
    };
}

static TO_UTC_STRING: Intrinsic = Intrinsic::function(formatter!("toUTCString", format::utc), &[]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &DATE),
    Builtin::native(formatter!("toString", format::local)),
    Builtin::native(formatter!("toDateString", format::local_date)),
    Builtin::native(formatter!("toTimeString", format::local_time)),
    Builtin::method("toISOString", 0, to_iso_string),
    Builtin::object("toUTCString", &TO_UTC_STRING),
    Builtin::object("toGMTString", &TO_UTC_STRING),
    getter!("getDate", Local, DAY),
    setter!("setDate", Local, DAY..=DAY),
    getter!("getDay", Local, |time| calendar::weekday(time)),
    getter!("getFullYear", Local, YEAR),
    setter!("setFullYear", Local, YEAR..=DAY),
    getter!("getHours", Local, HOUR),
    setter!("setHours", Local, HOUR..=MILLISECOND),
    getter!("getMilliseconds", Local, MILLISECOND),
    setter!("setMilliseconds", Local, MILLISECOND..=MILLISECOND),
    getter!("getMinutes", Local, MINUTE),
    setter!("setMinutes", Local, MINUTE..=MILLISECOND),
    getter!("getMonth", Local, MONTH),
    setter!("setMonth", Local, MONTH..=DAY),
    getter!("getSeconds", Local, SECOND),
    setter!("setSeconds", Local, SECOND..=MILLISECOND),
    Builtin::method("getTime", 0, get_time),
    Builtin::method("setTime", 1, set_time),
    getter!("getTimezoneOffset", Utc, |time| (-zone::offset(time) / MS_PER_MINUTE) as i32),
    getter!("getUTCDate", Utc, DAY),
    setter!("setUTCDate", Utc, DAY..=DAY),
    getter!("getUTCDay", Utc, |time| calendar::weekday(time)),
    getter!("getUTCFullYear", Utc, YEAR),
    setter!("setUTCFullYear", Utc, YEAR..=DAY),
    getter!("getUTCHours", Utc, HOUR),
    setter!("setUTCHours", Utc, HOUR..=MILLISECOND),
    getter!("getUTCMilliseconds", Utc, MILLISECOND),
    setter!("setUTCMilliseconds", Utc, MILLISECOND..=MILLISECOND),
    getter!("getUTCMinutes", Utc, MINUTE),
    setter!("setUTCMinutes", Utc, MINUTE..=MILLISECOND),
    getter!("getUTCMonth", Utc, MONTH),
    setter!("setUTCMonth", Utc, MONTH..=DAY),
    getter!("getUTCSeconds", Utc, SECOND),
    setter!("setUTCSeconds", Utc, SECOND..=MILLISECOND),
    Builtin::method("valueOf", 0, get_time),
    getter!("getYear", Local, |time| calendar::split(time)[YEAR] - 1900),
    Builtin::method("setYear", 1, set_year),
    Builtin::method("toJSON", 1, to_json),
    locale_formatter!("toLocaleString", format::english),
    locale_formatter!("toLocaleDateString", format::english_date),
    locale_formatter!("toLocaleTimeString", format::english_time),
    Builtin::method("@@toPrimitive", 1, to_primitive).with(Attributes::CONFIGURABLE),
]);

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Local,
    Utc,
}

impl DateObject {
    /// What the clocks of `zone` show, unless the date is invalid.
    #[inline]
    fn time_in(&self, zone: Zone) -> Option<i64> {
        let time = Some(self.time()).filter(|time| !time.is_nan())? as i64;
        Some(if zone == Zone::Local { time + zone::offset(time) } else { time })
    }

    fn update(&self, time: f64) -> JsResult {
        self.set_time(clip(time));
        Ok(Value::number(self.time()))
    }

    fn text(&self, format: fn(i64) -> String) -> String {
        self.time_in(Zone::Utc).map_or_else(|| INVALID.into(), format)
    }
}

fn summarize(cx: &mut Context, date: JsObject) -> JsString {
    JsString::new(cx, &date.expect::<DateObject>().text(format::iso))
}

fn now() -> f64 {
    match SystemTime::now().duration_since(UNIX_EPOCH) {
        Ok(elapsed) => elapsed.as_millis() as i64 as f64,
        Err(early) => -(early.duration().as_millis() as f64),
    }
}

fn parse_string(text: JsString) -> f64 {
    text.units().as_ascii().map_or_else(|| parse::parse(&text.to_string()), parse::parse)
}

/// ECMA-262 `sec-date`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if args.new_target().is_undefined() {
        return text_result(cx, &format::local(now() as i64));
    }
    let time = match *args {
        [] => now(),
        [value] if let Some(date) = value.downcast::<DateObject>() => date.time(),
        [value] => {
            let primitive = value.to_primitive(cx, Hint::Default)?;
            primitive.as_string().map_or_else(|| primitive.to_number(cx), |text| Ok(parse_string(text)))?
        }
        _ => zone::to_utc(time_from_fields(cx, args)?),
    };
    let prototype = PROTOTYPE.for_new_target(cx, args.new_target())?;
    Ok(DateObject::create(cx, prototype, clip(time)).into())
}

fn time_from_fields(cx: &mut Context, args: Args) -> JsResult<f64> {
    let mut fields: Fields<f64> = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(args.iter()) {
        *field = argument.to_number(cx)?;
    }
    fields[YEAR] = full_year(fields[YEAR]);
    Ok(calendar::join(fields))
}

/// ECMA-262 `sec-makefullyear`
fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

#[inline(always)]
fn this_date(cx: &mut Context, this: Value) -> JsResult<Gc<DateObject>> {
    this.downcast().map_or_else(|| cx.type_error("this is not a Date object."), Ok)
}

fn get_time(cx: &mut Context, this: Value, _: Args) -> JsResult {
    Ok(Value::number(this_date(cx, this)?.time()))
}

#[inline(always)]
fn get(cx: &mut Context, this: Value, zone: Zone, field: impl Fn(i64) -> i32) -> JsResult {
    Ok(this_date(cx, this)?.time_in(zone).map(field).map_or(Value::NAN, Value::smi))
}

fn set_time(cx: &mut Context, this: Value, args: Args) -> JsResult {
    this.receiver::<DateObject>(cx, "Date.prototype.setTime")?.update(args.get(0).to_number(cx)?)
}

/// Replaces the field `first`, and those up to `last` that there are values for.
fn set(cx: &mut Context, date: Gc<DateObject>, zone: Zone, first: usize, last: usize, values: &[Value]) -> JsResult {
    let time = date.time_in(zone);
    let fields = convert_fields(cx, time, first, last, values)?;
    if time.is_none() && first != YEAR {
        return Ok(Value::NAN);
    }
    let time = calendar::join(fields);
    date.update(if zone == Zone::Local { zone::to_utc(time) } else { time })
}

#[inline(always)]
fn convert_fields(
    cx: &mut Context,
    time: Option<i64>,
    first: usize,
    last: usize,
    values: &[Value],
) -> JsResult<Fields<f64>> {
    let mut fields = calendar::split(time.unwrap_or(0)).map(f64::from);
    fields[first] = f64::NAN;
    for (field, value) in fields[first..=last].iter_mut().zip(values) {
        *field = value.to_number(cx)?;
    }
    Ok(fields)
}

/// ECMA-262 `sec-date.prototype.setyear`
fn set_year(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let date = this.receiver::<DateObject>(cx, "Date.prototype.setYear")?;
    let mut fields = convert_fields(cx, date.time_in(Zone::Local), YEAR, YEAR, &args)?;
    fields[YEAR] = full_year(fields[YEAR]);
    date.update(zone::to_utc(calendar::join(fields)))
}

fn print(cx: &mut Context, this: Value, method: &str, format: fn(i64) -> String) -> JsResult {
    let text = this.receiver::<DateObject>(cx, method)?.text(format);
    text_result(cx, &text)
}

fn to_iso_string(cx: &mut Context, this: Value, _: Args) -> JsResult {
    match this.receiver::<DateObject>(cx, "Date.prototype.toISOString")?.time_in(Zone::Utc) {
        Some(time) => text_result(cx, &format::iso(time)),
        None => cx.range_error("Invalid time value"),
    }
}

/// ECMA-262 `sec-date.prototype.tojson`
fn to_json(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let object = Value::from(this.to_object(cx)?);
    if object.to_primitive(cx, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    object.invoke(cx, key!("toISOString"), &[])
}

/// ECMA-262 `sec-date.prototype-%symbol.toprimitive%`
fn to_primitive(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let Some(object) = this.as_object() else {
        return cx.incompatible_receiver("Date.prototype [ @@toPrimitive ]", this);
    };
    let hint = match args.get(0).as_string() {
        Some(hint) if hint.is("string") || hint.is("default") => Hint::String,
        Some(hint) if hint.is("number") => Hint::Number,
        _ => return cx.type_error(format_args!("Invalid hint: {}", describe(args.get(0)))),
    };
    ordinary_to_primitive(cx, object, hint)
}
