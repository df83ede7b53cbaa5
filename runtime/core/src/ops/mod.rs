//! The rows of the table of runtime operations, under their names. The table documents them.
//!
//! The runtime's library inlines each into its exported wrapper, so each has its common case first and
//! the rest out of line. Compiled code passes operands of the kinds that the table promises; a panic
//! here means that it did not.

mod calls;
mod collections;
mod literals;
mod operators;
mod properties;
mod support;

pub use self::calls::*;
pub use self::collections::*;
pub use self::literals::*;
pub use self::operators::*;
pub use self::properties::*;
pub use self::support::*;
use crate::prelude::*;

#[inline(always)]
pub(crate) fn object_operand(value: Value) -> JsObject {
    value.as_object().expect("the operand is an object")
}

#[inline(always)]
pub(crate) fn string_operand(value: Value) -> JsString {
    value.as_string().expect("the operand is a string")
}

#[inline(always)]
pub(crate) fn array_operand(value: Value) -> JsArray {
    value.as_array().expect("the operand is an array")
}
