//! `Intl.DateTimeFormat`, in the Gregorian calendar.
//!
//! ICU4X chooses a pattern from a set of fields and one length. ECMA-402 has a width for each field, so the fields of
//! that pattern are then resized.

use std::fmt::Display;

use icu_calendar::Gregorian;
use icu_datetime::fieldsets::builder::{DateFields, FieldSetBuilder};
use icu_datetime::fieldsets::enums::CompositeDateTimeFieldSet;
use icu_datetime::input::{Date, DateTime, Time};
use icu_datetime::options::{Length, TimePrecision};
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_datetime::preferences::HourCycle;
use icu_datetime::{DateTimeFormatterPreferences, FixedCalendarDateTimeFormatter};
use ingot_core::prelude::*;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use writeable::TryWriteable;

use crate::options::Options;
use crate::parts::Parts;
use crate::service::{Service, bound, formatter, service};
use crate::unsupported;

service!(
    DateTimeFormat,
    "Intl.DateTimeFormat",
    [
        Builtin::method("formatToParts", 1, |cx, this, args| {
            formatter::<DateTimeFormat>(cx, this, "formatToParts")?.format(cx, args.get(0))?.to_array(cx)
        }),
        Builtin::getter("format", |cx, this, _| bound::<DateTimeFormat>(cx, this, "format", &FORMAT)),
        Builtin::method("formatRange", 2, |cx, _, _| unsupported(cx, "formatRange")),
    ]
);

static FORMAT: NativeCode = NativeCode::new("", 1, |cx, _, args| {
    formatter::<DateTimeFormat>(cx, args.capture(0), "format")?.format(cx, args.get(0))?.join(cx)
});

/// A method of `Date` that is meant to show the date, the time or both.
pub fn localize(cx: &mut Context, value: Value, args: Args, date: bool, time: bool) -> JsResult {
    let options = Options::new(cx, DateTimeFormat::NAME, args)?;
    DateTimeFormat::with_defaults(cx, &options, [date, time], [date, time])?.format(cx, value)?.join(cx)
}

const WIDTHS: [&str; 5] = ["numeric", "2-digit", "short", "long", "narrow"];
const FIELDS: [&str; 7] = ["weekday", "year", "month", "day", "hour", "minute", "second"];
/// The languages that pad days and months in their short style, but not when numeric fields are asked for.
const UNPADDED: [&str; 5] = ["da", "de", "ja", "nb", "nl"];

/// The width of each of [`FIELDS`].
type Widths = [Option<&'static str>; 7];

pub struct DateTimeFormat {
    zone: TimeZone,
    pattern: DateTimePattern,
    names: FixedCalendarDateTimeNames<Gregorian, CompositeDateTimeFieldSet>,
}

impl Service for DateTimeFormat {
    const NAME: &'static str = "DateTimeFormat";
    const IS_CALLABLE: bool = true;

    fn new(cx: &mut Context, options: &Options, _: Args) -> JsResult<Self> {
        Self::with_defaults(cx, options, [true, true], [true, false])
    }
}

fn checked<T>(cx: &mut Context, result: Result<T, impl Display>) -> JsResult<T> {
    result.or_else(|error| unsupported(cx, format_args!("This date format ({error})")))
}

impl DateTimeFormat {
    /// Unless the options name a field of the `required` halves (date and time), the `default` halves are shown.
    fn with_defaults(cx: &mut Context, options: &Options, required: [bool; 2], default: [bool; 2]) -> JsResult<Self> {
        for name in ["numberingSystem", "era", "dayPeriod", "fractionalSecondDigits", "timeZoneName"] {
            options.only(cx, name, &[])?;
        }
        options.only(cx, "calendar", &["gregory"])?;
        options.only(cx, "hourCycle", &["h11", "h12", "h23"])?;
        options.only(cx, "timeStyle", &["medium", "short"])?;
        options.report_text(cx, "calendar", "gregory");
        let zone = match options.text(cx, "timeZone")? {
            Some(name) => {
                TimeZone::get(&name).or_else(|_| cx.range_error(format_args!("Invalid time zone specified: {name}")))?
            }
            None => TimeZone::try_system().unwrap_or(TimeZone::UTC),
        };
        options.report_text(cx, "timeZone", zone.iana_name().filter(|&name| name != "Etc/UTC").unwrap_or("UTC"));
        let mut preferences = DateTimeFormatterPreferences::from(&options.locale);
        let is_twelve = options.get(cx, "hour12")?.map(Value::to_boolean);
        preferences.hour_cycle = match (is_twelve, options.text(cx, "hourCycle")?.as_deref()) {
            (Some(true), _) | (None, Some("h12")) => Some(HourCycle::H12),
            (None, Some("h11")) => Some(HourCycle::H11),
            (None, None) => preferences.hour_cycle,
            _ => Some(HourCycle::H23),
        };

        let mut widths = Widths::default();
        for (width, name) in widths.iter_mut().zip(FIELDS) {
            let choices = match name {
                "weekday" => &WIDTHS[2..],
                "month" => &WIDTHS[..],
                _ => &WIDTHS[..2],
            };
            *width = options.choice(cx, name, choices)?;
        }
        let date_style = options.choice(cx, "dateStyle", &["full", "long", "medium", "short"])?;
        let time_style = options.choice(cx, "timeStyle", &["medium", "short"])?;
        let pattern = if date_style.or(time_style).is_some() {
            if let Some(index) = widths.iter().position(Option::is_some) {
                return cx.type_error(format_args!("Can't set option {} when a style is used", FIELDS[index]));
            }
            styled_pattern(cx, preferences, date_style, time_style)?
        } else {
            let given = [&widths[..4], &widths[4..]].map(|half| half.iter().any(Option::is_some));
            if !(required[0] && given[0] || required[1] && given[1]) {
                for (range, _) in [1..4, 4..7].into_iter().zip(default).filter(|&(_, is_shown)| is_shown) {
                    widths[range].fill(Some("numeric"));
                }
            }
            let is_unpadded = UNPADDED.contains(&options.locale.id.language.as_str());
            resize(&field_pattern(cx, preferences, widths)?, widths, is_unpadded)
        };
        let reported = FIELDS.into_iter().zip(widths).chain([("dateStyle", date_style), ("timeStyle", time_style)]);
        for (name, width) in reported.filter_map(|(name, width)| Some((name, width?))) {
            options.report_text(cx, name, width);
        }
        // V8 prints an ordinary space before AM and PM.
        let pattern = checked(cx, pattern.replace('\u{202f}', " ").parse::<DateTimePattern>())?;
        let mut names = checked(cx, FixedCalendarDateTimeNames::try_new(preferences))?;
        checked(cx, names.include_for_pattern(&pattern).map(drop))?;
        Ok(Self { zone, pattern, names })
    }

    fn format(&self, cx: &mut Context, value: Value) -> JsResult<Parts> {
        let instant = match value.defined().map(|value| value.to_number(cx)).transpose()? {
            None => Timestamp::now(),
            Some(time) if !time.is_finite() => return cx.range_error("Invalid time value"),
            Some(time) => checked(cx, Timestamp::from_millisecond(time as i64))?,
        };
        let (local, mut parts) = (to_input(cx, &self.zone, instant)?, Parts::new());
        let written = self.names.with_pattern_unchecked(&self.pattern).format(&local).try_write_to_parts(&mut parts);
        checked(cx, written.expect("writing to memory succeeds")).map(|()| parts)
    }
}

fn to_input(cx: &mut Context, zone: &TimeZone, instant: Timestamp) -> JsResult<DateTime<Gregorian>> {
    let local = zone.to_datetime(instant);
    let date = checked(cx, Date::try_new_gregorian(local.year().into(), local.month() as u8, local.day() as u8))?;
    let time = checked(cx, Time::try_new(local.hour() as u8, local.minute() as u8, local.second() as u8, 0))?;
    Ok(DateTime { date, time })
}

fn pattern(
    cx: &mut Context,
    preferences: DateTimeFormatterPreferences,
    length: Length,
    date: Option<DateFields>,
    time: Option<TimePrecision>,
) -> JsResult<String> {
    let mut builder = FieldSetBuilder::new();
    (builder.length, builder.date_fields, builder.time_precision) = (Some(length), date, time);
    let fields = checked(cx, builder.build_composite_datetime())?;
    let formatter = checked(cx, FixedCalendarDateTimeFormatter::<Gregorian, _>::try_new(preferences, fields))?;
    // A date in this century gets the pattern without an era.
    let sample = to_input(cx, &TimeZone::UTC, Timestamp::constant(1_600_000_000, 0))?;
    Ok(formatter.format(&sample).pattern().to_string())
}

fn styled_pattern(
    cx: &mut Context,
    preferences: DateTimeFormatterPreferences,
    date: Option<&str>,
    time: Option<&str>,
) -> JsResult<String> {
    let length = match date {
        Some("full" | "long") => Length::Long,
        Some("short") => Length::Short,
        _ => Length::Medium,
    };
    let date = date.map(|style| if style == "full" { DateFields::YMDE } else { DateFields::YMD });
    let time = time.map(|style| if style == "short" { TimePrecision::Minute } else { TimePrecision::Second });
    pattern(cx, preferences, length, date, time)
}

fn field_pattern(cx: &mut Context, preferences: DateTimeFormatterPreferences, widths: Widths) -> JsResult<String> {
    let shown: String = "EYMDhms".chars().zip(widths).filter_map(|(letter, width)| width.map(|_| letter)).collect();
    let (date, time) = shown.split_at(shown.find(char::is_lowercase).unwrap_or(shown.len()));
    let date = match date {
        "" => None,
        "D" => Some(DateFields::D),
        "MD" => Some(DateFields::MD),
        "YMD" => Some(DateFields::YMD),
        "ED" => Some(DateFields::DE),
        "EMD" => Some(DateFields::MDE),
        "EYMD" => Some(DateFields::YMDE),
        "E" => Some(DateFields::E),
        "M" => Some(DateFields::M),
        "YM" => Some(DateFields::YM),
        "Y" => Some(DateFields::Y),
        _ => return unsupported(cx, "This combination of date fields"),
    };
    let time = match time {
        "" => None,
        "h" => Some(TimePrecision::Hour),
        "hm" => Some(TimePrecision::Minute),
        "hms" => Some(TimePrecision::Second),
        _ => return unsupported(cx, "This combination of time fields"),
    };
    match widths[2] {
        None | Some("numeric" | "2-digit") => pattern(cx, preferences, Length::Short, date, time),
        Some("long") => pattern(cx, preferences, Length::Long, date, time),
        // The medium pattern of some locales has no name of a month.
        _ => match pattern(cx, preferences, Length::Medium, date, time)? {
            medium if medium.contains("MMM") => Ok(medium),
            _ => pattern(cx, preferences, Length::Long, date, time),
        },
    }
}

/// Gives the fields of a pattern the widths that were asked for.
fn resize(pattern: &str, [weekday, year, month, day, hour, ..]: Widths, is_unpadded: bool) -> String {
    let (mut resized, mut is_quoted) = (String::new(), false);
    for run in pattern.chars().collect::<Vec<_>>().chunk_by(|a, b| a == b) {
        let letter = run[0];
        is_quoted ^= letter == '\'' && run.len() % 2 == 1;
        let width = match letter {
            _ if is_quoted => None,
            'E' | 'c' => weekday,
            'y' => year,
            // A month that is a number before a word for "month" stays one.
            'M' | 'L' => month.filter(|width| run.len() > 2 || WIDTHS[..2].contains(width)),
            'd' => day,
            'h' | 'H' | 'K' => hour,
            _ => None,
        };
        let count = match width {
            Some("numeric") if letter == 'y' || (is_unpadded && "MLd".contains(letter)) => 1,
            None | Some("numeric") => run.len(),
            Some(width) => 1 + WIDTHS.iter().position(|known| *known == width).unwrap_or(0),
        };
        resized.extend(std::iter::repeat_n(letter, count));
    }
    resized
}
