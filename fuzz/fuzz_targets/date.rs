//! `Date.parse` gives a time value or NaN for any text, and reads back what `toISOString` writes.

#![no_main]

#[path = "../../runtime/text/src/date"]
#[allow(dead_code, reason = "the builtins that use the rest are not here")]
mod date {
    pub mod calendar;
    pub mod format;
    pub mod parse;
    pub mod zone;
}

use date::{calendar, format, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let time = parse::parse(text);
    if !time.is_nan() {
        assert!(time.fract() == 0.0 && time.abs() <= calendar::MAX_TIME);
        assert_eq!(parse::parse(&format::iso(time as i64)), time);
    }
});
