//! `DataView`.

use ingot_core::SlowPath;
use ingot_core::abi::ShapeId;
use ingot_core::abi::cells::TypedArray;
use ingot_core::abi::shape::ScalarKind;
use ingot_core::prelude::*;

use crate::storage::{ArrayBuffer, Window};
use crate::{out_of_bounds, scalar, start_outside_buffer, to_index, to_start_offset};

/// The `fixed_length` of a view that follows the length of its buffer.
const TRACKING: usize = usize::MAX;
const OUTSIDE: &str = "Offset is outside the bounds of the DataView";

object_class! {
    pub struct DataView: TypedArray { fixed_length: usize } as Class::new("DataView");
}

impl DataView {
    pub fn window(&self) -> Window {
        // SAFETY: only `construct` sets the buffer.
        Window { buffer: unsafe { self.buffer().cast() }, offset: self.byte_offset() }
    }

    /// `None` if the view is out of bounds.
    #[inline]
    pub fn byte_length(&self) -> Option<usize> {
        let available = self.window().available()?;
        if self.fixed_length() == TRACKING {
            Some(available)
        } else {
            Some(self.fixed_length()).filter(|&length| length <= available)
        }
    }

    #[inline]
    fn require_length(&self, cx: &mut Context, method: &str) -> JsResult<usize> {
        self.byte_length().map_or_else(|| out_of_bounds(cx, "DataView.prototype", method), Ok)
    }
}

pub static DATA_VIEW: Intrinsic = Intrinsic::constructor("DataView", 1, construct, &PROTOTYPE, &[]);

macro_rules! prototype {
    ($($kind:ident),*) => {
        Intrinsic::object(&[
            Builtin::object("constructor", &DATA_VIEW),
            Builtin::getter("buffer", |cx, this, _| Ok(receiver(cx, this, "buffer")?.window().buffer.into())),
            Builtin::getter("byteLength", |cx, this, _| {
                Ok(receiver(cx, this, "byteLength")?.require_length(cx, "byteLength")?.into())
            }),
            Builtin::getter("byteOffset", |cx, this, _| {
                let view = receiver(cx, this, "byteOffset")?;
                view.require_length(cx, "byteOffset").map(|_| view.byte_offset().into())
            }),
            $(
                Builtin::method(concat!("get", stringify!($kind)), 1, |cx, this, args| {
                    get(cx, this, args, ScalarKind::$kind, concat!("get", stringify!($kind)))
                }),
                Builtin::method(concat!("set", stringify!($kind)), 2, |cx, this, args| {
                    set(cx, this, args, ScalarKind::$kind, concat!("set", stringify!($kind)))
                }),
            )*
            Builtin::tag("DataView"),
        ])
    };
}

static PROTOTYPE: Intrinsic =
    prototype!(Int8, Uint8, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64)
        .with_instances(ShapeId::DATA_VIEW, DataView::CLASS);

#[inline]
fn receiver(cx: &mut Context, this: Value, method: &str) -> JsResult<Gc<DataView>> {
    this.downcast().map_or_else(|| cx.incompatible_receiver(&format!("DataView.prototype.{method}"), this), Ok)
}

/// ECMA-262 `sec-dataview-buffer-byteoffset-bytelength`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "DataView")?;
    let Some(buffer) = args.get(0).downcast::<ArrayBuffer>() else {
        return cx.type_error("First argument to DataView constructor must be an ArrayBuffer");
    };
    let offset = to_start_offset(cx, args.get(1))?;
    let available = |cx: &mut Context| match (Window { buffer, offset }).available() {
        Some(available) => Ok(available),
        None if buffer.is_detached() => cx.type_error("Cannot perform DataView on a detached ArrayBuffer"),
        None => start_outside_buffer(cx, offset),
    };
    let check = |cx: &mut Context, length: Option<usize>, available: usize| match length {
        Some(length) if length > available => cx.range_error(format_args!("Invalid DataView length {length}")),
        _ => Ok(()),
    };
    let at_first = available(cx)?;
    let length =
        args.get(2).defined().map(|length| to_index(cx, length, "Invalid DataView length ", "")).transpose()?;
    check(cx, length, at_first)?;
    let prototype = PROTOTYPE.for_new_target(cx, new_target)?;
    // Reading the prototype may have shrunk the buffer.
    let at_last = available(cx)?;
    check(cx, length, at_last)?;
    let view = DataView::create(cx, prototype, length.unwrap_or(TRACKING));
    view.set_buffer(buffer.upcast());
    view.set_byte_offset(offset);
    view.set_data(buffer.data().wrapping_add(offset));
    view.set_length(if buffer.resizable() { 0 } else { length.unwrap_or(at_last) });
    Ok(view.into())
}

/// ECMA-262 `sec-getviewvalue`
#[inline]
fn get(cx: &mut Context, this: Value, args: Args, kind: ScalarKind, method: &str) -> JsResult {
    SlowPath::BinaryCall.count(cx);
    let view = receiver(cx, this, method)?;
    let position = args.get(0).to_index(cx, OUTSIDE)? as usize;
    if position + kind.size() > view.require_length(cx, method)? {
        return cx.range_error(OUTSIDE);
    }
    Ok(scalar::decode(cx, kind, in_order(view.window().read(position, kind.size()), kind, args.get(1))))
}

/// ECMA-262 `sec-setviewvalue`
#[inline]
fn set(cx: &mut Context, this: Value, args: Args, kind: ScalarKind, method: &str) -> JsResult {
    SlowPath::BinaryCall.count(cx);
    let view = receiver(cx, this, method)?;
    let position = args.get(0).to_index(cx, OUTSIDE)? as usize;
    let bits = scalar::encode(cx, kind, args.get(1))?;
    if position + kind.size() > view.require_length(cx, method)? {
        return cx.range_error(OUTSIDE);
    }
    view.window().write(position, kind.size(), in_order(bits, kind, args.get(2)));
    Ok(Value::UNDEFINED)
}

#[inline]
fn in_order(bits: u64, kind: ScalarKind, little_endian: Value) -> u64 {
    if little_endian.to_boolean() { bits } else { bits.swap_bytes() >> (64 - 8 * kind.size()) }
}
