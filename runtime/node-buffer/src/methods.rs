//! The methods of buffers, apart from those for numbers.

use std::fmt::Write;
use std::ops::Range;

use ingot_buffers::Bytes;
use ingot_builtins::inspect::{self, Options};
use ingot_builtins::{invalid_argument, invalid_type, out_of_range};
use ingot_core::error::{RANGE_ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE};
use ingot_core::object::ordinary;
use ingot_core::prelude::*;

use crate::allocate::view;
use crate::arguments::{MAX_LENGTH, offset, outside_bounds, receiver, uint8_array};
use crate::search::{Direction, find};
use crate::{Encoding, MAX_SHOWN_BYTES, method};

macro_rules! methods {
    ([$($name:literal: $encoding:ident),*] $($row:expr,)*) => {
        pub static METHODS: &[Builtin] = &[
            $(method(concat!($name, "Slice"), 0, |cx, this, args| slice_as(cx, this, args, Encoding::$encoding)),)*
            $(method(concat!($name, "Write"), 1, |cx, this, args| write_as(cx, this, args, Encoding::$encoding)),)*
            $($row,)*
        ];
    };
}

methods! {
    ["ascii": Ascii, "base64": Base64, "base64url": Base64Url, "latin1": Latin1, "hex": Hex, "ucs2": Utf16, "utf8": Utf8]
    Builtin::getter("parent", |_, this, _| Ok(Bytes::of(this).map_or(Value::UNDEFINED, |own| own.window.buffer.into())))
        .enumerable(),
    Builtin::getter("offset", |_, this, _| Ok(Bytes::of(this).map_or(Value::UNDEFINED, |own| own.window.offset.into())))
        .enumerable(),
    method("copy", 4, copy),
    method("toString", 3, to_string),
    method("equals", 1, |cx, this, args| {
        let (own, other) = (receiver(cx, this)?, uint8_array(cx, args.get(0), "otherBuffer")?);
        Ok(own.read(|own| other.read(|other| own == other)).into())
    }),
    Builtin::object("inspect", &INSPECT).enumerable(),
    method("compare", 5, compare),
    method("indexOf", 3, |cx, this, args| find(cx, this, args, Direction::Forward).map(position)),
    method("lastIndexOf", 3, |cx, this, args| find(cx, this, args, Direction::Backward).map(position)),
    method("includes", 3, |cx, this, args| Ok(find(cx, this, args, Direction::Forward)?.is_some().into())),
    method("fill", 4, fill),
    method("write", 4, write),
    method("toJSON", 0, to_json),
    method("subarray", 2, subarray),
    method("slice", 2, subarray),
    method("swap16", 0, |cx, this, _| swap::<2>(cx, this)),
    method("swap32", 0, |cx, this, _| swap::<4>(cx, this)),
    method("swap64", 0, |cx, this, _| swap::<8>(cx, this)),
    method("toLocaleString", 3, to_string),
}

pub static INSPECT: Intrinsic = Intrinsic::function(NativeCode::new("inspect", 2, show), &[]);

fn position(found: Option<usize>) -> Value {
    found.map_or(Value::smi(-1), Value::from)
}

/// An argument as an integer, or `default` for `undefined`.
#[inline]
fn lenient(cx: &mut Context, value: Value, default: f64) -> JsResult<f64> {
    if value.is_undefined() { Ok(default) } else { value.to_integer_or_infinity(cx) }
}

/// The part of `start..end` that lies within `length`.
#[inline]
fn clamp(start: usize, end: usize, length: usize) -> Range<usize> {
    let end = end.min(length);
    start.min(end)..end
}

fn decode(cx: &mut Context, bytes: Bytes, (start, end): (f64, f64), encoding: Encoding) -> JsResult {
    let part = bytes.slice(clamp(start as usize, end as usize, bytes.length));
    part.read(|part| encoding.decode(cx, part)).map(Value::from)
}

fn to_string(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let bounds = (lenient(cx, args.get(1), 0.0)?, lenient(cx, args.get(2), f64::INFINITY)?);
    if receiver(cx, this)?.length == 0 {
        return Ok(JsString::empty().into());
    }
    let encoding = Encoding::from_value(cx, args.get(0))?;
    let bytes = receiver(cx, this)?;
    decode(cx, bytes, bounds, encoding)
}

fn slice_as(cx: &mut Context, this: Value, args: Args, encoding: Encoding) -> JsResult {
    let (start, end) = (lenient(cx, args.get(0), 0.0)?, lenient(cx, args.get(1), f64::INFINITY)?);
    let bytes = receiver(cx, this)?;
    if start > bytes.length as f64 {
        return outside_bounds(cx, Some("start"));
    }
    if start < 0.0 || end < 0.0 || (end.is_finite() && end > bytes.length as f64) {
        return cx.coded_error(&RANGE_ERROR_PROTOTYPE, "ERR_OUT_OF_RANGE", "Index out of range");
    }
    decode(cx, bytes, (start, end), encoding)
}

fn write_text(cx: &mut Context, target: Bytes, text: Value, encoding: Encoding) -> JsResult {
    let Some(text) = text.as_string() else {
        return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_TYPE", "argument must be a string");
    };
    Ok(target.with(|target| encoding.write(text.units(), target)).into())
}

fn write_as(cx: &mut Context, this: Value, args: Args, encoding: Encoding) -> JsResult {
    let (start, count) = (lenient(cx, args.get(1), 0.0)?, lenient(cx, args.get(2), f64::INFINITY)?);
    let bytes = receiver(cx, this)?;
    if !(0.0..=bytes.length as f64).contains(&start) {
        return outside_bounds(cx, Some("offset"));
    }
    if count < 0.0 {
        return outside_bounds(cx, Some("length"));
    }
    write_text(cx, bytes.slice(clamp(start as usize, (start + count) as usize, bytes.length)), args.get(0), encoding)
}

/// Two optional positions and an encoding, which may come in place of either.
fn positions_and_encoding(args: Args) -> [Value; 3] {
    match [1, 2, 3].map(|index| args.get(index)) {
        [encoding, Value::UNDEFINED, _] if encoding.is_string() => [Value::UNDEFINED, Value::UNDEFINED, encoding],
        [Value::UNDEFINED, encoding, _] if encoding.is_string() => [Value::UNDEFINED; 3],
        [start, encoding, _] if encoding.is_string() => [start, Value::UNDEFINED, encoding],
        all => all,
    }
}

fn write(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let [start, count, encoding] = positions_and_encoding(args);
    let encoding = if encoding.to_boolean() { Encoding::from_value(cx, encoding)? } else { Encoding::Utf8 };
    let bytes = receiver(cx, this)?;
    let start = offset(cx, start, "offset", bytes.length, 0)?;
    let count = offset(cx, count, "length", bytes.length, bytes.length)?;
    write_text(cx, bytes.slice(clamp(start, start + count, bytes.length)), args.get(0), encoding)
}

/// The bytes that `fill` repeats, of which there is at least one.
pub fn fill_pattern(cx: &mut Context, value: Value, encoding: Value) -> JsResult<Vec<u8>> {
    let pattern = match (value.as_string(), Bytes::of(value)) {
        (Some(_), _) if !encoding.is_nullish() && !encoding.is_string() => {
            return invalid_argument(cx, "encoding", "string", encoding);
        }
        (Some(text), _) => {
            let encoding = if encoding.to_boolean() { Encoding::from_value(cx, encoding)? } else { Encoding::Utf8 };
            if text.is_empty() { vec![0] } else { encoding.encode(text.units()).into_owned() }
        }
        (_, Some(bytes)) => bytes.read(<[u8]>::to_vec),
        _ => vec![value.to_int32(cx)? as u8],
    };
    if pattern.is_empty() {
        let shown = inspect::inspect(cx, value, Options::default())?;
        let message = format_args!("The argument 'value' is invalid. Received {shown}");
        return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_VALUE", message);
    }
    Ok(pattern)
}

pub fn repeat_into(target: Bytes, pattern: &[u8]) {
    target.with(|target| {
        if let &[byte] = pattern {
            return target.fill(byte);
        }
        let mut filled = crate::encoding::copy_prefix(pattern, target);
        while filled < target.len() {
            let (done, rest) = target.split_at_mut(filled);
            filled += crate::encoding::copy_prefix(done, rest);
        }
    });
}

fn fill(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let [start, end, encoding] =
        if args.get(0).is_string() { positions_and_encoding(args) } else { [1, 2, 3].map(|index| args.get(index)) };
    let pattern = fill_pattern(cx, args.get(0), encoding)?;
    let bytes = receiver(cx, this)?;
    let (start, end) =
        (offset(cx, start, "offset", MAX_LENGTH, 0)?, offset(cx, end, "end", bytes.length, bytes.length)?);
    repeat_into(bytes.slice(clamp(start, end, bytes.length)), &pattern);
    Ok(this)
}

fn copy(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let mut bounds = [0, 0, usize::MAX];
    for (index, name) in ["targetStart", "sourceStart", "sourceEnd"].into_iter().enumerate() {
        let position = lenient(cx, args.get(index + 1), bounds[index] as f64)?;
        if position < 0.0 && index != 1 {
            return out_of_range(cx, name, ">= 0", Value::number(position));
        }
        bounds[index] = if position < 0.0 { usize::MAX } else { position as usize };
    }
    let ([place, start, end], source) = (bounds, receiver(cx, this)?);
    let Some(target) = Bytes::of(args.get(0)) else {
        return invalid_type(cx, "target", "an instance of Buffer or Uint8Array", args.get(0));
    };
    if start > source.length {
        return out_of_range(cx, "sourceStart", format_args!(">= 0 && <= {}", source.length), args.get(2));
    }
    let range = clamp(start, end.min(start + target.length.saturating_sub(place)), source.length);
    target.window.copy_from(place, source.window, range.clone());
    Ok(range.len().into())
}

pub fn order(first: Bytes, second: Bytes) -> Value {
    Value::smi(first.read(|first| second.read(|second| first.cmp(second))) as i32)
}

fn compare(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (source, target) = (receiver(cx, this)?, uint8_array(cx, args.get(0), "target")?);
    let mut part = |bytes: Bytes, first: usize, [start, end]: [&str; 2]| {
        let start = offset(cx, args.get(first), start, MAX_LENGTH, 0)?;
        let end = offset(cx, args.get(first + 1), end, bytes.length, bytes.length)?;
        Ok(bytes.slice(clamp(start, end, bytes.length)))
    };
    let target = part(target, 1, ["targetStart", "targetEnd"])?;
    Ok(order(part(source, 3, ["sourceStart", "sourceEnd"])?, target))
}

fn subarray(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (start, end) = (lenient(cx, args.get(0), 0.0)?, lenient(cx, args.get(1), f64::INFINITY)?);
    let bytes = receiver(cx, this)?;
    if bytes.window.available().is_none() {
        return cx.type_error("Cannot perform Construct on a detached ArrayBuffer");
    }
    let resolve =
        |index: f64| (if index < 0.0 { bytes.length as f64 + index } else { index } as usize).min(bytes.length);
    Ok(view(cx, bytes.slice(resolve(start)..resolve(end).max(resolve(start)))))
}

fn swap<const SIZE: usize>(cx: &mut Context, this: Value) -> JsResult {
    let bytes = receiver(cx, this)?;
    if !bytes.length.is_multiple_of(SIZE) {
        let message = format_args!("Buffer size must be a multiple of {}-bits", SIZE * 8);
        return cx.coded_error(&RANGE_ERROR_PROTOTYPE, "ERR_INVALID_BUFFER_SIZE", message);
    }
    bytes.with(|bytes| bytes.as_chunks_mut::<SIZE>().0.iter_mut().for_each(|word| word.reverse()));
    Ok(this)
}

fn to_json(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let numbers: Vec<_> = receiver(cx, this)?.read(|bytes| bytes.iter().map(|&byte| Value::smi(byte.into())).collect());
    let values = [string!("Buffer").into(), JsArray::from_values(cx, &numbers).into()];
    Ok(JsObject::from_properties(cx, &[key!("type"), key!("data")], &values).into())
}

fn show(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let bytes = receiver(cx, this)?;
    let shown = bytes.length.min(MAX_SHOWN_BYTES.get() as usize);
    let mut text =
        bytes.read(|bytes| bytes[..shown].iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>()).join(" ");
    if let more @ 1.. = bytes.length - shown {
        _ = write!(text, " ... {more} more byte{}", if more == 1 { "" } else { "s" });
    }
    let (object, mut keys) = (this.to_object(cx)?, List::new());
    ordinary::push_named_keys(cx, object, &mut keys);
    let options = Options { width: usize::MAX, ..Options::default().updated_from(cx, args.get(1))? };
    for &key in keys.iter() {
        if args.get(1).is_object() && object.is_enumerable(cx, key)? {
            let value = object.get(cx, key)?;
            _ = write!(
                text,
                "{}{key}: {}",
                if text.is_empty() { "" } else { ", " },
                inspect::inspect(cx, value, options)?
            );
        }
    }
    let name = this.get(cx, key!("constructor"))?.get(cx, key!("name"))?.to_string(cx)?;
    Ok(JsString::new(cx, &format!("<{name} {text}>")).into())
}
