//! Reading the `locales` and `options` arguments, and remembering what `resolvedOptions` reports.

use std::ops::RangeInclusive;

use icu_locale_core::{Locale, locale};
use ingot_core::prelude::*;

use crate::locale::LocaleObject;
use crate::unsupported;

/// ECMA-402 `sec-canonicalizelocalelist`, without replacing deprecated subtags.
fn locale_list(cx: &mut Context, locales: Value) -> JsResult<Vec<Locale>> {
    let tags = match locales.variant() {
        Variant::Undefined => List::new(),
        _ if locales.as_string().is_some() || locales.downcast::<LocaleObject>().is_some() => {
            [locales].into_iter().collect()
        }
        _ => locales.to_object(cx)?.list_from_array_like(cx)?,
    };
    let mut list = Vec::new();
    for &tag in tags.iter() {
        let locale = parse_tag(cx, tag)?;
        if !list.contains(&locale) {
            list.push(locale);
        }
    }
    Ok(list)
}

pub fn parse_tag(cx: &mut Context, tag: Value) -> JsResult<Locale> {
    if !tag.is_object() && tag.as_string().is_none() {
        return cx.type_error("Language ID should be string or object.");
    }
    let tag = tag.to_string(cx)?.to_string();
    tag.parse().or_else(|_| cx.range_error(format_args!("Invalid language tag: {tag}")))
}

pub fn canonical_locales(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let locales = locale_list(cx, args.get(0))?;
    let tags: List = locales.iter().map(|locale| Value::from(JsString::new(cx, &locale.to_string()))).collect();
    Ok(JsArray::from_values(cx, &tags).into())
}

pub struct Options {
    service: &'static str,
    given: Option<JsObject>,
    pub locale: Locale,
    /// What `resolvedOptions` returns a copy of.
    pub resolved: JsObject,
}

impl Options {
    pub fn new(cx: &mut Context, service: &'static str, args: Args) -> JsResult<Self> {
        let locale = locale_list(cx, args.get(0))?.into_iter().next().unwrap_or(locale!("en-US"));
        Self::for_locale(cx, service, locale, args.get(1))
    }

    pub fn for_locale(cx: &mut Context, service: &'static str, locale: Locale, given: Value) -> JsResult<Self> {
        let given = given.defined().map(|options| options.to_object(cx)).transpose()?;
        let options = Self { service, given, locale, resolved: JsObject::new(cx) };
        options.choice(cx, "localeMatcher", &["lookup", "best fit"])?;
        options.report_text(cx, "locale", &options.locale.to_string());
        Ok(options)
    }

    pub fn get(&self, cx: &mut Context, name: &str) -> JsResult<Option<Value>> {
        let key = PropertyKey::from_text(cx, name);
        Ok(self.given.map(|given| given.get(cx, key)).transpose()?.and_then(Value::defined))
    }

    pub fn text(&self, cx: &mut Context, name: &str) -> JsResult<Option<String>> {
        self.get(cx, name)?.map(|value| Ok(value.to_string(cx)?.to_string())).transpose()
    }

    pub fn choice(&self, cx: &mut Context, name: &str, choices: &[&'static str]) -> JsResult<Option<&'static str>> {
        let Some(text) = self.text(cx, name)? else { return Ok(None) };
        choices
            .iter()
            .find(|choice| **choice == text)
            .map_or_else(|| self.out_of_range(cx, name, &text), |c| Ok(Some(*c)))
    }

    pub fn out_of_range<T>(&self, cx: &mut Context, name: &str, text: &str) -> JsResult<T> {
        cx.range_error(format_args!("Value {text} out of range for Intl.{} options property {name}", self.service))
    }

    /// Reads and reports an option whose default is the first choice.
    pub fn resolve(&self, cx: &mut Context, name: &str, choices: &[&'static str]) -> JsResult<&'static str> {
        let choice = self.choice(cx, name, choices)?.unwrap_or(choices[0]);
        self.report_text(cx, name, choice);
        Ok(choice)
    }

    /// Refuses an option, unless it has one of the `accepted` values.
    pub fn only(&self, cx: &mut Context, name: &str, accepted: &[&str]) -> JsResult<()> {
        match self.text(cx, name)? {
            Some(text) if !accepted.contains(&text.as_str()) => {
                unsupported(cx, format_args!("The Intl.{} option {name}: {text}", self.service))
            }
            _ => Ok(()),
        }
    }

    pub fn number(&self, cx: &mut Context, name: &str, range: RangeInclusive<i16>) -> JsResult<Option<i16>> {
        let Some(number) = self.get(cx, name)?.map(|value| value.to_number(cx)).transpose()? else { return Ok(None) };
        if !(f64::from(*range.start())..=f64::from(*range.end())).contains(&number) {
            return cx.range_error(format_args!("{name} value is out of range."));
        }
        Ok(Some(number as i16))
    }

    pub fn report(&self, cx: &mut Context, name: &str, value: Value) {
        let key = PropertyKey::from_text(cx, name);
        self.resolved.put(cx, key, value, Attributes::DEFAULT);
    }

    pub fn report_text(&self, cx: &mut Context, name: &str, text: &str) {
        let text = JsString::new(cx, text);
        self.report(cx, name, text.into());
    }
}
