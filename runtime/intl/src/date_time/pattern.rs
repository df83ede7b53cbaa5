//! Finds the pattern for a request, and fills it in.
//!
//! The data has a pattern for each set of date fields and each set of time fields. Like ICU, this joins the two.

use ingot_core::prelude::*;

use super::DateTimeFormat;
use super::request::Field::*;
use super::request::{DATE, Request, TIME};
use super::zone::{Moment, Zone as TimeZone};
use crate::parts::{END, Parts, SHARED, START};
use crate::unsupported;

#[derive(Clone, Copy)]
pub struct Item {
    /// The type of the part.
    pub kind: &'static str,
    /// The text of a literal, or the width of a field.
    pub detail: &'static str,
    /// The names of a field that is not a number, with `|` between them.
    names: Option<&'static str>,
    source: &'static str,
}

pub type Pattern = Vec<Item>;

impl Item {
    fn new(kind: &'static str, detail: &'static str) -> Self {
        Self { kind, detail, names: None, source: SHARED }
    }
}

impl DateTimeFormat {
    fn entry(&self, key: &str) -> Option<&'static str> {
        // `fill` refuses a calendar without patterns. Its options resolve as the Gregorian ones do.
        let calendar = if self.year_offset().is_some() { &self.calendar } else { "gregory" };
        self.table.get(&format!("{calendar}/{key}"))
    }

    fn year_offset(&self) -> Option<i32> {
        self.table.get(&format!("{}/yearOffset", self.calendar))?.parse().ok()
    }

    fn key(&self, request: &Request) -> String {
        request.key(self.is_twelve_hour())
    }

    fn parse(&self, text: &'static str) -> Pattern {
        let item = |piece: &'static str| {
            let (kind, detail) = piece.split_once(':')?;
            let mut item = Item::new(kind.trim_start_matches(['<', '>']), detail);
            item.source =
                [("<", START), (">", END)].iter().find(|end| kind.starts_with(end.0)).map_or(SHARED, |end| end.1);
            if let Some((width, list)) = detail.split_once(':').filter(|_| item.kind != "literal") {
                (item.detail, item.names) = (width, self.table.get(&format!("names/{list}")));
            }
            Some(item)
        };
        text.split('|').filter_map(item).collect()
    }

    pub(super) fn pattern(&self, cx: &mut Context, request: &Request) -> JsResult<Pattern> {
        self.find(*request).map_or_else(|| unsupported(cx, "This combination of date and time fields"), Ok)
    }

    fn find(&self, mut request: Request) -> Option<Pattern> {
        let fraction = request[Fraction];
        if fraction.is_some() && request[Minute].is_some() {
            request[Second] = request[Second].or(Some("numeric"));
        }
        if fraction.is_some() && request[Hour].is_some() && request[Minute].is_none() {
            return None;
        }
        request[Fraction] = fraction.filter(|_| request[Second].is_none()).map(|_| "3");
        let mut pattern = self.recorded(&request).or_else(|| self.joined(&request))?;
        if let Some(count) = fraction {
            let last = pattern.iter().position(|item| matches!(item.kind, "second" | "fractionalSecond"))?;
            let fraction = Item::new("fractionalSecond", count);
            if request[Second].is_some() {
                let decimal = |system: &str| self.table.get(&format!("decimal/{system}"));
                let decimal = Item::new("literal", decimal(&self.system).or_else(|| decimal("latn"))?);
                pattern.splice(last + 1..last + 1, [decimal, fraction]);
            } else {
                pattern[last] = fraction;
            }
        }
        Some(pattern)
    }

    fn recorded(&self, request: &Request) -> Option<Pattern> {
        self.entry(&self.key(request)).map(|text| self.parse(text))
    }

    fn joined(&self, request: &Request) -> Option<Pattern> {
        let date = self.recorded(&request.only(&[DATE, &[Era]].concat()))?;
        let (glue, time) = match request.has_any(TIME) {
            true => ("time", self.recorded(&request.only(&[TIME, &[Zone]].concat()))?),
            false => ("zone", vec![Item::new("timeZoneName", request[Zone]?)]),
        };
        let month = request[Month].filter(|width| matches!(*width, "short" | "long")).unwrap_or("numeric");
        let glue = self.entry(&format!("{glue}/{month}/{}", request[Weekday].map_or("", |_| "weekday")))?;
        let items = glue.split(['{', '}']).flat_map(|text| match text {
            "0" => time.clone(),
            "1" => date.clone(),
            _ => vec![Item::new("literal", text)],
        });
        Some(items.collect())
    }

    /// `ends` holds the same moment twice, unless the pattern is that of a range.
    pub(super) fn fill(
        &self,
        cx: &mut Context,
        pattern: &[Item],
        zone: &TimeZone,
        ends: [&Moment; 2],
        is_range: bool,
    ) -> JsResult<Parts> {
        let shows_date = pattern.iter().any(|item| matches!(item.kind, "era" | "year" | "month" | "day"));
        let Some(year_offset) = self.year_offset().or((!shows_date).then_some(0)) else {
            return unsupported(cx, format_args!("Formatting dates in the calendar {}", self.calendar));
        };
        let shows = |kind| pattern.iter().any(|item| item.kind == kind);
        let mut parts = Parts::default();
        for item in pattern {
            let moment = ends[usize::from(item.source == END)];
            let (clock, year) = (moment.clock, moment.year + year_offset);
            let is_noon = clock.hour() == 12
                && (clock.minute() == 0 || !shows("minute"))
                && (clock.second() == 0 || !shows("second"));
            let note = is_range.then_some(item.source);
            // A number, or the position of a name.
            let number: i32 = match (item.kind, item.names.is_some()) {
                ("literal", _) => {
                    parts.push_noted(item.kind, item.detail, note);
                    continue;
                }
                ("timeZoneName", _) => {
                    let name = zone.name(cx, self, item.detail, moment)?;
                    parts.push_noted(item.kind, &name, note);
                    continue;
                }
                ("era", _) => (year > 0).into(),
                ("year", _) => {
                    let year = if year > 0 { year } else { 1 - year };
                    if item.detail == "2-digit" { year % 100 } else { year }
                }
                ("month", is_named) => i32::from(clock.month()) - i32::from(is_named),
                ("day", _) => clock.day().into(),
                ("weekday", _) => clock.weekday().to_monday_zero_offset().into(),
                ("dayPeriod", _) if is_noon => 24,
                ("dayPeriod", _) => clock.hour().into(),
                ("hour", _) => i32::from(match self.hour_cycle.as_str() {
                    "h11" => clock.hour() % 12,
                    "h12" => (clock.hour() + 11) % 12 + 1,
                    "h24" => (clock.hour() + 23) % 24 + 1,
                    _ => clock.hour(),
                }),
                ("minute", _) => clock.minute().into(),
                ("second", _) => clock.second().into(),
                _ => clock.millisecond().into(),
            };
            let spell = |width| self.numerals.spell(number.unsigned_abs().into(), width);
            let text = match item.names {
                Some(names) => names.split('|').nth(number as usize).unwrap_or_default().to_owned(),
                None if item.kind == "fractionalSecond" => {
                    spell(3).chars().take(item.detail.parse().unwrap_or(3)).collect()
                }
                None => spell(if item.detail == "2-digit" { 2 } else { 1 }),
            };
            parts.push_noted(item.kind, &text, note);
        }
        Ok(parts)
    }

    /// The pattern of a range depends on the largest field in which its ends differ.
    pub(super) fn range_pattern(&self, cx: &mut Context, request: &Request, ends: [&Moment; 2]) -> JsResult<Pattern> {
        let [start, end] = ends.map(|Moment { year, clock, .. }| {
            let small = [clock.month(), clock.day(), clock.hour() / 12, clock.hour(), clock.minute(), clock.second()];
            [(*year > 0).into(), *year].into_iter().chain(small.map(i32::from)).chain([clock.millisecond().into()])
        });
        let names = ["era", "year", "month", "day", "dayPeriod", "hour", "minute", "second", "fraction"];
        let difference = start.zip(end).position(|(start, end)| start != end).map(|index| names[index]);
        let Some(difference) = difference.filter(|&name| name != "fraction" || request[Fraction].is_some()) else {
            return self.pattern(cx, request);
        };
        match self.entry(&format!("{}/{difference}", self.key(request))) {
            Some("") => self.pattern(cx, request),
            Some(text) => Ok(self.parse(text)),
            None => unsupported(cx, "A range with this combination of date and time fields"),
        }
    }
}
