//! Writing text as a pattern, and a pattern as a literal.

use std::fmt::Write;

use ingot_core::prelude::*;
use ingot_core::string::is_space;

/// ECMA-262 `sec-regexp.escape`
pub fn escape(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let Some(text) = args.get(0).as_string() else { return cx.type_error("input argument must be a string") };
    let mut pattern = StringBuilder::with_capacity(text.len());
    for decoded in char::decode_utf16(text.units().iter()) {
        let _ = match decoded {
            Err(lone) => write!(pattern, "\\u{:04x}", lone.unpaired_surrogate()),
            Ok(c) if r"^$\.*+?()[]{}|/".contains(c) => write!(pattern, "\\{c}"),
            Ok(c @ '\t'..='\r') => write!(pattern, "\\{}", char::from(b"tnvfr"[c as usize - 9])),
            Ok(c) => {
                // A leading letter or digit could continue an escape that comes before the result.
                let is_special = (pattern.is_empty() && c.is_ascii_alphanumeric())
                    || ",-=<>#&!%:;@~'`\"".contains(c)
                    || u16::try_from(c).is_ok_and(is_space);
                match u32::from(c) {
                    code @ ..=0xFF if is_special => write!(pattern, "\\x{code:02x}"),
                    code if is_special => write!(pattern, "\\u{code:04x}"),
                    _ => pattern.write_char(c),
                }
            }
        };
    }
    pattern.finish(cx).map(Value::from)
}

/// ECMA-262 `sec-escaperegexppattern`
pub fn escape_source(cx: &mut Context, source: JsString) -> JsResult<JsString> {
    if source.is_empty() {
        return Ok(string!("(?:)"));
    }
    let mut literal = StringBuilder::with_capacity(source.len());
    let (mut in_class, mut after_backslash) = (false, false);
    for unit in source.units().iter() {
        let c = char::from_u32(unit.into());
        let escape = match c {
            Some('/') if !in_class => Some("/"),
            Some('\n') => Some("n"),
            Some('\r') => Some("r"),
            Some('\u{2028}') => Some("u2028"),
            Some('\u{2029}') => Some("u2029"),
            _ => None,
        };
        match escape {
            Some(escape) => literal.push_str(&[if after_backslash { "" } else { "\\" }, escape].concat()),
            None => literal.push_unit(unit),
        }
        if !after_backslash && matches!(c, Some('[' | ']')) {
            in_class = c == Some('[');
        }
        after_backslash = !after_backslash && c == Some('\\');
    }
    literal.finish(cx)
}
