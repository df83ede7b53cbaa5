//! `toLocaleString`, and what `Intl.DateTimeFormat` needs to know of an object. Either can be linked without the
//! other, so the two meet in [`FORMATTERS`].

use ingot_text::locale::{FORMATTERS, asks_for_default, group_thousands};

use crate::prelude::*;

pub fn format(cx: &mut Context, this: Value, record: Record, args: Args) -> JsResult {
    match (record, FORMATTERS.get(cx).get(cx, key!("toLocaleString"))?.defined()) {
        (Record::Duration(inner), _) if asks_for_default(args) => Ok(JsString::new(cx, &duration(&inner)).into()),
        (Record::Duration(_), _) => {
            cx.range_error("Formatting a duration with options, or not in en-US, is not supported by ingot")
        }
        (_, Some(format)) => format.call(cx, this, &args),
        (_, None) => cx.range_error("Locale data is linked only into programs that name this method"),
    }
}

/// The class of `this`, its milliseconds since the epoch, its calendar and its zone. A plain object counts as UTC.
pub fn describe_slots(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let Some(record) = Record::of(this) else { return Ok(Value::UNDEFINED) };
    let (class, nanoseconds) = match &record {
        Record::Duration(_) => return Ok(Value::UNDEFINED),
        Record::Instant(inner) => ("Instant", *inner.epoch_nanoseconds()),
        Record::PlainDate(inner) => ("PlainDate", inner.epoch_ns_for_utc()),
        Record::PlainDateTime(inner) => ("PlainDateTime", inner.epoch_ns_for_utc()),
        Record::PlainMonthDay(inner) => ("PlainMonthDay", inner.epoch_ns_for_utc()),
        Record::PlainTime(inner) => ("PlainTime", inner.epoch_ns_for_utc()),
        Record::PlainYearMonth(inner) => ("PlainYearMonth", inner.epoch_ns_for_utc()),
        Record::ZonedDateTime(inner) => ("ZonedDateTime", *inner.epoch_nanoseconds()),
    };
    let zone = match &record {
        Record::ZonedDateTime(inner) => Some(inner.time_zone().identifier().or_throw(cx)?),
        _ => None,
    };
    let mut text = |text: Option<&str>| text.map_or(Value::UNDEFINED, |text| JsString::new(cx, text).into());
    let slots = [
        text(Some(class)),
        Value::number(nanoseconds.as_i128().div_euclid(1_000_000) as f64),
        text(record.calendar().map(|calendar| calendar.identifier())),
        text(zone.as_deref()),
    ];
    Ok(JsArray::from_values(cx, &slots).into())
}

fn duration(duration: &Duration) -> String {
    let size = duration.abs();
    let units = [
        (size.years().into(), "yr", "s"),
        (size.months().into(), "mth", "s"),
        (size.weeks().into(), "wk", "s"),
        (size.days().into(), "day", "s"),
        (size.hours().into(), "hr", ""),
        (size.minutes().into(), "min", ""),
        (size.seconds().into(), "sec", ""),
        (size.milliseconds().into(), "ms", ""),
        (size.microseconds(), "μs", ""),
        (size.nanoseconds(), "ns", ""),
    ];
    let parts = units.into_iter().filter(|&(count, ..)| count != 0).map(|(count, name, plural)| {
        format!("{} {name}{}", group_thousands(&count.to_string()), if count == 1 { "" } else { plural })
    });
    let sign = if (duration.sign() as i8) < 0 { "-" } else { "" };
    format!("{sign}{}", parts.collect::<Vec<_>>().join(", "))
}
