//! `Temporal`, an optional part.
//!
//! `temporal_rs` does the arithmetic, the parsing and the printing. This crate reads arguments in the order of the
//! specification. Each class has its own rows in its module, and [`TEMPORAL`] adds the groups that classes share.

#[macro_use]
mod rows;

mod convert;
mod date;
mod date_time;
mod duration;
mod fields;
mod instant;
mod locale;
mod month_day;
mod now;
mod object;
mod options;
mod time;
mod year_month;
mod zoned;

mod prelude {
    pub use ingot_core::prelude::*;
    pub use temporal_rs::options::Overflow;
    pub use temporal_rs::parsed_intermediates::ParsedDate;
    pub use temporal_rs::partial::PartialDate;
    pub use temporal_rs::{
        Calendar, Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, ZonedDateTime,
    };

    pub(crate) use crate::convert::{self, Convert};
    pub use crate::fields::{Clock, DATE, DAY, Fields, MONTH, OFFSET, TIME, YEAR, ZONE};
    pub use crate::object::{Kind, OrThrow, Output, Record, range_error, type_error};
    pub(crate) use crate::options::{self, Options};
}

use ingot_core::intrinsics::GLOBAL;

use crate::prelude::*;

static NAMESPACE: Intrinsic = Intrinsic::object(&[
    Builtin::tag("Temporal"),
    Builtin::object("Now", &now::NOW),
    Builtin::object("PlainDate", &date::CONSTRUCTOR),
    Builtin::object("PlainTime", &time::CONSTRUCTOR),
    Builtin::object("PlainDateTime", &date_time::CONSTRUCTOR),
    Builtin::object("ZonedDateTime", &zoned::CONSTRUCTOR),
    Builtin::object("Duration", &duration::CONSTRUCTOR),
    Builtin::object("Instant", &instant::CONSTRUCTOR),
    Builtin::object("PlainYearMonth", &year_month::CONSTRUCTOR),
    Builtin::object("PlainMonthDay", &month_day::CONSTRUCTOR),
]);

#[unsafe(export_name = "ingot_part_temporal")]
pub static TEMPORAL: Part = Part {
    extensions: &[
        (&GLOBAL, &[Builtin::object("Temporal", &NAMESPACE)]),
        (&ingot_text::DATE_PROTOTYPE, &[Builtin::method("toTemporalInstant", 0, instant::from_date)]),
        (&ingot_text::locale::FORMATTERS, &[Builtin::method("describeTemporal", 0, locale::describe_slots)]),
        (&date::PROTOTYPE, basics!(PlainDate, |this| this.to_string())),
        (&date::PROTOTYPE, month_getters!(PlainDate)),
        (&date::PROTOTYPE, day_getters!(PlainDate)),
        (&date::PROTOTYPE, arithmetic!(PlainDate, options::overflow)),
        (&date_time::PROTOTYPE, basics!(PlainDateTime, |this| this.to_string())),
        (&date_time::PROTOTYPE, month_getters!(PlainDateTime)),
        (&date_time::PROTOTYPE, day_getters!(PlainDateTime)),
        (&date_time::PROTOTYPE, time_getters!(PlainDateTime)),
        (&date_time::PROTOTYPE, arithmetic!(PlainDateTime, options::overflow)),
        (&duration::PROTOTYPE, basics!(Duration, |this| this.as_temporal_string(Default::default()))),
        (
            &duration::PROTOTYPE,
            getters!(Duration: "years" years, "months" months, "weeks" weeks, "days" days,
                "hours" hours, "minutes" minutes, "seconds" seconds, "milliseconds" milliseconds,
                "microseconds" microseconds, "nanoseconds" nanoseconds, "blank" is_zero),
        ),
        (&instant::PROTOTYPE, basics!(Instant, |this| this.to_ixdtf_string(None, Default::default()))),
        (&instant::PROTOTYPE, epoch_getters!(Instant)),
        (&instant::PROTOTYPE, arithmetic!(Instant)),
        (&month_day::PROTOTYPE, basics!(PlainMonthDay, |this| this.to_string())),
        (&month_day::PROTOTYPE, getters!(PlainMonthDay: "monthCode" month_code, "day" day)),
        (&time::PROTOTYPE, basics!(PlainTime, |this| this.to_ixdtf_string(Default::default()))),
        (&time::PROTOTYPE, time_getters!(PlainTime)),
        (&time::PROTOTYPE, arithmetic!(PlainTime)),
        (&year_month::PROTOTYPE, basics!(PlainYearMonth, |this| this.to_string())),
        (&year_month::PROTOTYPE, month_getters!(PlainYearMonth)),
        (&year_month::PROTOTYPE, arithmetic!(PlainYearMonth, options::overflow)),
        (&zoned::PROTOTYPE, basics!(ZonedDateTime, |this| this.to_string())),
        (&zoned::PROTOTYPE, month_getters!(ZonedDateTime)),
        (&zoned::PROTOTYPE, day_getters!(ZonedDateTime)),
        (&zoned::PROTOTYPE, time_getters!(ZonedDateTime)),
        (&zoned::PROTOTYPE, epoch_getters!(ZonedDateTime)),
        (
            &zoned::PROTOTYPE,
            getters!(ZonedDateTime: "hoursInDay" hours_in_day, "offset" offset,
                "offsetNanoseconds" offset_nanoseconds),
        ),
        (&zoned::PROTOTYPE, arithmetic!(ZonedDateTime, options::overflow)),
    ],
};
