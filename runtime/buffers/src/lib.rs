//! `ArrayBuffer`, `SharedArrayBuffer`, the typed arrays, `DataView` and `Atomics`.
//!
//! The bytes of a buffer lie outside the heap and never move, so a typed array keeps their address.
//! Only [`storage`] touches them. An element travels as its bits in a `u64`, which [`scalar`] converts.

mod array_buffer;
mod atomics;
mod bytes;
mod data_view;
mod scalar;
mod slab;
mod storage;
mod typed_array;

use ingot_core::intrinsics::{GLOBAL, TYPED_ARRAY_PROTOTYPE};
use ingot_core::prelude::*;

pub use array_buffer::PROTOTYPE as ARRAY_BUFFER_PROTOTYPE;
pub use bytes::Bytes;
pub use data_view::{DATA_VIEW, DataView};
pub use storage::{ArrayBuffer, Window};
pub use typed_array::JsTypedArray;

#[unsafe(export_name = "ingot_part_buffers")]
pub static PART: Part = Part {
    extensions: &[
        (&TYPED_ARRAY_PROTOTYPE, &typed_array::PROTOTYPE),
        (
            &GLOBAL,
            &[
                Builtin::object("ArrayBuffer", &array_buffer::ARRAY_BUFFER),
                Builtin::object("SharedArrayBuffer", &array_buffer::SHARED_ARRAY_BUFFER),
                Builtin::object("DataView", &data_view::DATA_VIEW),
                Builtin::object("Atomics", &atomics::ATOMICS),
            ],
        ),
        (&GLOBAL, &typed_array::GLOBALS),
    ],
};

/// ECMA-262 `sec-arraybuffer.isview`
fn is_view(_: &mut Context, _: Value, args: Args) -> JsResult {
    Ok((JsTypedArray::of(args.get(0)).is_some() || args.get(0).downcast::<DataView>().is_some()).into())
}

/// The error of `method` for a view whose buffer is detached, or has shrunk past it.
fn out_of_bounds<T>(cx: &mut Context, owner: &str, method: &str) -> JsResult<T> {
    cx.type_error(format_args!("Cannot perform {owner}.{method} on a detached or out-of-bounds ArrayBuffer"))
}

/// `ToIndex`, with a message that shows the value.
#[inline]
fn to_index(cx: &mut Context, value: Value, before: &str, after: &str) -> JsResult<usize> {
    if let Some(index @ 0..) = value.as_smi() {
        return Ok(index as usize);
    }
    let index = value.to_integer_or_infinity(cx)?;
    if !(0.0..=ingot_core::number::MAX_SAFE_INTEGER as f64).contains(&index) {
        return cx.range_error(format_args!("{before}{}{after}", describe(value)));
    }
    Ok(index as usize)
}

/// The offset that a constructor of views takes.
fn to_start_offset(cx: &mut Context, value: Value) -> JsResult<usize> {
    to_index(cx, value, "Start offset ", " is outside the bounds of the buffer")
}

fn start_outside_buffer<T>(cx: &mut Context, offset: usize) -> JsResult<T> {
    cx.range_error(format_args!("Start offset {offset} is outside the bounds of the buffer"))
}

/// A position in `0..=length` that counts from the end if it is negative.
fn to_position(cx: &mut Context, value: Value, length: usize, default: usize) -> JsResult<usize> {
    Ok(value.to_relative_index(cx, length as u64, default as u64)? as usize)
}
