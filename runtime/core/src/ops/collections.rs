//! The methods of maps and sets, for receivers whose shape has been checked.

use ingot_abi::ShapeId;

use crate::collection::Collection;
use crate::prelude::*;

#[inline(always)]
fn collection(value: Value) -> Gc<Collection> {
    // SAFETY: the shapes of maps and sets.
    let cell = unsafe { crate::convert::cell_if(value, |shape| shape == ShapeId::MAP || shape == ShapeId::SET) };
    cell.expect("the operand is a map or a set")
}

#[inline(always)]
pub fn map_get(_: &mut Context, map: Value, key: Value) -> Value {
    collection(map).lookup(key).unwrap_or(Value::UNDEFINED)
}

#[inline(always)]
pub fn map_set(cx: &mut Context, map: Value, key: Value, value: Value) -> Value {
    collection(map).insert(cx, key, Some(value));
    map
}

#[inline(always)]
pub fn map_has(_: &mut Context, map: Value, key: Value) -> Value {
    collection(map).has_key(key).into()
}

#[inline(always)]
pub fn map_delete(cx: &mut Context, map: Value, key: Value) -> Value {
    collection(map).delete(cx, key).into()
}

#[inline(always)]
pub fn map_size(_: &mut Context, map: Value) -> Value {
    collection(map).size().into()
}

#[inline(always)]
pub fn set_add(cx: &mut Context, set: Value, key: Value) -> Value {
    collection(set).insert(cx, key, None);
    set
}

pub use {map_delete as set_delete, map_has as set_has};
