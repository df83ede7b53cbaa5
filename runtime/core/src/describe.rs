//! Values in error messages.

use std::fmt::{self, Display};

use crate::prelude::*;
use crate::{error, function, number};

/// Shows `value` as V8's messages do, without running code. With `{:#}` it starts with the type,
/// as in `string "a" is not a function`.
pub fn describe(value: Value) -> impl Display {
    fmt::from_fn(move |f| match (value.variant(), f.alternate()) {
        (Variant::Object(object), false) => describe_object(Context::current(), object, f),
        (Variant::Undefined, _) => f.write_str("undefined"),
        (Variant::String(text), true) => write!(f, "string \"{text}\""),
        (Variant::Symbol(_) | Variant::BigInt(_) | Variant::Object(_), true) => write!(f, "{}", value.type_of()),
        (_, true) => write!(f, "{} {}", value.type_of(), describe(value)),
        (Variant::Null, _) => f.write_str("null"),
        (Variant::Boolean(value), _) => write!(f, "{value}"),
        (Variant::Number(value), _) => f.write_str(number::Digits::new().format(value)),
        (Variant::String(text), _) => write!(f, "{text}"),
        (Variant::Symbol(symbol), _) => write!(f, "{symbol}"),
        (Variant::BigInt(value), _) => write!(f, "{value}"),
    })
}

fn describe_object(cx: &mut Context, object: JsObject, f: &mut fmt::Formatter) -> fmt::Result {
    let mut text =
        |object: JsObject, key| object.peek(cx, key).and_then(Value::as_string).filter(|text| !text.is_empty());
    if object.is_callable() {
        return f.write_str(&function::source_text(object));
    }
    if object.class() == &error::CLASS {
        let name = text(object, key!("name")).unwrap_or_else(|| string!("Error"));
        return match text(object, key!("message")) {
            Some(message) => write!(f, "{name}: {message}"),
            None => write!(f, "{name}"),
        };
    }
    if Value::from(object).as_array().is_some() {
        return f.write_str("[object Array]");
    }
    let constructor = object.peek(Context::current(), key!("constructor")).and_then(Value::as_object);
    match constructor.and_then(|constructor| text(constructor, key!("name"))) {
        Some(name) => write!(f, "#<{name}>"),
        None => f.write_str("[object Object]"),
    }
}
