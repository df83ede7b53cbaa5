//! The bytes of a chunk, which is a string in some encoding or a view of a buffer.

use ingot_core::prelude::*;
pub use ingot_node_buffer::{Bytes, Encoding, new_buffer};

/// Passes the bytes of `chunk` to `access`. `encoding` counts only for a string.
#[inline]
pub fn with<T>(cx: &mut Context, chunk: Value, encoding: Value, access: impl FnOnce(&[u8]) -> T) -> JsResult<T> {
    if let Some(bytes) = Bytes::of(chunk) {
        return Ok(bytes.read(access));
    }
    let (text, encoding) = (chunk.to_string(cx)?, Encoding::from_value(cx, encoding)?);
    Ok(access(&encoding.encode(text.units())))
}

pub fn to_vec(cx: &mut Context, chunk: Value, encoding: Value) -> JsResult<Vec<u8>> {
    with(cx, chunk, encoding, <[u8]>::to_vec)
}

/// A string, or a `Buffer` if there is no encoding.
pub fn decode(cx: &mut Context, bytes: &[u8], encoding: Option<Encoding>) -> JsResult {
    match encoding {
        Some(encoding) => encoding.decode(cx, bytes).map(Value::from),
        None => new_buffer(cx, bytes),
    }
}
