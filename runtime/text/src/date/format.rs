//! The text forms of a valid time value.

use super::calendar::{MS_PER_MINUTE, YEAR, split, weekday};
use super::zone;

const WEEKDAYS: &str = "SunMonTueWedThuFriSat";
pub const MONTHS: &str = "JanFebMarAprMayJunJulAugSepOctNovDec";

fn abbreviation(names: &str, index: i32) -> &str {
    &names[3 * index as usize..][..3]
}

fn year(time: i64) -> String {
    let year = split(time)[YEAR];
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

fn clock(time: i64) -> String {
    let [.., hour, minute, second, _] = split(time);
    format!("{hour:02}:{minute:02}:{second:02}")
}

/// `1970-01-01T00:00:00.000Z`
pub fn iso(time: i64) -> String {
    let [year, month, day, .., ms] = split(time);
    let year = if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{}.{ms:03}Z", month + 1, clock(time))
}

/// `Thu, 01 Jan 1970 00:00:00 GMT`
pub fn utc(time: i64) -> String {
    let [_, month, day, ..] = split(time);
    let (weekday, month) = (abbreviation(WEEKDAYS, weekday(time)), abbreviation(MONTHS, month));
    format!("{weekday}, {day:02} {month} {} {} GMT", year(time), clock(time))
}

/// `Thu Jan 01 1970`
pub fn local_date(time: i64) -> String {
    let local = time + zone::offset(time);
    let [_, month, day, ..] = split(local);
    format!("{} {} {day:02} {}", abbreviation(WEEKDAYS, weekday(local)), abbreviation(MONTHS, month), year(local))
}

/// `00:00:00 GMT+0000 (Coordinated Universal Time)`
pub fn local_time(time: i64) -> String {
    let offset = zone::offset(time);
    let sign = if offset < 0 { '-' } else { '+' };
    let (hours, minutes) = (offset.abs() / MS_PER_MINUTE / 60, offset.abs() / MS_PER_MINUTE % 60);
    let name = zone::name(time).map_or_else(|| format!("GMT{sign}{hours:02}:{minutes:02}"), String::from);
    format!("{} GMT{sign}{hours:02}{minutes:02} ({name})", clock(time + offset))
}

pub fn local(time: i64) -> String {
    format!("{} {}", local_date(time), local_time(time))
}

/// `1/1/1970`, as in the locale `en-US`.
pub fn english_date(time: i64) -> String {
    let [year, month, day, ..] = split(time + zone::offset(time));
    format!("{}/{day}/{}", month + 1, if year > 0 { year } else { 1 - year })
}

/// `12:00:00 AM`, as in the locale `en-US`.
pub fn english_time(time: i64) -> String {
    let [.., hour, minute, second, _] = split(time + zone::offset(time));
    format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
}

pub fn english(time: i64) -> String {
    format!("{}, {}", english_date(time), english_time(time))
}
