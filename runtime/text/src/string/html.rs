//! The methods of Annex B that wrap a string in an HTML element.

use std::fmt::Write;

use ingot_core::prelude::*;

use super::this_string;

macro_rules! element {
    ($name:literal, $tag:literal) => {
        Builtin::method($name, 0, |cx, this, _| wrap(cx, this, $name, $tag, None))
    };
    ($name:literal, $tag:literal, $attribute:literal) => {
        Builtin::method($name, 1, |cx, this, args| wrap(cx, this, $name, $tag, Some(($attribute, args.get(0)))))
    };
}

pub static METHODS: &[Builtin] = &[
    element!("anchor", "a", "name"),
    element!("big", "big"),
    element!("blink", "blink"),
    element!("bold", "b"),
    element!("fixed", "tt"),
    element!("fontcolor", "font", "color"),
    element!("fontsize", "font", "size"),
    element!("italics", "i"),
    element!("link", "a", "href"),
    element!("small", "small"),
    element!("strike", "strike"),
    element!("sub", "sub"),
    element!("sup", "sup"),
];

/// ECMA-262 `sec-createhtml`
fn wrap(cx: &mut Context, this: Value, method: &str, tag: &str, attribute: Option<(&str, Value)>) -> JsResult {
    let content = this_string(cx, this, method)?;
    let mut html = StringBuilder::new();
    let _ = write!(html, "<{tag}");
    if let Some((name, value)) = attribute {
        let _ = write!(html, " {name}=\"");
        for unit in value.to_string(cx)?.units().iter() {
            if unit == u16::from(b'"') { html.push_str("&quot;") } else { html.push_unit(unit) }
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push(content);
    let _ = write!(html, "</{tag}>");
    html.finish(cx).map(Value::from)
}
