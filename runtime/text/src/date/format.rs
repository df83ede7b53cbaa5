//! The text forms of a valid time value.

use super::calendar::{MONTH, MS_PER_MINUTE, YEAR, split, weekday};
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

/// Writes `template` with its runs of `0` replaced by `fields`, which fit them.
fn fill(text: &mut String, template: &str, fields: &[i32]) {
    let (mut bytes, mut fields, mut value) = ([0; 32], fields.iter(), None);
    let bytes = &mut bytes[..template.len()];
    for (byte, mark) in bytes.iter_mut().zip(template.bytes()).rev() {
        value = if mark == b'0' { value.or_else(|| fields.next_back().copied()) } else { None };
        *byte = value.map_or(mark, |value| b'0' + (value % 10) as u8);
        value = value.map(|value| value / 10);
    }
    text.push_str(str::from_utf8(bytes).expect("the template is ASCII"));
}

/// `1970-01-01T00:00:00.000Z`
pub fn iso(time: i64) -> String {
    let (mut text, mut fields) = (String::with_capacity(32), split(time));
    let (sign, digits) = match fields[YEAR] {
        0..=9999 => ("", 2),
        year => (if year < 0 { "-" } else { "+" }, 0),
    };
    (fields[YEAR], fields[MONTH]) = (fields[YEAR].abs(), fields[MONTH] + 1);
    text.push_str(sign);
    fill(&mut text, &"000000-00-00T00:00:00.000Z"[digits..], &fields);
    text
}

/// `Thu, 01 Jan 1970 00:00:00 GMT`
pub fn utc(time: i64) -> String {
    let (mut text, [number, month, day, hour, minute, second, _]) = (String::with_capacity(32), split(time));
    text.push_str(abbreviation(WEEKDAYS, weekday(time)));
    fill(&mut text, ", 00 ", &[day]);
    text.push_str(abbreviation(MONTHS, month));
    match number {
        0..=9999 => fill(&mut text, " 0000", &[number]),
        _ => text.extend([" ", &year(time)]),
    }
    fill(&mut text, " 00:00:00 GMT", &[hour, minute, second]);
    text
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
