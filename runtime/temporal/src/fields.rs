//! Property bags of dates and times.

use temporal_rs::fields::{CalendarFields, DateTimeFields, ZonedDateTimeFields};
use temporal_rs::options::Overflow;
use temporal_rs::partial::{PartialTime, PartialZonedDateTime};
use temporal_rs::{Calendar, MonthCode, TimeZone, TinyAsciiStr, UtcOffset};

use crate::convert::{Converter, positive, property, truncated};
use crate::prelude::*;

/// Groups of properties to read.
pub const YEAR: u8 = 1;
pub const MONTH: u8 = 2;
pub const DAY: u8 = 4;
pub const TIME: u8 = 8;
pub const OFFSET: u8 = 16;
pub const ZONE: u8 = 32;
pub const DATE: u8 = YEAR | MONTH | DAY;

/// The units from hours to nanoseconds, not yet checked against their ranges.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Clock([Option<f64>; 6]);

impl Clock {
    pub fn from_arguments(cx: &mut Context, args: Args, first: usize) -> JsResult<Self> {
        let mut units = [None; 6];
        for (index, unit) in units.iter_mut().enumerate() {
            *unit = Some(convert::optional(cx, args.get(first + index), truncated)?.unwrap_or(0.0));
        }
        Ok(Self(units))
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Deals with negative units, which `temporal_rs` has no room for. It checks the upper limits itself.
    pub fn regulate(self, cx: &mut Context, overflow: Overflow) -> JsResult<PartialTime> {
        if overflow == Overflow::Reject && self.0.iter().flatten().any(|&unit| unit < 0.0) {
            return range_error(cx, "Invalid time");
        }
        let [hour, minute, second, ..] = self.0.map(|unit| unit.map(|unit| unit as u8));
        let [.., millisecond, microsecond, nanosecond] = self.0.map(|unit| unit.map(|unit| unit as u16));
        Ok(PartialTime { hour, minute, second, millisecond, microsecond, nanosecond })
    }
}

#[derive(Default)]
pub struct Fields {
    pub calendar: Calendar,
    pub date: CalendarFields,
    pub clock: Clock,
    pub offset: Option<UtcOffset>,
    pub zone: Option<TimeZone>,
}

impl Fields {
    /// `PrepareCalendarFields`, which reads in alphabetical order.
    pub fn read(cx: &mut Context, bag: Value, calendar: &Calendar, groups: u8) -> JsResult<Self> {
        if !bag.is_object() {
            return type_error(cx, "Argument must be an object.");
        }
        macro_rules! read {
            ($group:expr, $name:literal, $convert:expr) => {
                if groups & $group == 0 { None } else { property(cx, bag, key!($name), $convert)? }
            };
        }
        let has_eras = ![Calendar::ISO, Calendar::CHINESE, Calendar::DANGI].contains(calendar);
        let eras = if has_eras { YEAR } else { 0 };
        let year: Converter<i32> = |cx, value| Ok(truncated(cx, value)? as i32);

        let day = read!(DAY, "day", positive);
        let era = read!(eras, "era", era);
        let era_year = read!(eras, "eraYear", year);
        let hour = read!(TIME, "hour", truncated);
        let microsecond = read!(TIME, "microsecond", truncated);
        let millisecond = read!(TIME, "millisecond", truncated);
        let minute = read!(TIME, "minute", truncated);
        let month = read!(MONTH, "month", positive);
        let month_code = read!(MONTH, "monthCode", month_code);
        let nanosecond = read!(TIME, "nanosecond", truncated);
        let offset = read!(OFFSET, "offset", offset);
        let second = read!(TIME, "second", truncated);
        let zone = read!(ZONE, "timeZone", convert::time_zone);
        let year = read!(YEAR, "year", year);
        let date = CalendarFields { year, month, month_code, day, era, era_year };
        let clock = Clock([hour, minute, second, millisecond, microsecond, nanosecond]);
        Ok(Self { calendar: calendar.clone(), date, clock, offset, zone })
    }

    /// The fields of a bag that names its own calendar.
    pub fn of(cx: &mut Context, bag: Value, groups: u8) -> JsResult<Self> {
        let calendar = convert::calendar_of(cx, bag)?;
        Self::read(cx, bag, &calendar, groups)
    }

    /// The argument of `with`.
    pub fn changes(cx: &mut Context, bag: Value, calendar: &Calendar, groups: u8) -> JsResult<Self> {
        if !bag.is_object()
            || !matches!(Record::of(bag), None | Some(Record::Duration(_) | Record::Instant(_)))
            || !bag.get(cx, key!("calendar"))?.is_undefined()
            || !bag.get(cx, key!("timeZone"))?.is_undefined()
        {
            return type_error(cx, "Argument to with() must be a plain object without a calendar or a time zone.");
        }
        let fields = Self::read(cx, bag, calendar, groups)?;
        if fields.date.is_empty() && fields.clock.is_empty() && fields.offset.is_none() {
            return type_error(cx, "Must specify at least one calendar field.");
        }
        Ok(fields)
    }

    pub fn partial_date(self) -> PartialDate {
        PartialDate { calendar_fields: self.date, calendar: self.calendar }
    }

    pub fn date_time(&self, cx: &mut Context, overflow: Overflow) -> JsResult<DateTimeFields> {
        Ok(DateTimeFields { calendar_fields: self.date.clone(), time: self.clock.regulate(cx, overflow)? })
    }

    pub fn zoned(self, cx: &mut Context, overflow: Overflow) -> JsResult<PartialZonedDateTime> {
        let time = self.clock.regulate(cx, overflow)?;
        let fields = ZonedDateTimeFields { calendar_fields: self.date, time, offset: self.offset };
        Ok(PartialZonedDateTime { fields, timezone: self.zone, calendar: self.calendar })
    }
}

fn era(cx: &mut Context, value: Value) -> JsResult<TinyAsciiStr<19>> {
    let name = format!("{}", value.to_string(cx)?);
    name.parse().or_else(|_| range_error(cx, "Unknown era."))
}

fn month_code(cx: &mut Context, value: Value) -> JsResult<MonthCode> {
    let value = value.to_primitive(cx, Hint::String)?;
    match convert::text(cx, value)?.as_str() {
        "M00" => range_error(cx, "Month code out of range."),
        code => MonthCode::try_from_utf8(code.as_bytes()).or_throw(cx),
    }
}

fn offset(cx: &mut Context, value: Value) -> JsResult<UtcOffset> {
    let value = value.to_primitive(cx, Hint::String)?;
    UtcOffset::from_utf8(convert::text(cx, value)?.as_bytes()).or_throw(cx)
}
