//! Options. Each function reads its properties in alphabetical order, and leaves their validation to `temporal_rs`.

use std::str::FromStr;

use temporal_rs::options::{
    DifferenceSettings, Disambiguation, DisplayCalendar, OffsetDisambiguation, Overflow, RoundingIncrement,
    RoundingMode, RoundingOptions, ToStringRoundingOptions, Unit,
};
use temporal_rs::parsers::Precision;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Options(Value);

impl Options {
    /// `GetOptionsObject`.
    pub fn new(cx: &mut Context, value: Value) -> JsResult<Self> {
        if value.is_undefined() || value.is_object() {
            Ok(Self(value))
        } else {
            type_error(cx, "Option must be object.")
        }
    }

    /// Options that must be there, and for which a string stands for the one property `key`.
    pub fn required(cx: &mut Context, value: Value, key: PropertyKey) -> JsResult<Self> {
        if value.is_undefined() {
            return type_error(cx, &format!("Must specify {key}."));
        }
        if !value.is_string() {
            return Self::new(cx, value);
        }
        let object = JsObject::with_prototype(cx, None);
        object.create_data_property_or_throw(cx, key, value)?;
        Ok(Self(object.into()))
    }

    pub fn get(self, cx: &mut Context, key: PropertyKey) -> JsResult {
        if self.0.is_undefined() { Ok(self.0) } else { self.0.get(cx, key) }
    }

    pub fn choice<T: FromStr>(self, cx: &mut Context, key: PropertyKey) -> JsResult<Option<T>> {
        let Some(value) = self.get(cx, key)?.defined() else { return Ok(None) };
        let text = format!("{}", value.to_string(cx)?);
        text.parse().map(Some).or_else(|_| out_of_range(cx, &text, key))
    }

    pub fn required_choice<T: FromStr>(self, cx: &mut Context, key: PropertyKey) -> JsResult<T> {
        self.choice(cx, key)?.map_or_else(|| out_of_range(cx, "undefined", key), Ok)
    }

    pub fn calendar_name(self, cx: &mut Context) -> JsResult<DisplayCalendar> {
        Ok(self.choice(cx, key!("calendarName"))?.unwrap_or_default())
    }

    pub fn disambiguation(self, cx: &mut Context) -> JsResult<Disambiguation> {
        Ok(self.choice(cx, key!("disambiguation"))?.unwrap_or_default())
    }

    fn overflow(self, cx: &mut Context) -> JsResult<Overflow> {
        Ok(self.choice(cx, key!("overflow"))?.unwrap_or_default())
    }

    /// `GetTemporalFractionalSecondDigitsOption`.
    pub fn digits(self, cx: &mut Context) -> JsResult<Precision> {
        let key = key!("fractionalSecondDigits");
        let Some(value) = self.get(cx, key)?.defined() else { return Ok(Precision::Auto) };
        if let Some(digits) = value.as_number().filter(|digits| (0.0..10.0).contains(digits)) {
            return Ok(Precision::Digit(digits as u8));
        }
        let text = format!("{}", value.to_string(cx)?);
        if text == "auto" { Ok(Precision::Auto) } else { out_of_range(cx, &text, key) }
    }

    fn mode_and_unit(self, cx: &mut Context) -> JsResult<(Option<RoundingMode>, Option<Unit>)> {
        Ok((self.choice(cx, key!("roundingMode"))?, self.choice(cx, key!("smallestUnit"))?))
    }

    /// The options of `toString` that follow [`Self::digits`].
    pub fn text_rounding(self, cx: &mut Context, precision: Precision) -> JsResult<ToStringRoundingOptions> {
        let (rounding_mode, smallest_unit) = self.mode_and_unit(cx)?;
        Ok(ToStringRoundingOptions { precision, smallest_unit, rounding_mode })
    }

    pub fn precision(self, cx: &mut Context) -> JsResult<ToStringRoundingOptions> {
        let digits = self.digits(cx)?;
        self.text_rounding(cx, digits)
    }

    /// The options of `round` that follow `largestUnit`.
    pub fn rounding(self, cx: &mut Context, largest_unit: Option<Unit>) -> JsResult<RoundingOptions> {
        let mut rounding = RoundingOptions::default();
        rounding.largest_unit = largest_unit;
        let increment = self.get(cx, key!("roundingIncrement"))?;
        let increment = convert::optional(cx, increment, convert::truncated)?;
        rounding.increment = increment.map(RoundingIncrement::try_from).transpose().or_throw(cx)?;
        (rounding.rounding_mode, rounding.smallest_unit) = self.mode_and_unit(cx)?;
        Ok(rounding)
    }
}

fn out_of_range<T>(cx: &mut Context, value: &str, key: PropertyKey) -> JsResult<T> {
    cx.range_error(format_args!("Value {value} out of range for Temporal options property {key}"))
}

pub fn overflow(cx: &mut Context, options: Value) -> JsResult<Overflow> {
    Options::new(cx, options)?.overflow(cx)
}

/// The options for making a `ZonedDateTime`.
pub fn zoned(cx: &mut Context, options: Value) -> JsResult<(Disambiguation, Option<OffsetDisambiguation>, Overflow)> {
    let options = Options::new(cx, options)?;
    Ok((options.disambiguation(cx)?, options.choice(cx, key!("offset"))?, options.overflow(cx)?))
}

/// The argument of `round`, except for a duration.
pub fn rounding(cx: &mut Context, options: Value) -> JsResult<RoundingOptions> {
    Options::required(cx, options, key!("smallestUnit"))?.rounding(cx, None)
}

/// `GetDifferenceSettings`.
pub fn difference(cx: &mut Context, options: Value) -> JsResult<DifferenceSettings> {
    let options = Options::new(cx, options)?;
    let mut settings = DifferenceSettings::default();
    settings.largest_unit = options.choice(cx, key!("largestUnit"))?;
    let RoundingOptions { increment, rounding_mode, smallest_unit, .. } = options.rounding(cx, None)?;
    (settings.increment, settings.rounding_mode, settings.smallest_unit) = (increment, rounding_mode, smallest_unit);
    Ok(settings)
}
