//! What optimised bodies need besides the meaning of ops.

use ingot_abi::exit::Exit;
use ingot_abi::mutator::write_barrier;
use ingot_abi::program::Assumption;

use super::{array_operand, string_operand};
use crate::array::MAX_DENSE_LENGTH;
use crate::prelude::*;
use crate::{cache, function, number};

#[inline(always)]
pub fn allocate(cx: &mut Context, size: usize) -> *mut u64 {
    cx.allocate_raw(size) as *mut u64
}

/// # Safety
/// `slot` is a word of `holder` that holds a value.
#[inline(always)]
pub unsafe fn remember(_: &mut Context, holder: Value, slot: *mut u64) -> usize {
    if let Some(holder) = holder.as_cell() {
        // SAFETY: the caller vouches for the slot.
        write_barrier(&holder, slot, unsafe { Value::from_bits(*slot) });
    }
    0
}

pub fn arm(cx: &mut Context, assumption: &'static Assumption, operand: Value) -> usize {
    cache::arm(cx, assumption, operand).map_or(0, |value| value.bits() as usize)
}

/// # Safety
/// The words and the frame are as `descriptor` says.
pub unsafe fn exit(cx: &mut Context, descriptor: *const Exit, words: *mut u64, frame: *mut u64) -> JsResult {
    // SAFETY: the caller vouches for the operands.
    unsafe { function::exit(cx, descriptor, words, frame.cast()) }
}

pub fn grow_array(cx: &mut Context, array: Value, capacity: usize) -> JsResult {
    if capacity > MAX_DENSE_LENGTH {
        return cx.range_error("Invalid array length");
    }
    array_operand(array).reserve(cx, capacity);
    Ok(array)
}

#[inline(always)]
pub fn string_data(_: &mut Context, string: Value) -> usize {
    match string_operand(string).units() {
        Units::Latin1(bytes) => bytes.as_ptr() as usize,
        Units::Utf16(units) => units.as_ptr() as usize | 1 << 63,
    }
}

#[inline(always)]
pub fn code_unit_string(cx: &mut Context, unit: usize) -> Value {
    JsString::from_code_unit(cx, unit as u16).into()
}

#[inline(always)]
pub fn compare_strings(_: &mut Context, lhs: Value, rhs: Value) -> usize {
    (string_operand(lhs).compare(string_operand(rhs)) as isize).cast_unsigned()
}

#[inline(always)]
pub fn add_strings(cx: &mut Context, lhs: Value, rhs: Value) -> JsResult {
    string_operand(lhs).concat(cx, string_operand(rhs)).map(Value::from)
}

#[inline(always)]
pub fn float_to_int32(_: &mut Context, value: f64) -> usize {
    number::to_int32(value) as usize
}

#[inline(always)]
pub fn float_remainder(_: &mut Context, lhs: f64, rhs: f64) -> f64 {
    number::remainder(lhs, rhs)
}

#[inline(always)]
pub fn float_power(_: &mut Context, lhs: f64, rhs: f64) -> f64 {
    number::power(lhs, rhs)
}

pub fn observe(cx: &mut Context, probe: Value, value: Value) {
    if let (Some(observer), Some(probe)) = (cx.process.observer, probe.as_smi()) {
        observer(probe as u32, value);
    }
}
