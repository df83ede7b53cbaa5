//! Time zones: their identifiers, their offsets and their names.

use icu_datetime::NoCalendarFormatter;
use icu_datetime::fieldsets::enums::ZoneFieldSet;
use icu_datetime::fieldsets::zone;
use icu_time::zone::iana::IanaParserExtended;
use icu_time::zone::{UtcOffset, ZoneNameTimestamp};
use ingot_core::prelude::*;
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, civil};

use super::DateTimeFormat;
use crate::data::COMMON;

pub struct Zone {
    /// What `resolvedOptions` reports.
    pub id: String,
    rules: TimeZone,
    known_as: icu_time::TimeZone,
}

/// An instant as the clocks of a zone show it.
pub struct Moment {
    pub year: i32,
    /// Its year can be off by a multiple of 400.
    pub clock: civil::DateTime,
    offset: Offset,
    epoch_seconds: i64,
}

impl Zone {
    pub fn utc() -> Self {
        Self { id: "UTC".into(), rules: TimeZone::UTC, known_as: icu_time::TimeZone::from_iana_id("Etc/UTC") }
    }

    pub fn system() -> Self {
        let Ok(rules) = TimeZone::try_system() else { return Self::utc() };
        let name = rules.iana_name().unwrap_or("Etc/Unknown").to_owned();
        Self::with_rules(&name, rules)
    }

    pub fn named(cx: &mut Context, name: &str) -> JsResult<Self> {
        let zone = Self::from_offset(name).or_else(|| {
            let known = IanaParserExtended::new().parse(name);
            let rules = if name.eq_ignore_ascii_case("UTC") { Ok(TimeZone::UTC) } else { TimeZone::get(name) };
            let rules = rules.or_else(|_| TimeZone::get(known.canonical)).ok();
            Some(Self::with_rules(name, rules.filter(|_| !known.time_zone.is_unknown())?))
        });
        zone.map_or_else(|| cx.range_error(format_args!("Invalid time zone specified: {name}")), Ok)
    }

    /// Node reports the oldest name of a zone, such as Asia/Calcutta, which is the one that CLDR lists.
    fn with_rules(name: &str, rules: TimeZone) -> Self {
        let parser = IanaParserExtended::new();
        let known = parser.parse(name);
        if matches!(known.canonical, "Etc/UTC" | "Etc/GMT") {
            return Self::utc();
        }
        let listed = COMMON.list("timeZone").find(|&listed| listed == known.canonical);
        let listed =
            listed.or_else(|| COMMON.list("timeZone").find(|id| parser.parse(id).time_zone == known.time_zone));
        Self { id: listed.unwrap_or(known.canonical).into(), rules, known_as: known.time_zone }
    }

    fn from_offset(name: &str) -> Option<Self> {
        let (hours, minutes) = match *name.strip_prefix(['+', '-'])?.as_bytes() {
            [a, b] => ([a, b], *b"00"),
            [a, b, c, d] | [a, b, b':', c, d] => ([a, b], [c, d]),
            _ => return None,
        };
        let number = |[tens, ones]: [u8; 2]| Some(char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?);
        let (hours, minutes) = (number(hours).filter(|&n| n < 24)?, number(minutes).filter(|&n| n < 60)?);
        let seconds = (hours * 3600 + minutes * 60) as i32 * if name.starts_with('-') { -1 } else { 1 };
        Some(Self {
            id: format!("{}{hours:02}:{minutes:02}", if seconds < 0 { '-' } else { '+' }),
            rules: TimeZone::fixed(Offset::from_seconds(seconds).ok()?),
            known_as: if seconds == 0 {
                icu_time::TimeZone::from_iana_id("Etc/GMT")
            } else {
                icu_time::TimeZone::UNKNOWN
            },
        })
    }

    /// `time` counts milliseconds.
    pub fn moment(&self, time: i64) -> Moment {
        // The calendar repeats every 400 years, and the rules of zones change only near the present.
        const CYCLE: i64 = 146_097 * 86_400_000;
        let cycles = time / CYCLE - (time / CYCLE).signum();
        let instant = Timestamp::from_millisecond(time - cycles * CYCLE).expect("it is within 800 years of 1970");
        let offset = self.rules.to_offset(instant);
        let clock = offset.to_datetime(instant);
        Moment {
            year: i32::from(clock.year()) + cycles as i32 * 400,
            clock,
            offset,
            epoch_seconds: instant.as_second(),
        }
    }

    /// `style` is the option `timeZoneName`.
    pub fn name(&self, cx: &mut Context, format: &DateTimeFormat, style: &str, moment: &Moment) -> JsResult<String> {
        use ZoneFieldSet::*;
        let (offset_style, [offset, specific, generic]) = if style.starts_with("short") {
            let offset = LocalizedOffsetShort(zone::LocalizedOffsetShort);
            ("shortOffset", [offset, SpecificShort(zone::SpecificShort), GenericShort(zone::GenericShort)])
        } else {
            let offset = LocalizedOffsetLong(zone::LocalizedOffsetLong);
            ("longOffset", [offset, SpecificLong(zone::SpecificLong), GenericLong(zone::GenericLong)])
        };
        let seconds = moment.offset.seconds();
        let info = self.known_as.with_offset(Some(UtcOffset::from_seconds_unchecked(seconds)));
        let info = info.with_zone_name_timestamp(ZoneNameTimestamp::from_epoch_seconds(moment.epoch_seconds));
        let mut render = |fields| match NoCalendarFormatter::try_new((&format.locale).into(), fields) {
            Ok(formatter) => Ok(formatter.format(&info).to_string()),
            Err(error) => cx.range_error(error),
        };
        let candidates: &[_] = match style {
            "short" | "long" => &[specific],
            _ if style == offset_style || self.id == "UTC" => &[],
            // ICU takes the name of standard time for a zone that keeps it all year.
            _ if self.is_steady(moment) => &[specific, generic],
            _ => &[generic],
        };
        let fallback = render(offset)?;
        for &fields in candidates {
            let name = render(fields)?;
            if name != fallback {
                return Ok(name);
            }
        }
        // ICU4X takes the sign from the patterns of numbers, which is not always that of offsets.
        let (hours, minutes) = (u64::from(seconds.unsigned_abs() / 3600), u64::from(seconds.unsigned_abs() / 60 % 60));
        let key = [offset_style, if seconds < 0 { "/-" } else { "/+" }, if minutes == 0 { "" } else { "minutes" }];
        let Some(pattern) = format.table.get(&key.concat()).filter(|_| seconds % 60 == 0) else { return Ok(fallback) };
        let fields = [("{HH}", hours, 2), ("{H}", hours, 1), ("{mm}", minutes, 2)];
        Ok(fields.iter().fold(pattern.into(), |text: String, &(field, number, width)| {
            text.replace(field, &format.numerals.spell(number, width))
        }))
    }

    /// Whether the offset is the same for half a year before and after.
    fn is_steady(&self, moment: &Moment) -> bool {
        let days = [-184, -92, 92, 184];
        days.iter().all(|days| self.moment((moment.epoch_seconds + days * 86_400) * 1000).offset == moment.offset)
    }
}
