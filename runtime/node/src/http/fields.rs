//! Names and values of header fields.

use ingot_core::prelude::*;

/// The names that decide how a message is sent. `classifyName` returns their positions, counted from one.
const FRAMING: [&str; 7] =
    ["connection", "transfer-encoding", "content-length", "date", "expect", "trailer", "keep-alive"];

/// A repeat of one of these is dropped. That of any other name is joined to the first.
const SINGLE: [&str; 18] = [
    "age",
    "authorization",
    "content-length",
    "content-type",
    "etag",
    "expires",
    "from",
    "host",
    "if-modified-since",
    "if-unmodified-since",
    "last-modified",
    "location",
    "max-forwards",
    "proxy-authorization",
    "referer",
    "retry-after",
    "server",
    "user-agent",
];

static IS_TOKEN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'!' | b'#'..=b'\'' | b'*' | b'+' | b'-' | b'.' | b'^'..=b'`' | b'|' | b'~');
        byte += 1;
    }
    table
};

/// Passes the bytes of a string that has only Latin-1 characters.
fn with_latin1<T>(value: Value, access: impl FnOnce(&[u8]) -> T) -> Option<T> {
    match value.as_string()?.units() {
        Units::Latin1(bytes) => Some(access(bytes)),
        wide => Some(access(&wide.iter().map(|unit| u8::try_from(unit).ok()).collect::<Option<Vec<_>>>()?)),
    }
}

fn is_token(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|&byte| IS_TOKEN[usize::from(byte)])
}

/// `classifyName(name)`: -1 if it is no token, 0 if it is an ordinary name, or else its place in [`FRAMING`].
pub fn classify_name(_: &mut Context, _: Value, args: Args) -> JsResult {
    let classify = |name: &[u8]| {
        let place = || FRAMING.iter().position(|other| name.eq_ignore_ascii_case(other.as_bytes()));
        is_token(name).then(|| place().map_or(0, |index| index as i32 + 1))
    };
    Ok(Value::smi(with_latin1(args.get(0), classify).flatten().unwrap_or(-1)))
}

/// `isFieldValue(text)`: whether it is free of what could end a line.
pub fn is_value(_: &mut Context, _: Value, args: Args) -> JsResult {
    let is_safe = |value: &[u8]| value.iter().all(|&byte| byte == b'\t' || !byte.is_ascii_control());
    Ok((with_latin1(args.get(0), is_safe) == Some(true)).into())
}

fn lower_key(cx: &mut Context, name: &[u8]) -> PropertyKey {
    let mut short = [0; 64];
    match short.get_mut(..name.len()) {
        Some(lower) => {
            lower.iter_mut().zip(name).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
            PropertyKey::from_units(cx, Units::Latin1(lower))
        }
        None => PropertyKey::from_units(cx, Units::Latin1(&name.to_ascii_lowercase())),
    }
}

/// `lowerName(name)`: the name in lower case and ready for use as a key, or `undefined` if it is no token.
pub fn lower_name(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let key = with_latin1(args.get(0), |name| is_token(name).then(|| lower_key(cx, name))).flatten();
    Ok(key.map_or(Value::UNDEFINED, |key| key.to_value(cx)))
}

/// `foldFields(raw, joinDuplicates)`: the object that `message.headers` is.
pub fn fold(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let raw = args.get(0).to_object(cx)?.list_from_array_like(cx)?;
    let folded = JsObject::new(cx);
    for &[name, value] in raw.as_chunks().0 {
        let name = name.to_string(cx)?;
        let Some(key) = with_latin1(name.into(), |name| lower_key(cx, name)) else { continue };
        let earlier = folded.get_own_property(cx, key)?.and_then(Property::value);
        let value = match earlier {
            _ if key == key!("set-cookie") => {
                let cookies = earlier.and_then(Value::as_array).unwrap_or_else(|| JsArray::new(cx));
                cookies.push(cx, value)?;
                cookies.into()
            }
            None => value,
            Some(_) if !args.get(1).to_boolean() && SINGLE.contains(&key.to_string().as_str()) => continue,
            Some(earlier) => {
                let separator = if key == key!("cookie") { string!("; ") } else { string!(", ") };
                let value = value.to_string(cx)?;
                earlier.to_string(cx)?.concat(cx, separator)?.concat(cx, value)?.into()
            }
        };
        folded.put(cx, key, value, Attributes::DEFAULT);
    }
    Ok(folded.into())
}
