//! Reading the arguments of `Buffer`'s functions, with Node's errors.

use ingot_buffers::{Bytes, JsTypedArray};
use ingot_builtins::{invalid_argument, invalid_type, out_of_range};
use ingot_core::abi::shape::ScalarKind;
use ingot_core::error::RANGE_ERROR_PROTOTYPE;
use ingot_core::number::MAX_SAFE_INTEGER;
use ingot_core::prelude::*;

use crate::Encoding;

pub const MAX_LENGTH: usize = MAX_SAFE_INTEGER as usize;

/// Calls `access` with the bytes of a view, of an `ArrayBuffer` or of a string in `encoding`.
/// `access` must run no code of the program. `name` is that of the argument.
#[inline]
pub fn with_data<T>(
    cx: &mut Context,
    data: Value,
    encoding: Encoding,
    name: &str,
    access: impl FnOnce(&mut Context, &[u8]) -> T,
) -> JsResult<T> {
    if let Some(text) = data.as_string() {
        return Ok(access(cx, &encoding.encode(text.units())));
    }
    match Bytes::of(data) {
        Some(bytes) => Ok(bytes.read(|bytes| access(cx, bytes))),
        None => invalid_type(cx, name, "of type string or an instance of Buffer, TypedArray, or DataView", data),
    }
}

/// The bytes of the receiver. Converting an argument can detach them, so a method takes them after that.
#[inline]
pub fn receiver(cx: &mut Context, this: Value) -> JsResult<Bytes> {
    Bytes::of(this).map_or_else(|| invalid_type(cx, "this", "an instance of Buffer or Uint8Array", this), Ok)
}

#[inline]
pub fn as_uint8_array(value: Value) -> Option<Bytes> {
    let array = JsTypedArray::of(value).filter(|array| array.kind() == ScalarKind::Uint8)?;
    Some(Bytes { window: array.window(), length: array.len() })
}

pub fn uint8_array(cx: &mut Context, value: Value, name: &str) -> JsResult<Bytes> {
    as_uint8_array(value).map_or_else(|| invalid_type(cx, name, "an instance of Buffer or Uint8Array", value), Ok)
}

pub fn number(cx: &mut Context, value: Value, name: &str) -> JsResult<f64> {
    value.as_number().map_or_else(|| invalid_argument(cx, name, "number", value), Ok)
}

pub fn integer(cx: &mut Context, value: Value, name: &str) -> JsResult<f64> {
    let number = number(cx, value, name)?;
    if number.fract() == 0.0 { Ok(number) } else { out_of_range(cx, name, "an integer", value) }
}

/// An integer in `0..=max`, or `default` for `undefined`.
#[inline]
pub fn offset(cx: &mut Context, value: Value, name: &str, max: usize, default: usize) -> JsResult<usize> {
    if value.is_undefined() {
        return Ok(default);
    }
    let offset = integer(cx, value, name)?;
    within(cx, value, offset, name, max)
}

/// The size of a new buffer, which may have a fraction.
pub fn size(cx: &mut Context, value: Value) -> JsResult<usize> {
    let size = number(cx, value, "size")?;
    within(cx, value, size, "size", MAX_LENGTH)
}

#[inline]
fn within(cx: &mut Context, value: Value, number: f64, name: &str, max: usize) -> JsResult<usize> {
    if (0.0..=max as f64).contains(&number) {
        return Ok(number as usize);
    }
    out_of_range(cx, name, format_args!(">= 0 && <= {max}"), value)
}

#[cold]
pub fn outside_bounds<T>(cx: &mut Context, name: Option<&str>) -> JsResult<T> {
    let message = name.map_or_else(
        || "Attempt to access memory outside buffer bounds".to_owned(),
        |name| format!("\"{name}\" is outside of buffer bounds"),
    );
    cx.coded_error(&RANGE_ERROR_PROTOTYPE, "ERR_BUFFER_OUT_OF_BOUNDS", message)
}
