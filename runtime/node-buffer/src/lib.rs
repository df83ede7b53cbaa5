//! Node's `Buffer`, and what other crates need to take bytes from a program and to hand it some.
//!
//! A buffer is a `Uint8Array` with another prototype and a reserved shape. Small ones are views of a shared pool.

mod allocate;
mod arguments;
mod construct;
mod encoding;
mod methods;
mod numbers;
mod search;

use std::cell::Cell;

use ingot_buffers::JsTypedArray;
use ingot_core::abi::ShapeId;
use ingot_core::abi::shape::ScalarKind;
use ingot_core::function::NativeBody;
use ingot_core::intrinsics::{GLOBAL, MODULES};
use ingot_core::prelude::*;

pub use allocate::{filled_buffer, new_buffer, new_unshared_buffer};
pub use arguments::with_data;
pub use encoding::{Encoding, is_standard_base64};
pub use ingot_buffers::Bytes;

#[unsafe(export_name = "ingot_part_node_buffer")]
static PART: Part = Part {
    extensions: &[
        (&GLOBAL, &[Builtin::object("Buffer", &BUFFER)]),
        (&MODULES, &[Builtin::object("ingot:buffer", &MODULE)]),
        (&PROTOTYPE, numbers::METHODS),
        (&PROTOTYPE, methods::METHODS),
    ],
};

const fn method(name: &'static str, length: u16, function: impl NativeBody) -> Builtin {
    Builtin::method(name, length, function).enumerable()
}

static BUFFER: Intrinsic = Intrinsic::constructor("Buffer", 3, construct::construct, &PROTOTYPE, construct::FUNCTIONS)
    .inherits(JsTypedArray::constructor_of(ScalarKind::Uint8));

static PROTOTYPE: Intrinsic = Intrinsic::custom(new_prototype, &[Builtin::object("constructor", &BUFFER)])
    .inherits(JsTypedArray::prototype_of(ScalarKind::Uint8))
    .with_instances(ShapeId::BUFFER, JsTypedArray::class_of(ScalarKind::Uint8));

fn new_prototype(cx: &mut Context, parent: Option<JsObject>) -> JsObject {
    let prototype = JsObject::with_capacity(cx, parent, 1);
    let (key, inspect) = (ingot_builtins::inspect::custom_symbol(cx), methods::INSPECT.value(cx));
    prototype.put(cx, key.into(), inspect, Attributes::DEFAULT);
    prototype
}

thread_local! {
    /// `buffer.INSPECT_MAX_BYTES`
    static MAX_SHOWN_BYTES: Cell<f64> = const { Cell::new(50.0) };
}

static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::object("Buffer", &BUFFER).enumerable(),
    method("isUtf8", 1, |cx, _, args| test_bytes(cx, args, |bytes| str::from_utf8(bytes).is_ok())),
    method("isAscii", 1, |cx, _, args| test_bytes(cx, args, <[u8]>::is_ascii)),
    method("normalizeEncoding", 1, |cx, _, args| {
        let name = args.get(0);
        let encoding = if name.to_boolean() { Encoding::named(name) } else { Some(Encoding::Utf8) };
        Ok(encoding.map_or(Value::UNDEFINED, |encoding| JsString::new(cx, encoding.name()).intern(cx).into()))
    }),
    method("maxShownBytes", 1, |_, _, args| {
        args.get(0).as_number().inspect(|&count| MAX_SHOWN_BYTES.set(count));
        Ok(Value::number(MAX_SHOWN_BYTES.get()))
    }),
    Builtin::constant("maxStringLength", JsString::MAX_LENGTH as f64).enumerable(),
]);

fn test_bytes(cx: &mut Context, args: Args, test: fn(&[u8]) -> bool) -> JsResult {
    let expected = "an instance of ArrayBuffer, Buffer, or TypedArray";
    match Bytes::of(args.get(0)) {
        Some(bytes) => Ok(bytes.read(test).into()),
        None => ingot_builtins::invalid_type(cx, "input", expected, args.get(0)),
    }
}
