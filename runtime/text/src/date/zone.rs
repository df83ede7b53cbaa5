//! The local time zone, read from the system when it is first needed.

use std::cell::Cell;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, TimeZone, TimeZoneTransition};

use super::calendar::{DAYS_PER_400_YEARS, MAX_TIME, MS_PER_DAY};

static ZONE: LazyLock<TimeZone> = LazyLock::new(|| TimeZone::try_system().unwrap_or(TimeZone::UTC));

/// The English names of common zones, by abbreviation and standard or daylight offset in minutes.
const NAMES: &str = "\
UTC 0 Coordinated Universal Time
GMT 0 Greenwich Mean Time
BST 60 British Summer Time
IST 60 Irish Standard Time
WET 0 Western European Standard Time
WEST 60 Western European Summer Time
CET 60 Central European Standard Time
CEST 120 Central European Summer Time
EET 120 Eastern European Standard Time
EEST 180 Eastern European Summer Time
MSK 180 Moscow Standard Time
WAT 60 West Africa Standard Time
CAT 120 Central Africa Time
SAST 120 South Africa Standard Time
EAT 180 East Africa Time
IST 120 Israel Standard Time
IDT 180 Israel Daylight Time
PKT 300 Pakistan Standard Time
IST 330 India Standard Time
WIB 420 Western Indonesia Time
CST 480 China Standard Time
HKT 480 Hong Kong Standard Time
JST 540 Japan Standard Time
KST 540 Korean Standard Time
AWST 480 Australian Western Standard Time
ACST 570 Australian Central Standard Time
ACDT 630 Australian Central Daylight Time
AEST 600 Australian Eastern Standard Time
AEDT 660 Australian Eastern Daylight Time
NZST 720 New Zealand Standard Time
NZDT 780 New Zealand Daylight Time
NST -210 Newfoundland Standard Time
NDT -150 Newfoundland Daylight Time
AST -240 Atlantic Standard Time
ADT -180 Atlantic Daylight Time
EST -300 Eastern Standard Time
EDT -240 Eastern Daylight Time
CST -360 Central Standard Time
CDT -300 Central Daylight Time
MST -420 Mountain Standard Time
MDT -360 Mountain Daylight Time
PST -480 Pacific Standard Time
PDT -420 Pacific Daylight Time
AKST -540 Alaska Standard Time
AKDT -480 Alaska Daylight Time
HST -600 Hawaii-Aleutian Standard Time";

/// The calendar repeats every 400 years, and the rules of zones change only near the present.
const CYCLE: i64 = DAYS_PER_400_YEARS * MS_PER_DAY;

/// An instant that jiff can represent and that has the same offset as `time`.
fn representable(time: i64) -> Timestamp {
    let time = if time.abs() < 2 * CYCLE { time } else { time % CYCLE + time.signum() * CYCLE };
    Timestamp::constant(time.div_euclid(1000), 0)
}

/// A stretch of time in which the zone's offset does not change.
#[derive(Clone, Copy)]
struct Period {
    start: i64,
    end: i64,
    offset: i64,
}

thread_local! {
    static LATEST: Cell<Period> = const { Cell::new(Period { start: 0, end: 0, offset: 0 }) };
    /// How often a time has been outside that period.
    static MISSES: Cell<u32> = const { Cell::new(0) };
}

/// How many milliseconds local time is ahead of UTC at `time`.
#[inline]
pub fn offset(time: i64) -> i64 {
    let latest = LATEST.get();
    if (latest.start..latest.end).contains(&time) { latest.offset } else { look_up_offset(time) }
}

#[inline(never)]
fn look_up_offset(time: i64) -> i64 {
    /// Finding the ends of a period takes several look-ups, which scattered times would not repay.
    const MISSES_PER_PERIOD: u32 = 8;
    let instant = representable(time);
    let offset = i64::from(ZONE.to_offset(instant).seconds()) * 1000;
    if time.abs() < CYCLE && MISSES.replace(MISSES.get().wrapping_add(1)).is_multiple_of(MISSES_PER_PERIOD) {
        let milliseconds = |transition: TimeZoneTransition| transition.timestamp().as_millisecond();
        // A transition at this very second starts the period.
        let start = ZONE.preceding(Timestamp::constant(instant.as_second() + 1, 0)).next().map(milliseconds);
        let end = ZONE.following(instant).next().map(milliseconds);
        LATEST.set(Period { start: start.unwrap_or(-CYCLE), end: end.unwrap_or(CYCLE), offset });
    }
    offset
}

/// ECMA-262 `sec-utc-t`. A local time that is skipped or repeated takes the offset from before the change.
pub fn to_utc(local: f64) -> f64 {
    if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
        return f64::NAN;
    }
    // No offset is as long as a day, so a local time that far inside a period has no other reading.
    let latest = LATEST.get();
    if (latest.start + 2 * MS_PER_DAY..latest.end - 2 * MS_PER_DAY).contains(&(local as i64)) {
        return local - latest.offset as f64;
    }
    look_up_offset(local as i64);
    let civil = jiff::tz::Offset::UTC.to_datetime(representable(local as i64));
    let (AmbiguousOffset::Unambiguous { offset }
    | AmbiguousOffset::Gap { before: offset, .. }
    | AmbiguousOffset::Fold { before: offset, .. }) = ZONE.to_ambiguous_timestamp(civil).offset();
    local - f64::from(offset.seconds()) * 1000.0
}

/// The name of the zone at `time`, if it is a common one.
pub fn name(time: i64) -> Option<&'static str> {
    let info = ZONE.to_offset_info(representable(time));
    let key = format!("{} {} ", info.abbreviation(), info.offset().seconds() / 60);
    NAMES.lines().find_map(|line| line.strip_prefix(&key))
}
