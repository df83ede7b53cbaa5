//! The natives of `node:crypto` and `crypto.subtle`, in four parts so that hashing links no RSA.
//!
//! The library checks arguments and words the errors. These functions take bytes, and give `undefined` for failure.

mod cipher;
mod hash;
mod keys;
mod random;

use ingot_core::function::NativeFn;
use ingot_core::intrinsics::MODULES;
use ingot_core::prelude::*;
use ingot_node_buffer::{Encoding, new_unshared_buffer, with_data};

macro_rules! parts {
    ($($part:ident = $symbol:literal, $name:literal, $module:path;)*) => {$(
        #[unsafe(export_name = $symbol)]
        static $part: Part = Part { extensions: &[(&MODULES, &[Builtin::object($name, &$module)])] };
    )*};
}

parts! {
    HASH = "ingot_part_hash", "ingot:hash", hash::MODULE;
    RANDOM = "ingot_part_random", "ingot:random", random::MODULE;
    CIPHER = "ingot_part_cipher", "ingot:cipher", cipher::MODULE;
    KEYS = "ingot_part_keys", "ingot:keys", keys::MODULE;
}

const fn method(name: &'static str, function: NativeFn) -> Builtin {
    Builtin::native(NativeCode::new(name, 0, function)).enumerable()
}

/// A copy of the bytes of a view, or of a string in UTF-8.
fn bytes(cx: &mut Context, value: Value) -> JsResult<Vec<u8>> {
    with_data(cx, value, Encoding::Utf8, "data", |_, bytes| bytes.to_vec())
}

fn size(cx: &mut Context, value: Value) -> JsResult<usize> {
    Ok(value.to_length(cx)? as usize)
}

fn text(cx: &mut Context, value: Value) -> JsResult<String> {
    Ok(value.to_string(cx)?.to_string())
}

/// A `Buffer` that shares its memory with no other, since the bytes may be secret.
fn optional_buffer(cx: &mut Context, bytes: Option<impl AsRef<[u8]>>) -> JsResult {
    bytes.map_or(Ok(Value::UNDEFINED), |bytes| new_unshared_buffer(cx, bytes.as_ref()))
}

/// Gives the result of slow `work` to the callback from another thread, or returns it if there is no callback.
fn finish_with<T: Send + 'static>(
    cx: &mut Context,
    callback: Value,
    work: impl FnOnce() -> T + Send + 'static,
    convert: fn(&mut Context, T) -> JsResult,
) -> JsResult {
    if callback.is_undefined() { convert(cx, work()) } else { ingot_node::pool::submit(cx, callback, work, convert) }
}
