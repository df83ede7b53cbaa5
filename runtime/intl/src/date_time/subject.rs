//! What a date format is given: a time value, or an object of `Temporal`.

use ingot_core::prelude::*;
use ingot_text::locale::FORMATTERS;

use super::DateTimeFormat;
use super::request::Field::{self, *};
use super::request::{BOTH, DATE, FIELDS, Request, TIME};

const LARGEST_TIME: f64 = 8.64e15;

pub struct Subject {
    /// Milliseconds since the epoch. A plain object counts as if it were in UTC.
    pub time: i64,
    pub temporal: Option<Temporal>,
}

pub struct Temporal {
    pub class: String,
    calendar: Option<String>,
    pub zone: Option<String>,
}

impl Subject {
    pub fn new(cx: &mut Context, value: Value) -> JsResult<Self> {
        if let Some(subject) = Self::from_temporal(cx, value)? {
            return Ok(subject);
        }
        match value.defined().map(|value| value.to_number(cx)).transpose()? {
            None => Ok(Self { time: jiff::Timestamp::now().as_millisecond(), temporal: None }),
            Some(time) if time.abs() <= LARGEST_TIME => Ok(Self { time: time as i64, temporal: None }),
            Some(_) => cx.range_error("Invalid time value"),
        }
    }

    /// Asks `Temporal`, if it is linked, for the class, time, calendar and zone of one of its objects.
    pub fn from_temporal(cx: &mut Context, value: Value) -> JsResult<Option<Self>> {
        let describe = FORMATTERS.get(cx).get(cx, key!("describeTemporal"))?;
        if !value.is_object() || describe.is_undefined() {
            return Ok(None);
        }
        let Some(slots) = describe.call(cx, value, &[])?.defined() else { return Ok(None) };
        let slots = slots.to_object(cx)?.list_from_array_like(cx)?;
        let text = |index: usize| slots[index].as_string().map(|text| text.to_string());
        let temporal = Temporal { class: text(0).unwrap_or_default(), calendar: text(2), zone: text(3) };
        Ok(Some(Self { time: slots[1].to_number(cx)? as i64, temporal: Some(temporal) }))
    }

    pub fn class(&self) -> Option<&str> {
        self.temporal.as_ref().map(|temporal| temporal.class.as_str())
    }
}

impl Temporal {
    pub fn is_plain(&self) -> bool {
        self.class.starts_with("Plain")
    }

    /// The fields that objects of its class have.
    pub fn fields(&self) -> &'static [Field] {
        match self.class.as_str() {
            "PlainDate" => DATE,
            "PlainTime" => TIME,
            "PlainYearMonth" => &[Year, Month],
            "PlainMonthDay" => &[Month, Day],
            _ => BOTH,
        }
    }

    pub fn refuse<T>(&self, cx: &mut Context) -> JsResult<T> {
        cx.type_error(format_args!("Invalid argument for Temporal [object Temporal.{}]", self.class))
    }
}

impl DateTimeFormat {
    /// What the options ask for, less the fields that the object lacks.
    pub(super) fn request_for(&self, cx: &mut Context, temporal: &Temporal) -> JsResult<Request> {
        let (fields, mut request) = (temporal.fields(), self.given);
        let is_partial = fields.len() == 2;
        let fits = |calendar: &String| *calendar == self.calendar || calendar == "iso8601" && !is_partial;
        if !temporal.calendar.as_ref().is_none_or(fits) {
            return cx.range_error("Mismatched calendars.");
        }
        if !temporal.is_plain() {
            if temporal.zone.is_some() && !request.has_style() && !request.has_any(BOTH) {
                request[Zone] = request[Zone].or(Some("short"));
            }
            return Ok(request.with_defaults(BOTH, BOTH));
        }
        if is_partial && request[DateStyle].is_some() {
            let pattern = self.pattern(cx, &request.only(&[DateStyle]))?;
            let name_width = if matches!(request[DateStyle], Some("full" | "long")) { "long" } else { "short" };
            let mut widths = Request::default();
            for &field in fields {
                let item = pattern.iter().find(|item| item.kind == FIELDS[field as usize].1);
                widths[field] = item.map(|item| item.detail).filter(|width| !width.is_empty()).or(Some(name_width));
            }
            return Ok(widths);
        }
        // The longer styles name a zone.
        request[TimeStyle] = request[TimeStyle].map(|style| if style == "short" { style } else { "medium" });
        let extras = [(Year, Era), (Month, DateStyle), (Hour, TimeStyle)];
        let extras = extras.iter().filter(|(field, _)| fields.contains(field)).map(|&(_, extra)| extra);
        let kept = request.only(&fields.iter().copied().chain(extras).collect::<Vec<_>>());
        if !kept.has_style() && !kept.has_any(fields) && (request.has_style() || request.has_any(BOTH)) {
            return temporal.refuse(cx);
        }
        Ok(kept.with_defaults(fields, fields))
    }
}
