//! The fields and styles that the options of a date format ask for.

use std::ops::{Index, IndexMut, Range};

use ingot_core::prelude::*;

use crate::options::Options;

/// In the order in which options are read, and in which the keys of the data name them.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Weekday,
    Era,
    Year,
    Month,
    Day,
    DayPeriod,
    Hour,
    Minute,
    Second,
    Fraction,
    Zone,
    DateStyle,
    TimeStyle,
}

use Field::*;

const NUMERIC: &[&str] = &["numeric", "2-digit"];
const TEXT: &[&str] = &["narrow", "short", "long"];
const STYLES: &[&str] = &["full", "long", "medium", "short"];

/// Each field with the name and the values of its option.
pub const FIELDS: [(Field, &str, &[&str]); 13] = [
    (Weekday, "weekday", TEXT),
    (Era, "era", TEXT),
    (Year, "year", NUMERIC),
    (Month, "month", &["numeric", "2-digit", "narrow", "short", "long"]),
    (Day, "day", NUMERIC),
    (DayPeriod, "dayPeriod", TEXT),
    (Hour, "hour", NUMERIC),
    (Minute, "minute", NUMERIC),
    (Second, "second", NUMERIC),
    (Fraction, "fractionalSecondDigits", &["1", "2", "3"]),
    (Zone, "timeZoneName", &["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"]),
    (DateStyle, "dateStyle", STYLES),
    (TimeStyle, "timeStyle", STYLES),
];

pub const DATE: &[Field] = &[Weekday, Year, Month, Day];
pub const TIME: &[Field] = &[DayPeriod, Hour, Minute, Second, Fraction];
pub const BOTH: &[Field] = &[Weekday, Year, Month, Day, DayPeriod, Hour, Minute, Second, Fraction];
const COMPONENTS: Range<usize> = 0..DateStyle as usize;

/// The width or style of each field.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Request([Option<&'static str>; FIELDS.len()]);

impl Index<Field> for Request {
    type Output = Option<&'static str>;

    fn index(&self, field: Field) -> &Self::Output {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Request {
    fn index_mut(&mut self, field: Field) -> &mut Self::Output {
        &mut self.0[field as usize]
    }
}

impl Request {
    pub fn new(cx: &mut Context, options: &Options) -> JsResult<Self> {
        let mut request = Self::default();
        for (field, name, choices) in FIELDS {
            if field == DateStyle {
                options.choice(cx, "formatMatcher", &["basic", "best fit"])?;
            }
            request[field] = match field {
                Fraction => options.number(cx, name, 1..=3)?.map(|count| choices[count as usize - 1]),
                _ => options.choice(cx, name, choices)?,
            };
        }
        if request.has_style() && request.0[COMPONENTS].iter().any(Option::is_some) {
            return cx.type_error("Invalid option : option");
        }
        Ok(request)
    }

    pub fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|&field| self[field].is_some())
    }

    pub fn has_style(&self) -> bool {
        self.has_any(&[DateStyle, TimeStyle])
    }

    pub fn only(&self, fields: &[Field]) -> Self {
        let mut kept = Self::default();
        fields.iter().for_each(|&field| kept[field] = self[field]);
        kept
    }

    /// Unless there is a style or one of the `required` fields, adds the numbers among `defaults`.
    pub fn with_defaults(mut self, required: &[Field], defaults: &[Field]) -> Self {
        if !self.has_style() && !self.has_any(required) {
            for &field in defaults.iter().filter(|field| !matches!(field, Weekday | DayPeriod | Fraction)) {
                self[field] = Some("numeric");
            }
        }
        self
    }

    /// The name of its pattern in the data.
    pub fn key(&self, is_twelve_hour: bool) -> String {
        let code = |width: Option<&str>| match width.unwrap_or("-") {
            "numeric" => '1',
            "shortOffset" => 'o',
            "longOffset" => 'O',
            "shortGeneric" => 'g',
            "longGeneric" => 'G',
            width => char::from(width.as_bytes()[0]),
        };
        let mut key: String = self.0.into_iter().map(code).collect();
        if self.has_any(&[Hour, TimeStyle]) {
            key.push_str(if is_twelve_hour { "12" } else { "23" });
        }
        key
    }
}
