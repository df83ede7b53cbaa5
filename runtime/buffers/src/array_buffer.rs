//! `ArrayBuffer` and `SharedArrayBuffer`. With one agent, they differ in little but their names.

use ingot_core::prelude::*;

use crate::storage::{ArrayBuffer, Window};
use crate::{is_view, to_position};

const INVALID_LENGTH: &str = "Invalid array buffer length";
const INVALID_MAX: &str = "Invalid array buffer max length";

pub static ARRAY_BUFFER: Intrinsic = Intrinsic::constructor(
    "ArrayBuffer",
    1,
    construct::<false>,
    &PROTOTYPE,
    &[Builtin::method("isView", 1, is_view), Builtin::species()],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &ARRAY_BUFFER),
    Builtin::getter("byteLength", byte_length::<false>),
    Builtin::method("slice", 2, slice::<false>),
    Builtin::getter("maxByteLength", max_byte_length::<false>),
    Builtin::getter("resizable", |cx, this, _| Ok(receiver::<false>(cx, this, "resizable")?.resizable().into())),
    Builtin::method("resize", 1, resize::<false>),
    Builtin::method("transfer", 0, |cx, this, args| transfer(cx, this, args.get(0), "transfer", true)),
    Builtin::method("transferToFixedLength", 0, |cx, this, args| {
        transfer(cx, this, args.get(0), "transferToFixedLength", false)
    }),
    Builtin::getter("detached", |cx, this, _| Ok(receiver::<false>(cx, this, "detached")?.is_detached().into())),
    Builtin::tag("ArrayBuffer"),
]);

pub static SHARED_ARRAY_BUFFER: Intrinsic =
    Intrinsic::constructor("SharedArrayBuffer", 1, construct::<true>, &SHARED_PROTOTYPE, &[Builtin::species()]);

static SHARED_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &SHARED_ARRAY_BUFFER),
    Builtin::getter("byteLength", byte_length::<true>),
    Builtin::method("slice", 2, slice::<true>),
    Builtin::getter("maxByteLength", max_byte_length::<true>),
    Builtin::getter("growable", |cx, this, _| Ok(receiver::<true>(cx, this, "growable")?.resizable().into())),
    Builtin::method("grow", 1, resize::<true>),
    Builtin::tag("SharedArrayBuffer"),
]);

fn name(shared: bool) -> &'static str {
    if shared { "SharedArrayBuffer" } else { "ArrayBuffer" }
}

fn receiver<const SHARED: bool>(cx: &mut Context, this: Value, method: &str) -> JsResult<Gc<ArrayBuffer>> {
    let buffer = this.downcast::<ArrayBuffer>().filter(|buffer| buffer.shared() == SHARED);
    buffer.map_or_else(|| cx.incompatible_receiver(&format!("{}.prototype.{method}", name(SHARED)), this), Ok)
}

fn require_attached(cx: &mut Context, buffer: Gc<ArrayBuffer>, method: &str) -> JsResult<()> {
    if buffer.is_detached() {
        return cx.type_error(format_args!("Cannot perform ArrayBuffer.prototype.{method} on a detached ArrayBuffer"));
    }
    Ok(())
}

/// ECMA-262 `sec-arraybuffer-length`, `sec-sharedarraybuffer-length`
fn construct<const SHARED: bool>(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, name(SHARED))?;
    let length = args.get(0).to_index(cx, INVALID_LENGTH)? as usize;
    let max = match args.get(1).as_object() {
        Some(options) => options.get(cx, key!("maxByteLength"))?.defined(),
        None => None,
    };
    let max = max.map(|max| max.to_index(cx, INVALID_MAX)).transpose()?.map(|max| max as usize);
    if max.is_some_and(|max| length > max) {
        return cx.range_error(INVALID_MAX);
    }
    let prototype = if SHARED { &SHARED_PROTOTYPE } else { &PROTOTYPE }.for_new_target(cx, new_target)?;
    let buffer = ArrayBuffer::allocate(cx, prototype, length, max)?;
    buffer.set_shared(SHARED);
    Ok(buffer.into())
}

fn byte_length<const SHARED: bool>(cx: &mut Context, this: Value, _: Args) -> JsResult {
    Ok(receiver::<SHARED>(cx, this, "byteLength")?.byte_length().into())
}

fn max_byte_length<const SHARED: bool>(cx: &mut Context, this: Value, _: Args) -> JsResult {
    Ok(receiver::<SHARED>(cx, this, "maxByteLength")?.max_byte_length().into())
}

/// ECMA-262 `sec-arraybuffer.prototype.slice`, `sec-sharedarraybuffer.prototype.slice`
fn slice<const SHARED: bool>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let buffer = receiver::<SHARED>(cx, this, "slice")?;
    require_attached(cx, buffer, "slice")?;
    let length = buffer.byte_length();
    let first = to_position(cx, args.get(0), length, 0)?;
    let count = to_position(cx, args.get(1), length, length)?.saturating_sub(first);
    let default = if SHARED { &SHARED_ARRAY_BUFFER } else { &ARRAY_BUFFER };
    let created = JsObject::from(buffer).species_constructor(cx, default)?.construct(cx, &[count.into()], None)?;
    let copy = receiver::<SHARED>(cx, created.into(), "slice")?;
    require_attached(cx, copy, "slice")?;
    if copy == buffer {
        return cx.type_error(format_args!("{} subclass returned this from species constructor", name(SHARED)));
    }
    if copy.byte_length() < count {
        return cx.type_error(format_args!("{} subclass returned too small a buffer", name(SHARED)));
    }
    require_attached(cx, buffer, "slice")?;
    Window::whole(copy).copy_from(0, Window::whole(buffer), first..buffer.byte_length().min(first + count));
    Ok(copy.into())
}

/// ECMA-262 `sec-arraybuffer.prototype.resize`, `sec-sharedarraybuffer.prototype.grow`
fn resize<const SHARED: bool>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let method = if SHARED { "grow" } else { "resize" };
    let buffer = receiver::<SHARED>(cx, this, method)?;
    if !buffer.resizable() {
        return cx.incompatible_receiver(&format!("{}.prototype.{method}", name(SHARED)), this);
    }
    let invalid = if SHARED {
        "SharedArrayBuffer.prototype.grow: Invalid length parameter"
    } else {
        "ArrayBuffer.prototype.resize: Invalid length parameter"
    };
    let length = args.get(0).to_index(cx, invalid)? as usize;
    require_attached(cx, buffer, method)?;
    if length > buffer.max_byte_length() || SHARED && length < buffer.byte_length() {
        return cx.range_error(invalid);
    }
    buffer.resize(cx, length);
    Ok(Value::UNDEFINED)
}

/// ECMA-262 `sec-arraybuffercopyanddetach`
fn transfer(cx: &mut Context, this: Value, length: Value, method: &str, keeps_resizable: bool) -> JsResult {
    let buffer = receiver::<false>(cx, this, method)?;
    let length =
        if length.is_undefined() { buffer.byte_length() } else { length.to_index(cx, INVALID_LENGTH)? as usize };
    require_attached(cx, buffer, method)?;
    let max = (keeps_resizable && buffer.resizable()).then(|| buffer.max_byte_length());
    if max.is_some_and(|max| length > max) {
        return cx.range_error(INVALID_LENGTH);
    }
    let prototype = PROTOTYPE.get(cx);
    Ok(ArrayBuffer::transfer(buffer, cx, prototype, length, max)?.into())
}
