//! `util.format`: the arguments of `console.log`, with the `%` directives of the first.

use std::borrow::Cow;

use ingot_core::abi::ShapeId;
use ingot_core::intrinsics::GLOBAL;
use ingot_core::number::Digits;
use ingot_core::prelude::*;

use super::{Options, inspect};

pub fn format(cx: &mut Context, arguments: &[Value], options: Options) -> JsResult<String> {
    let (mut line, mut rest) = (String::with_capacity(64), arguments.iter().copied());
    match rest.next() {
        Some(first) if let Some(template) = first.as_string().filter(|_| arguments.len() > 1) => {
            let template = template.units().as_ascii().map_or_else(|| template.to_string().into(), Cow::from);
            let mut unread = &*template;
            while let Some(at) = unread.bytes().position(|byte| byte == b'%') {
                let directive = unread.as_bytes().get(at + 1).copied();
                let value = directive
                    .filter(|next| matches!(next, b's' | b'd' | b'i' | b'f' | b'j' | b'o' | b'O' | b'c'))
                    .and_then(|next| Some((next, rest.next()?)));
                line.push_str(&unread[..at + usize::from(value.is_none())]);
                unread = &unread[at + 1 + usize::from(value.is_some() || directive == Some(b'%'))..];
                match value {
                    Some((b's', text)) if text.is_string() => push_plain(cx, &mut line, text, options)?,
                    Some((b'd' | b's', number)) if number.is_smi() && !options.separates_digits => {
                        line.extend(Digits::new().format_value(number));
                    }
                    Some((directive, value)) => line += &apply(cx, directive.into(), value, options)?,
                    None => {}
                }
            }
            line.push_str(unread);
        }
        Some(first) => push_plain(cx, &mut line, first, options)?,
        None => {}
    }
    for value in rest {
        line.push(' ');
        push_plain(cx, &mut line, value, options)?;
    }
    Ok(line)
}

fn push_plain(cx: &mut Context, line: &mut String, value: Value, options: Options) -> JsResult<()> {
    match value.as_string() {
        Some(text) if let Some(ascii) = text.units().as_ascii() => line.push_str(ascii),
        Some(text) => line.extend(text.units().chars()),
        None => *line += &inspect(cx, value, options)?,
    }
    Ok(())
}

fn apply(cx: &mut Context, directive: char, value: Value, options: Options) -> JsResult<String> {
    let plain = Options { colors: false, ..options };
    let number = match (directive, value.variant()) {
        ('c', _) => return Ok(String::new()),
        ('O', _) => return inspect(cx, value, options),
        ('o', _) => return inspect(cx, value, Options { hidden: true, proxies: true, depth: 4, ..options }),
        ('j', _) => return json(cx, value),
        ('s', Variant::Object(object)) if !object.is_callable() && !has_own_conversion(cx, object)? => {
            return inspect(cx, value, Options { depth: 0, ..plain });
        }
        ('s', Variant::Object(_)) => return Ok(value.to_string(cx)?.to_string()),
        ('s', _) | ('d' | 'i', Variant::BigInt(_)) => value,
        (_, Variant::Symbol(_)) => Value::NAN,
        ('d', _) => value.to_number(cx)?.into(),
        ('i', _) => GLOBAL.value(cx).invoke(cx, key!("parseInt"), &[value])?,
        _ => GLOBAL.value(cx).invoke(cx, key!("parseFloat"), &[value])?,
    };
    inspect(cx, number, plain)
}

/// Whether the program, and not a builtin, says how the object becomes a string.
fn has_own_conversion(cx: &mut Context, object: JsObject) -> JsResult<bool> {
    for key in [key!(Symbol.toPrimitive), key!("toString")] {
        let method = object.get(cx, key)?;
        if method.is_callable() && !NativeCode::is_builtin(method) {
            return Ok(true);
        }
    }
    // These belong to Node and not to the language, though they are written in Rust.
    let is_buffer = object.shape_id() == ShapeId::BUFFER;
    Ok(is_buffer || matches!(object.class().name, "URL" | "URLSearchParams"))
}

fn json(cx: &mut Context, value: Value) -> JsResult<String> {
    let result = GLOBAL.get(cx).get(cx, key!("JSON"))?.invoke(cx, key!("stringify"), &[value]);
    match cx.settle(result) {
        Ok(text) => Ok(describe(text).to_string()),
        Err(error) if describe(error).to_string().contains("circular structure") => Ok("[Circular]".into()),
        Err(error) => cx.throw(error),
    }
}
