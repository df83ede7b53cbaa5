//! `toLocaleString`, in the default format of `en-US`.

use ingot_text::locale::{asks_for_default, group_thousands};

use crate::now::system_zone;
use crate::prelude::*;

/// The abbreviations that `en-US` has for zones west of Greenwich. Other zones show their offset.
const ZONE_NAMES: &[&str] =
    &["AST", "ADT", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT", "AKST", "AKDT", "HST"];

pub fn format(cx: &mut Context, record: Record, args: Args) -> JsResult<String> {
    if !asks_for_default(args) {
        return cx.range_error(
            "Formatting Temporal objects with options, or in a locale other than en-US, is not supported",
        );
    }
    let is_whole_date = !matches!(record, Record::PlainYearMonth(_) | Record::PlainMonthDay(_));
    let fits = |calendar| calendar == Calendar::GREGORIAN || (is_whole_date && calendar == Calendar::ISO);
    if !record.calendar().is_none_or(fits) {
        return cx.range_error("Mismatched calendars.");
    }
    Ok(match record {
        Record::Duration(inner) => duration(&inner),
        Record::Instant(inner) => {
            date_time(&inner.to_zoned_date_time_iso(system_zone(cx)?).or_throw(cx)?.to_plain_date_time())
        }
        Record::PlainDate(inner) => date(&inner),
        Record::PlainDateTime(inner) => date_time(&inner),
        Record::PlainMonthDay(inner) => format!("{}/{}", inner.month_code().to_month_integer(), inner.day()),
        Record::PlainTime(inner) => time(inner),
        Record::PlainYearMonth(inner) => format!("{}/{}", inner.month(), year_of_era(inner.year())),
        Record::ZonedDateTime(inner) => format!("{} {}", date_time(&inner.to_plain_date_time()), zone(cx, &inner)?),
    })
}

fn year_of_era(year: i32) -> i32 {
    if year > 0 { year } else { 1 - year }
}

fn date(date: &PlainDate) -> String {
    format!("{}/{}/{}", date.month(), date.day(), year_of_era(date.year()))
}

fn time(time: PlainTime) -> String {
    let half = if time.hour() < 12 { "AM" } else { "PM" };
    format!("{}:{:02}:{:02} {half}", (time.hour() + 11) % 12 + 1, time.minute(), time.second())
}

fn date_time(both: &PlainDateTime) -> String {
    format!("{}, {}", date(&both.to_plain_date()), time(both.to_plain_time()))
}

fn zone(cx: &mut Context, zoned: &ZonedDateTime) -> JsResult<String> {
    let id = zoned.time_zone().identifier().or_throw(cx)?;
    let minutes = zoned.offset_nanoseconds() / 60_000_000_000;
    let instant = jiff::Timestamp::from_millisecond(zoned.epoch_milliseconds());
    if let (Ok(zone), Ok(instant)) = (jiff::tz::TimeZone::get(&id), instant) {
        let info = zone.to_offset_info(instant);
        if info.abbreviation() == "UTC" || (minutes < 0 && ZONE_NAMES.contains(&info.abbreviation())) {
            return Ok(info.abbreviation().to_owned());
        }
    }
    let sign = if minutes < 0 { '-' } else { '+' };
    Ok(match (minutes.abs() / 60, minutes.abs() % 60) {
        (0, 0) => "GMT".to_owned(),
        (hours, 0) => format!("GMT{sign}{hours}"),
        (hours, minutes) => format!("GMT{sign}{hours}:{minutes:02}"),
    })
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
