//! Reading the `options` argument, and building the result of `resolvedOptions`.

use std::ops::RangeInclusive;

use ingot_core::prelude::*;

pub const LENGTHS: [&str; 3] = ["long", "short", "narrow"];

pub struct Options {
    /// The constructor or method that messages name.
    pub caller: &'static str,
    given: Option<JsObject>,
}

impl Options {
    /// ECMA-402 `sec-coerceoptionstoobject`
    pub fn coerce(cx: &mut Context, caller: &'static str, given: Value) -> JsResult<Self> {
        Ok(Self { caller, given: given.defined().map(|options| options.to_object(cx)).transpose()? })
    }

    pub fn matcher(&self, cx: &mut Context) -> JsResult<()> {
        self.choice(cx, "localeMatcher", &["lookup", "best fit"]).map(drop)
    }

    pub fn get(&self, cx: &mut Context, name: &str) -> JsResult<Option<Value>> {
        let Some(given) = self.given else { return Ok(None) };
        let key = PropertyKey::from_text(cx, name);
        Ok(given.get(cx, key)?.defined())
    }

    pub fn flag(&self, cx: &mut Context, name: &str) -> JsResult<Option<bool>> {
        Ok(self.get(cx, name)?.map(Value::to_boolean))
    }

    pub fn text(&self, cx: &mut Context, name: &str) -> JsResult<Option<String>> {
        self.get(cx, name)?.map(|value| Ok(value.to_string(cx)?.to_string())).transpose()
    }

    /// An option that could be the value of a Unicode extension key, in lower case.
    pub fn keyword(&self, cx: &mut Context, name: &str) -> JsResult<Option<String>> {
        match self.text(cx, name)? {
            Some(text) if !is_keyword(&text) => cx.range_error(format_args!("Invalid {name} : {text}")),
            text => Ok(text.map(|text| text.to_ascii_lowercase())),
        }
    }

    pub fn choice(&self, cx: &mut Context, name: &str, choices: &[&'static str]) -> JsResult<Option<&'static str>> {
        self.text(cx, name)?.map(|text| self.among(cx, name, &text, choices)).transpose()
    }

    /// An option whose default is the first choice.
    pub fn first_or(&self, cx: &mut Context, name: &str, choices: &[&'static str]) -> JsResult<&'static str> {
        Ok(self.choice(cx, name, choices)?.unwrap_or(choices[0]))
    }

    pub fn among(&self, cx: &mut Context, name: &str, text: &str, choices: &[&'static str]) -> JsResult<&'static str> {
        match choices.iter().find(|choice| **choice == text) {
            Some(choice) => Ok(choice),
            None => {
                cx.range_error(format_args!("Value {text} out of range for {} options property {name}", self.caller))
            }
        }
    }

    pub fn number(&self, cx: &mut Context, name: &str, range: RangeInclusive<i16>) -> JsResult<Option<i16>> {
        let value = self.get(cx, name)?;
        number_in(cx, name, value, range)
    }
}

pub fn is_keyword(text: &str) -> bool {
    text.split('-').all(|word| (3..=8).contains(&word.len()) && word.bytes().all(|c| c.is_ascii_alphanumeric()))
}

/// ECMA-402 `sec-defaultnumberoption`
pub fn number_in(
    cx: &mut Context,
    name: &str,
    value: Option<Value>,
    range: RangeInclusive<i16>,
) -> JsResult<Option<i16>> {
    let Some(number) = value.map(|value| value.to_number(cx)).transpose()? else { return Ok(None) };
    if !(f64::from(*range.start())..=f64::from(*range.end())).contains(&number) {
        return cx.range_error(format_args!("{name} value is out of range."));
    }
    Ok(Some(number as i16))
}

pub fn strings(cx: &mut Context, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let values: List = texts.into_iter().map(|text| Value::from(JsString::new(cx, text.as_ref()))).collect();
    JsArray::from_values(cx, &values).into()
}

/// A plain object that gets its properties in order.
pub struct Report<'a> {
    pub cx: &'a mut Context,
    pub object: JsObject,
}

impl<'a> Report<'a> {
    pub fn new(cx: &'a mut Context) -> Self {
        Self { object: JsObject::new(cx), cx }
    }

    pub fn value(&mut self, name: &str, value: impl Into<Value>) {
        let key = PropertyKey::from_text(self.cx, name);
        self.object.put(self.cx, key, value.into(), Attributes::DEFAULT);
    }

    pub fn text(&mut self, name: &str, text: &str) {
        let text = JsString::new(self.cx, text);
        self.value(name, text);
    }

    pub fn number(&mut self, name: &str, number: i16) {
        self.value(name, Value::smi(number.into()));
    }
}
