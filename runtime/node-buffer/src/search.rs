//! `indexOf`, `lastIndexOf` and `includes`.

use ingot_builtins::invalid_type;
use ingot_core::prelude::*;
use memchr::memmem;

use crate::Encoding;
use crate::arguments::{as_uint8_array, receiver};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// The arguments are the needle, then optionally where to start, where to end, and the encoding.
pub fn find(cx: &mut Context, this: Value, args: Args, direction: Direction) -> JsResult<Option<usize>> {
    let rest = args.from(1);
    let named = rest.iter().position(|value| value.is_string()).unwrap_or(rest.len());
    let mut bounds = [f64::NAN; 2];
    for (bound, value) in bounds.iter_mut().zip(&rest[..named]) {
        *bound = value.to_number(cx)?.trunc();
    }
    let encoding = Encoding::from_value(cx, args.get(1 + named))?;
    let (bytes, needle) = (receiver(cx, this)?, args.get(0));
    let [start, end] = bounds;
    let start = match start {
        _ if start.is_nan() => {
            if direction == Direction::Forward {
                0.0
            } else {
                f64::INFINITY
            }
        }
        ..0.0 => bytes.length as f64 + start,
        _ => start,
    };
    let bytes = bytes.slice(0..if end.is_nan() { bytes.length } else { bytes.length.min(end as usize) });
    let step = if encoding == Encoding::Utf16 && !needle.is_number() { 2 } else { 1 };
    let search = |needle: &[u8]| bytes.read(|haystack| search(haystack, needle, start, direction, step));
    if needle.is_number() {
        return Ok(search(&[needle.to_int32(cx)? as u8]));
    }
    match (needle.as_string().map(|text| encoding.encode(text.units())), as_uint8_array(needle)) {
        (Some(needle), _) => Ok(search(&needle)),
        (_, Some(needle)) => Ok(needle.read(search)),
        _ => invalid_type(cx, "value", "one of type number or string or an instance of Buffer or Uint8Array", needle),
    }
}

/// Only a match at a multiple of `step` counts.
fn search(haystack: &[u8], needle: &[u8], start: f64, direction: Direction, step: usize) -> Option<usize> {
    let mut from = (start as usize).min(haystack.len());
    if needle.is_empty() {
        return Some(from);
    }
    if start < 0.0 && direction == Direction::Backward {
        return None;
    }
    loop {
        let found = match (direction, needle) {
            (Direction::Forward, &[byte]) => from + memchr::memchr(byte, &haystack[from..])?,
            (Direction::Forward, _) => from + memmem::find(&haystack[from..], needle)?,
            (Direction::Backward, _) => memmem::rfind(&haystack[..haystack.len().min(from + needle.len())], needle)?,
        };
        if found.is_multiple_of(step) {
            return Some(found);
        }
        from = if direction == Direction::Forward { found + 1 } else { found - 1 };
    }
}
